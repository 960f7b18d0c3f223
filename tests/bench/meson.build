job_file = declare_dependency(
  link_with: static_library('job_file', 'job_file.c', dependencies: support),
  dependencies: support,
)
pool = declare_dependency(sources: 'pool.c', dependencies: [job_file, dependency('threads')])

if not is_windows
  executable('launch', 'launch.c', dependencies: job_file)
endif
executable('pool-shaderc', 'pool_shaderc.c', dependencies: [pool, compilers], link_language: 'cpp')
executable('pool-dxc', 'pool_dxc.c', com_sources, dependencies: pool)
executable(
  'library',
  'library.c',
  include_directories: client_headers,
  link_with: client_library,
  dependencies: job_file,
)
executable(
  'conversion-times',
  'conversion_times.c',
  registry_source,
  dependencies: passes,
  build_by_default: false,
)
