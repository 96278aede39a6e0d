# The smallest topology: two nodes and a jammer. It runs to its end in seconds.
#   docker compose up --exit-code-from channel
# The results land in a new folder under results/. To add an actor, add it to scenario.yaml, and
# give it a service, a volume and a line under `keys`.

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
      - auv:/keys/auv
      - buoy:/keys/buoy
      - intruder:/keys/intruder

  channel:
    <<: *after-keys
    extends: {file: ../common.yaml, service: channel}
    volumes: ["channel:/key:ro", "./scenario.yaml:/scenario.yaml:ro", "./results:/results"]

  # A service for each actor of scenario.yaml.
  auv:
    <<: *after-keys
    extends: {file: ../common.yaml, service: node}
    volumes: ["auv:/key:ro"]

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

# One for each key. `docker compose down --volumes` removes them.
volumes: {channel: {}, auv: {}, buoy: {}, intruder: {}}
