cmocka = dependency('cmocka')

foreach name : ['frame', 'keys', 'scan', 'scheduler', 'support'] + (is_windows ? [] : ['remote'])
  test(
    name,
    executable('test_' + name, 'unit/test_@0@.c'.format(name), dependencies: [daemon, cli, cmocka]),
    suite: 'unit',
  )
endforeach

subdir('bench')

# It looks for its worker beside itself, so the tests copy both into one folder.
executable(
  'shadercd-weakened',
  daemon_main,
  'unit/weakened_keys.c',
  dependencies: daemon,
  link_args: '-Wl,--wrap=scan_keys',
)

executable(
  'library_user',
  'e2e/library_user.c',
  is_windows ? 'e2e/library_user_windows.c' : 'e2e/library_user_posix.c',
  include_directories: client_headers,
  link_with: client_library,
  link_args: is_windows ? '-lntdll' : [],
)

if is_windows
  subdir('windows')
  subdir_done()
endif

subdir('fuzz')

executable('shadercd-worker-hostile', worker_sources, 'e2e/hostile_pass.c', kwargs: worker_settings)

executable(
  'compile_all',
  '../docs/examples/library/compile_all.c',
  include_directories: client_headers,
  link_with: client_library,
)

test(
  'end-to-end',
  find_program('pytest-3', 'pytest'),
  args: ['-n', '2', '-q'],
  workdir: meson.project_source_root(),
  env: {'SHADERCD_BUILD': meson.project_build_root()},
  suite: 'e2e',
  timeout: 0,
  verbose: true,
)
