node_sources = files(
  'datagrams.c', 'node.c', 'policy.c', 'receiver.c', 'sender.c', 'udp.c',
  'policies/aloha.c', 'policies/mab_aca.c', 'policies/myopic.c', 'policies/random.c',
  'policies/dodge/blame.c', 'policies/dodge/clues.c', 'policies/dodge/dodge.c',
  'policies/dodge/habit.c', 'policies/dodge/outlook.c', 'policies/dodge/policy.c',
  'policies/dodge/rhythm.c', 'policies/dodge/threat.c', 'policies/dodge/witness.c',
)

node = declare_dependency(
  link_with: static_library('node', node_sources, dependencies: lib),
  dependencies: lib,
)
