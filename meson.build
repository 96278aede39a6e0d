project('seajam', 'c',
  version: '0.3.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu17', 'buildtype=release', 'warning_level=2'],
)

# No fused multiply-add, so that results do not depend on which vector instructions a CPU has.
add_project_arguments(
  '-D_GNU_SOURCE', '-DSEAJAM_VERSION="@0@"'.format(meson.project_version()),
  '-ffp-contract=off', '-fno-math-errno', '-fno-semantic-interposition',
  '-Wshadow', '-Wstrict-prototypes', '-Wno-missing-field-initializers',
  language: 'c',
)

# By default GCC clears a struct with `rep stos`, which is slow to start, and loads a pair of
# doubles as one vector just after storing them apart, which stalls. Each takes a tenth of a small run.
add_project_arguments(
  meson.get_compiler('c').get_supported_arguments('-mstringop-strategy=libcall', '-fno-tree-slp-vectorize'),
  language: 'c',
)

# `seajam` and libseajam.so are optimised across files. That is slow to link, so the rest are not.
quick_link = []
if meson.get_compiler('c').get_id() == 'gcc' and get_option('optimization') == '3'
  add_project_arguments('-flto', '-ffat-lto-objects', language: 'c')
  add_project_link_arguments('-flto=auto', language: 'c')
  quick_link = declare_dependency(link_args: '-fno-lto')
endif

root = include_directories('.')
subdir('proto')
subdir('compose')
subdir('lib')
subdir('channel-emu')
subdir('primary')
subdir('jammer')
subdir('modem')
subdir('node')
subdir('sniffer')
subdir('sim')
subdir('cli')

# They are declared here so that they are built side by side, where they look for each other.
programs = [
  executable('seajam', cli_sources, dependencies: sim, install: true),
  executable('seajam-channel', 'sim/main.c', dependencies: [sim, quick_link], install: true),
  executable('seajam-primary', 'primary/main.c', dependencies: [primary, quick_link], install: true),
  executable('seajam-jammer', 'jammer/main.c', dependencies: [jammer, quick_link], install: true),
  executable('seajam-node', 'node/main.c', dependencies: [node, quick_link], install: true),
  executable('seajam-sniffer', 'sniffer/main.c', dependencies: [sniffer, quick_link], install: true),
  executable('seajam-modem', 'modem/main.c', dependencies: [modem, quick_link], install: true),
  executable('seajam-runner', runner_sources, dependencies: [lib, quick_link], install: true),
  executable('seajam-view', view_sources, install: true,
    dependencies: [lib, quick_link, dependency('libmicrohttpd', include_type: 'system')]),
]

# For Python. In a container its own libraries lie beside it, and an RPATH covers those that they
# need in turn.
exports = meson.current_source_dir() / 'sim/library/exports.map'
shared_library('seajam', library_sources,
  dependencies: sim,
  link_args: ['-Wl,--version-script=' + exports, '-Wl,--undefined=pool_create', '-Wl,--disable-new-dtags'],
  link_depends: exports,
  build_rpath: '$ORIGIN',
  install_rpath: '$ORIGIN',
  install: true,
  install_dir: 'lib/seajam',
)

# It enters users' programs, which are not built with this build's sanitizers.
shared_module('seajam-lockstep', preload_sources,
  include_directories: root,
  dependencies: quick_link,
  c_args: ['-fno-delete-null-pointer-checks', '-fno-sanitize=all'],
  link_args: '-fno-sanitize=all',
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: 'lib/seajam',
)
subdir('packaging')

# Any change to a source or a header relinks a program, and so repeats this check.
custom_target('includes',
  input: ['tools/check_includes.py', programs],
  output: 'includes-checked',
  command: [find_program('python3'), '@INPUT0@', meson.current_source_dir(), '@OUTPUT@'],
  build_by_default: true,
)

if get_option('tests')
  subdir('tests')
endif
