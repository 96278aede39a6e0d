# Every role, in real time until you stop it, to try what faults do:
#   docker compose up -d && docker compose logs -f channel
#   docker compose kill intruder    # named as lost; the rest go on
#   docker compose start intruder   # it rejoins
#   docker compose stop channel     # the summary under results/ lists each absence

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
      - ferry:/keys/ferry
      - auv:/keys/auv
      - buoy:/keys/buoy
      - intruder:/keys/intruder
      - watch:/keys/watch

  channel:
    <<: *after-keys
    extends: {file: ../common.yaml, service: channel}
    volumes: ["channel:/key:ro", "./scenario.yaml:/scenario.yaml:ro", "./results:/results"]

  # A service for each actor of scenario.yaml.
  ferry:
    <<: *after-keys
    extends: {file: ../common.yaml, service: primary}
    volumes: ["ferry:/key:ro"]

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

  watch:
    <<: *after-keys
    extends: {file: ../common.yaml, service: sniffer}
    volumes: ["watch:/key:ro"]

networks:
  default: {internal: true}

# One for each key. `docker compose down --volumes` removes them.
volumes: {channel: {}, ferry: {}, auv: {}, buoy: {}, intruder: {}, watch: {}}
