modem_sources = files(
  'bridge.c', 'lines.c', 'modem.c', 'transcript.c',
  'nm3/command.c', 'nm3/model.c', 'nm3/nm3.c', 'nm3/packet.c', 'nm3/survey.c',
)

modem = declare_dependency(
  link_with: static_library('modem', modem_sources, dependencies: lib),
  dependencies: lib,
)
