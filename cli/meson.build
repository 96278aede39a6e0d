cli_sources = files(
  'attack.c', 'cast.c', 'check.c', 'compose.c', 'detect.c', 'keys.c', 'link.c', 'locate.c', 'main.c',
  'map.c', 'new.c', 'node.c', 'options.c', 'replay.c', 'report.c', 'reproduce.c', 'run.c',
  'scenarios.c', 'set.c', 'sweep.c', 'test.c', 'train.c', 'view.c',
  'check/margins.c',
  'detect/annotate.c', 'detect/print.c', 'detect/report.c', 'detect/scan.c', 'detect/text.c',
  'launch/children.c', 'launch/docker.c', 'launch/image.c', 'launch/invitations.c',
  'launch/launch.c', 'launch/private_folder.c', 'launch/processes.c', 'launch/programs.c',
  'launch/provision.c', 'launch/supervisor.c', 'launch/topology.c', 'launch/topology_print.c',
  'launch/viewer.c',
  'link/bellhop.c',
  'locate/correlate.c', 'locate/fix.c', 'locate/listen.c', 'locate/search.c', 'locate/source.c',
  'map/sounding.c',
  'replay/session.c',
  'report/trial.c', 'report/trial_logs.c',
  'reproduce/access.c', 'reproduce/access_claims.c', 'reproduce/access_fits.c',
  'reproduce/access_runs.c', 'reproduce/detector.c', 'reproduce/detector_claims.c',
  'reproduce/detector_correlation.c', 'reproduce/detector_templates.c',
  'reproduce/detector_trials.c', 'reproduce/study.c',
  'sweep/player.c',
  'test/attacks.c', 'test/junit.c', 'test/suite.c',
)

live_assets = files(
  'view/assets/controls.js', 'view/assets/live.css', 'view/assets/live.js',
  'view/assets/panels.js', 'view/assets/water.js',
)

view_sources = files(
  'view/access.c', 'view/backlog.c', 'view/http.c', 'view/main.c',
) + custom_target('live_assets',
  input: ['../tools/embed.py', live_assets],
  output: 'live_assets.c',
  command: [find_program('python3'), '@INPUT0@', '@OUTPUT@', 'live_assets', live_assets],
)

runner_sources = files(
  'launch/children.c', 'runner/log.c', 'runner/main.c', 'runner/process.c', 'runner/terminal.c',
)
subdir('lockstep')
