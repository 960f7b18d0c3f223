protocol = declare_dependency(
  link_with: static_library(
    'protocol',
    'dialect.c',
    'format.c',
    'frame.c',
    'include_search.c',
    'request.c',
    'result.c',
    'status.c',
    dependencies: [support, cjson],
  ),
  dependencies: [support, cjson],
)
