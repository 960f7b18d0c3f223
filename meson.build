project(
  'shadercd',
  'c',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: [
    'buildtype=release',
    'pkgconfig.relocatable=true',
    'warning_level=2',
    'werror=true',
  ],
)

cc = meson.get_compiler('c')
least_version = {'gcc': '16', 'clang': '22'}.get(cc.get_id(), '0')
if cc.version().version_compare('<' + least_version)
  error('shadercd needs GCC 16 or Clang 22; name one in CC and CXX')
endif
is_windows = host_machine.system() == 'windows'
python = find_program('python3')
sanitized = get_option('b_sanitize') != 'none'

# Debian 12's Meson does not know these standards by name.
add_project_arguments('-std=c23', '-D_GNU_SOURCE', language: 'c')
add_project_arguments('-std=c++23', language: 'cpp')
add_project_arguments(
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wno-unused-parameter',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wundef',
  '-Wvla',
  '-Wwrite-strings',
  '-fvisibility=hidden',
  language: 'c',
)
if cc.get_id() == 'gcc'
  # Structures are sent between processes and used as keys, padding and all.
  add_project_arguments('-fzero-init-padding-bits=all', language: 'c')
elif cc.get_id() == 'clang'
  # Rows of tables leave out trailing zeros.
  add_project_arguments('-Wno-missing-field-initializers', language: 'c')
endif
if sanitized
  add_project_arguments('-fno-sanitize-recover=all', language: 'c')
endif

# An install finds its parts by relative paths, so it can be moved.
foreach route : [['bindir', 'libexecdir'], ['libdir', 'bindir']]
  relative = run_command(
    python,
    '-c',
    'import os, sys; print(os.path.relpath(sys.argv[2], sys.argv[1]), end="")',
    get_option('prefix') / get_option(route[0]),
    get_option('prefix') / get_option(route[1]),
    check: true,
  ).stdout()
  add_project_arguments(
    '-D@0@_TO_@1@="@2@"'.format(route[0].to_upper(), route[1].to_upper(), relative),
    language: 'c',
  )
endforeach

root = include_directories('.')
cjson = dependency('libcjson').partial_dependency(link_args: true, links: true)
yaml = dependency('yaml-0.1')
cc.has_header('xxhash.h', required: true)

subdir('systems')
subdir('support')
subdir('protocol')
subdir('passes')
subdir('daemon')
subdir('client')

# The programs are built here, side by side, which is where they look for each other.
daemon_program = executable('shadercd', daemon_main, dependencies: daemon, install: true)
cli_program = executable('shaderc-cli', cli_main, dependencies: cli, install: true)
worker_program = executable(
  'shadercd-worker',
  worker_sources,
  registry_source,
  kwargs: worker_settings,
  install: true,
  install_dir: get_option('libexecdir'),
)
client_library = shared_library(
  'shaderc-client',
  kwargs: client_library_settings,
  install: true,
)

if not is_windows
  subdir('packaging')
endif
if get_option('tests')
  subdir('tests')
endif
