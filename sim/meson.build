sim_sources = files(
  'briefing.c', 'catalogue.c', 'sim.c',
  'attack/candidate.c', 'attack/findings.c', 'attack/search.c', 'attack/standoff.c',
  'sweep/curves.c', 'sweep/design.c', 'sweep/figures.c', 'sweep/grid.c', 'sweep/journal.c', 'sweep/means.c',
  'sweep/results.c', 'sweep/sweep.c', 'sweep/table.c',
)

# Only libseajam.so has these.
library_sources = files(
  'library/hosted.c', 'library/layers.c', 'library/library.c', 'library/session.c',
  'library/sweeps.c', 'library/trials.c',
)

roles = [channel, primary, jammer, node, sniffer, modem]
sim = declare_dependency(
  link_with: static_library('sim', sim_sources, dependencies: roles),
  dependencies: roles,
)
