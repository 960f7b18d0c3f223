build_id = custom_target(
  output: 'build_id.c',
  command: [
    python,
    files('../packaging/build_id.py'),
    meson.project_source_root(),
    meson.project_version(),
    '@OUTPUT@',
  ],
  build_always_stale: true,
)

support = declare_dependency(
  include_directories: root,
  link_with: static_library(
    'support',
    build_id,
    system_sources['support'],
    'bytes.c',
    'file.c',
    'list.c',
    'locations.c',
    'memory.c',
    'nearest.c',
    'path.c',
    'string_list.c',
    'table.c',
    'utf8.c',
    include_directories: root,
  ),
)

yaml_tree = declare_dependency(
  link_with: static_library('yaml_tree', 'yaml_tree.c', dependencies: [support, yaml]),
  dependencies: support,
)
