"""A request and its reply through the `udp-link` scenario: udp_request.py [IN_PORT OUT_PORT]."""

import socket
import sys

in_port, out_port = map(int, sys.argv[1:] or (9000, 9001))
with (
    socket.socket(type=socket.SOCK_DGRAM) as client,
    socket.socket(type=socket.SOCK_DGRAM) as server,
):
    server.bind(("127.0.0.1", out_port))
    client.settimeout(120)
    server.settimeout(120)

    client.sendto(b"depth?", ("127.0.0.1", in_port))
    request, node = server.recvfrom(65536)
    print("the server got", request)
    server.sendto(b"50 m", node)
    print("the client got", client.recv(65536))
