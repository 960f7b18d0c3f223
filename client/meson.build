client_headers = include_directories('include')

client_code = static_library(
  'client',
  'client.c',
  'dial.c',
  'outgoing.c',
  'request.c',
  'result.c',
  'session.c',
  system_sources['client'],
  include_directories: client_headers,
  dependencies: protocol,
)

client_library_settings = {
  'link_whole': client_code,
  'dependencies': protocol,
  'version': meson.project_version(),
  'soversion': 0,
}

install_headers('include/shaderc-client.h', 'include/shadercd-archive.h')

subdir('cli')
