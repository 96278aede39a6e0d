# The sea in containers, and one node outside them: yours.
#   docker compose up
# The emulator waits until it joins. From another terminal in this folder:
#   seajam-node --connect tcp://127.0.0.1:5555 --key key/key
# A Python client takes the same address and key.

x-after-keys: &after-keys
  depends_on: {keys: {condition: service_healthy}}

services:
  # Makes the keys at the first `up`, and leaves each one where only its owner will find it.
  keys:
    extends: {file: ../common.yaml, service: keys}
    volumes:
      - ./scenario.yaml:/scenario.yaml:ro
      - ./results:/results
      - channel:/keys/_channel
      - buoy:/keys/buoy
      - intruder:/keys/intruder
      - ./key:/keys/auv # the external node's goes to the host

  channel:
    <<: *after-keys
    extends: {file: ../common.yaml, service: channel}
    volumes: ["channel:/key:ro", "./scenario.yaml:/scenario.yaml:ro", "./results:/results"]
    networks: [default, shore]
    ports: ["127.0.0.1:${SEAJAM_PORT:-5555}:5555"] # name another address to let other hosts in

  # A service for each actor of scenario.yaml.
  buoy:
    <<: *after-keys
    extends: {file: ../common.yaml, service: node}
    volumes: ["buoy:/key:ro"]

  intruder:
    <<: *after-keys
    extends: {file: ../common.yaml, service: jammer}
    volumes: ["intruder:/key:ro"]

networks:
  default: {internal: true}
  shore: {} # Docker publishes no port from an internal network

# One for each key. `docker compose down --volumes` removes them.
volumes: {channel: {}, buoy: {}, intruder: {}}
