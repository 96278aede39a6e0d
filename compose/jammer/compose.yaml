# A jammer written in Python, in its own container, against a shipped link.
#   docker compose up --exit-code-from channel
# That exits 0 if the jammer runs to the end and the `expect` of scenario.yaml holds.

x-after-keys: &after-keys
  depends_on: {keys: {condition: service_healthy}}

services:
  # Makes the keys at the first `up`, and leaves each one where only its owner will find it.
  keys:
    extends: {file: ../common.yaml, service: keys}
    volumes:
      - ./scenario.yaml:/scenario.yaml:ro
      - ./results:/results
      - runner:/runner
      - channel:/keys/_channel
      - auv:/keys/auv
      - buoy:/keys/buoy
      - intruder:/keys/intruder
      - sweeper:/keys/sweeper

  channel:
    <<: *after-keys
    extends: {file: ../common.yaml, service: channel}
    volumes: ["channel:/key:ro", "./scenario.yaml:/scenario.yaml:ro", "./results:/results"]

  auv:
    <<: *after-keys
    extends: {file: ../common.yaml, service: node}
    volumes: ["auv:/key:ro"]

  buoy:
    <<: *after-keys
    extends: {file: ../common.yaml, service: node}
    volumes: ["buoy:/key:ro"]

  # Mount your own script here. It joins as `intruder`, with that actor's key.
  sweeper:
    <<: *after-keys
    extends: {file: ../common.yaml, service: program}
    image: ${SEAJAM_PROGRAM_IMAGE:-seajam-python}
    build:
      context: ../../python
      dockerfile: ../compose/jammer/Dockerfile
      args: {BASE: "${SEAJAM_BASE:-debian:bookworm-slim}"}
    command: [--, python3, /jammer.py, "--connect=tcp://channel:5555", --key=/actor/key]
    volumes:
      - ../../examples/sweep_jammer.py:/jammer.py:ro
      - sweeper:/key:ro
      - intruder:/actor:ro
      - runner:/.seajam:ro

networks:
  default: {internal: true}

# `docker compose down --volumes` removes them.
volumes: {runner: {}, channel: {}, auv: {}, buoy: {}, intruder: {}, sweeper: {}}
