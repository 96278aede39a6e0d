lib_sources += files(
  'arrivals.c', 'arrivals_parse.c', 'bathymetry.c', 'bathymetry_parse.c', 'bellhop_env.c',
  'boundaries.c', 'cast.c', 'eigenrays.c', 'fading.c', 'geotiff.c', 'profile.c', 'projection.c',
  'propagation.c', 'raster.c', 'ray_cache.c', 'response.c', 'sea.c', 'seawater.c', 'slopes.c',
  'casts/cleaning.c', 'casts/columns.c', 'casts/faults.c', 'casts/formats.c',
  'casts/headings.c', 'casts/readings.c', 'casts/way.c',
)
