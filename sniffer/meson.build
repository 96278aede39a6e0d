sniffer_sources = files(
  'lookout.c', 'sniffer.c',
)

sniffer = declare_dependency(
  link_with: static_library('sniffer', sniffer_sources, dependencies: lib),
  dependencies: lib,
)
