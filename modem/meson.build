modem_sources = files(
  'bridge.c', 'lines.c', 'modem.c', 'packet_modem.c', 'transcript.c',
  'audio/audio.c', 'audio/host.c', 'audio/model.c', 'audio/pipes.c',
  'evologics/command.c', 'evologics/evologics.c', 'evologics/framing.c', 'evologics/mode.c',
  'evologics/receive.c', 'evologics/send.c', 'evologics/settings.c', 'evologics/status.c',
  'micromodem/clock.c', 'micromodem/cycle.c', 'micromodem/micromodem.c', 'micromodem/mode.c',
  'micromodem/receive.c', 'micromodem/send.c', 'micromodem/sentence.c', 'micromodem/settings.c',
  'micromodem/statistics.c',
  'nm3/command.c', 'nm3/impulse.c', 'nm3/mode.c', 'nm3/nm3.c', 'nm3/survey.c',
)

modem = declare_dependency(
  link_with: static_library('modem', modem_sources, dependencies: lib),
  dependencies: lib,
)
