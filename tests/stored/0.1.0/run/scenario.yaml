title: A small run of every role that can run inline
slots: 6
warmup: 4
band:
  from: 10 kHz
  to: 14 kHz
  channels: 2
primaries:
  licensee:
    at: [300, 120, 50]
    level: 170 dB
    channel: each
    busy_to_idle: 0.2
    idle_to_busy: 0.1
nodes:
  auv:
    at: [0, 0, 50]
    send_to: buoy
    mab_aca:
      training: 2
      reward: both
      gains: capacity
    level: 170 dB
    policy: mab-aca
    channel: 0
    load: 0.5
    payload: 64 B
    modulation: qpsk
  buoy:
    at: [300, 0, 50]
    level: 170 dB
    policy: mab-aca
    mab_aca:
      reward: both
      gains: capacity
      training: 200
    channel: 0
    load: 0.5
    payload: 64 B
    modulation: qpsk
jammers:
  intruder:
    at: [300, -100, 50]
    strategy: pattern
    channels: [1, 0]
    dwell: 2
    level: 170 dB
    waveform: tone
    count: 1
    duty_cycle: 1
sniffers:
  watch:
    at: [150, -20, 250]
    save: true
    keep: 1
    model: default
script:
- slot: 4
  set:
    jammers.intruder.strategy: static
    jammers.intruder.channel: 1
expect:
- metric: sniffers.watch.detection_rate
  min: 0.9
format: 1
seed: 1
timing:
  sense: 50 ms
  guard: 0.216 s
  slot: 1.175 s
sea:
  sound_speed: 1500 m/s
  spreading: 1.5
  wind: 5 m/s
  shipping: 0.5
sensing:
  model: fixed
  false_alarm: 0.1
  miss: 0.1
authenticate: true
on_loss: fail
deadline: 10 s
