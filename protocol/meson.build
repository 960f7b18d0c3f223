protocol = declare_dependency(
  link_with: static_library(
    'protocol',
    'bundle.c',
    'dialect.c',
    'dxc_line.c',
    'dxc_options.c',
    'format.c',
    'frame.c',
    'include_search.c',
    'plain_command.c',
    'request.c',
    'result.c',
    'status.c',
    dependencies: [support, cjson],
  ),
  dependencies: [support, cjson],
)
