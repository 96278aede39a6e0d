cli_sources += files(
  'container.c', 'executable.c', 'external.c', 'hosts.c', 'lockstep.c', 'scheduler.c', 'sweep.c',
  'tasks.c', '../runner/log.c', '../runner/process.c',
)

preload_sources = files(
  'executable.c', 'preload/clocks.c', 'preload/files.c', 'preload/named_pipes.c',
  'preload/polls.c', 'preload/processes.c', 'preload/signals.c', 'preload/sockets.c',
  'preload/streams.c', 'preload/system_calls.c', 'preload/threads.c', 'preload/timers.c',
  'preload/turns.c',
)
