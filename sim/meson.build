sim_sources = files(
  'catalogue.c', 'sim.c',
)

roles = [channel, primary, jammer, node, sniffer, modem]
sim = declare_dependency(
  link_with: static_library('seajam', sim_sources, dependencies: roles),
  dependencies: roles,
)
