# A modem application in its own container, on a serial device with a virtual NM3 behind it.
#   docker compose up --exit-code-from channel
# That exits 0 if the application does. Its output and its serial dialogue land under results/.
# Give the jammer `strategy: static` in scenario.yaml, and it exits 1.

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
      - pinger:/keys/pinger

  channel:
    <<: *after-keys
    extends: {file: ../common.yaml, service: channel}
    volumes: ["channel:/key:ro", "./scenario.yaml:/scenario.yaml:ro", "./results:/results"]

  auv:
    <<: *after-keys
    extends: {file: ../common.yaml, service: modem}
    volumes: ["auv:/key:ro"]

  buoy:
    <<: *after-keys
    extends: {file: ../common.yaml, service: modem}
    volumes: ["buoy:/key:ro"]

  intruder:
    <<: *after-keys
    extends: {file: ../common.yaml, service: jammer}
    volumes: ["intruder:/key:ro"]

  # Put your own image and command here. The device is /dev/shm/auv.tty, and also /dev/shm/modem.
  pinger:
    <<: *after-keys
    extends: {file: ../common.yaml, service: program}
    image: ${SEAJAM_PROGRAM_IMAGE:-seajam-pinger}
    build:
      context: ../../examples
      dockerfile: ../compose/modem/Dockerfile
      args: {BASE: "${SEAJAM_BASE:-debian:bookworm-slim}"}
    command: ["--modem=auv=auv:4001=/dev/shm/modem", --, python3, nm3_ping.py, /dev/shm/modem, "2"]
    volumes: ["pinger:/key:ro", "runner:/.seajam:ro"]

networks:
  default: {internal: true}

# `docker compose down --volumes` removes them.
volumes: {runner: {}, channel: {}, auv: {}, buoy: {}, intruder: {}, pinger: {}}
