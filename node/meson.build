node_sources = files(
  'node.c', 'policy.c',
  'link/receiver.c', 'link/sender.c',
  'macs/slotted.c', 'macs/slotted_needs.c', 'macs/slotted_timing.c',
  'policies/aloha.c', 'policies/mab_aca.c', 'policies/myopic.c', 'policies/random.c',
  'policies/dodge/blame.c', 'policies/dodge/clues.c', 'policies/dodge/dodge.c',
  'policies/dodge/habit.c', 'policies/dodge/outlook.c', 'policies/dodge/policy.c',
  'policies/dodge/rhythm.c', 'policies/dodge/threat.c', 'policies/dodge/witness.c',
  'ports/carrier.c', 'ports/host.c', 'ports/tun.c', 'ports/udp.c',
  'routers/direct.c',
  'traffic/datagrams.c', 'traffic/saturated.c', 'traffic/udp.c',
)

node = declare_dependency(
  link_with: static_library('node', node_sources, dependencies: lib),
  dependencies: lib,
)
