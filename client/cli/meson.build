cli_main = files('main.c')

cli_sources = files(
  'batch.c',
  'bazel.c',
  'bazel_input.c',
  'command.c',
  'compile.c',
  'depfile.c',
  'dxc.c',
  'dxc_output.c',
  'flags.c',
  'glslc.c',
  'glslc_limits.c',
  'glslc_options.c',
  'glslc_output.c',
  'interrupt_posix.c',
  'operate.c',
  'pass_version.c',
  'progress.c',
  'response_file.c',
  'runner.c',
  'subcommands.c',
  'words.c',
  'writers.c',
)

# The client library is linked in: each shared library would add to every command's start-up.
cli = declare_dependency(
  link_with: static_library(
    'cli',
    cli_sources,
    include_directories: client_headers,
    link_with: client_code,
    dependencies: [protocol, yaml_tree],
  ),
  include_directories: client_headers,
  dependencies: [protocol, yaml_tree],
)
