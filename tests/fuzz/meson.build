# Each target is built as fuzz-NAME. With any compiler that program replays the files that it is
# given; in the build that tests/fuzz/run makes, it is a libFuzzer fuzzer.
fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')
of_the_command = {'program': '../../cli/lockstep/executable.c',
  'logs': ['../../cli/report/trial.c', '../../cli/report/trial_logs.c']}
foreach name : ['wire', 'scenario', 'model', 'cast', 'track', 'arrivals', 'bathymetry', 'bellhop',
                'nm3', 'micromodem', 'evologics', 'seatrac', 'drivers', 'program', 'curve', 'logs']
  target = executable('fuzz-' + name, name + '.c', fuzzing ? [] : 'replay.c',
    of_the_command.get(name, []),
    dependencies: [sim, quick_link],
    link_args: fuzzing ? '-fsanitize=fuzzer' : [],
  )
  if not fuzzing
    test('corpus-' + name, target, args: meson.current_source_dir() / 'corpus' / name,
      suite: 'fuzz', timeout: 300)
  endif
endforeach
