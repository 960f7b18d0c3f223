client_headers = include_directories('include')

client_sources = system_sources['client'] + files(
  'client.c',
  'dial.c',
  'outgoing.c',
  'request.c',
  'result.c',
  'session.c',
)

client_code = static_library(
  'client',
  client_sources,
  include_directories: client_headers,
  dependencies: protocol,
)

client_library_settings = {
  'sources': client_sources,
  'c_args': '-DSCD_EXPORTING',
  'include_directories': client_headers,
  'dependencies': protocol,
  'name_prefix': is_windows ? '' : 'lib',
  'version': meson.project_version(),
  'soversion': is_windows ? '' : '0',
}

install_headers('include/shaderc-client.h', 'include/shadercd-archive.h')

subdir('cli')
