# Python with seajam's package. The topology mounts libseajam, with the runner, at /.seajam.
ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN apt-get update && apt-get install -y --no-install-recommends python3-nacl python3-protobuf python3-zmq
COPY seajam /usr/lib/python3/dist-packages/seajam
