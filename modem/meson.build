modem_sources = files(
  'nm3/bridge.c', 'nm3/command.c', 'nm3/lines.c', 'nm3/nm3.c', 'nm3/packet.c', 'nm3/survey.c',
)

modem = declare_dependency(
  link_with: static_library('modem', modem_sources, dependencies: lib),
  dependencies: lib,
)
