cli_sources = files(
  'check.c', 'compose.c', 'detect.c', 'junit.c', 'keys.c', 'main.c', 'new.c', 'report.c',
  'reproduce.c', 'run.c', 'scenarios.c', 'sweep.c', 'test.c', 'train.c',
  'detect/annotate.c', 'detect/print.c', 'detect/report.c', 'detect/scan.c',
  'launch/children.c', 'launch/docker.c', 'launch/image.c', 'launch/inline.c', 'launch/launch.c',
  'launch/processes.c', 'launch/provision.c', 'launch/supervisor.c', 'launch/topology.c',
  'launch/topology_print.c',
  'reproduce/access.c', 'reproduce/access_claims.c', 'reproduce/access_fits.c',
  'reproduce/access_runs.c', 'reproduce/detector.c', 'reproduce/detector_claims.c',
  'reproduce/detector_correlation.c', 'reproduce/detector_templates.c',
  'reproduce/detector_trials.c', 'reproduce/study.c',
  'sweep/batch.c', 'sweep/design.c', 'sweep/grid.c', 'sweep/journal.c', 'sweep/merge.c',
  'sweep/table.c',
)
