no_files = declare_dependency(sources: 'files.c', link_args: [
  '-Wl,--wrap=file_read,--wrap=file_read_descriptor,--wrap=file_replace',
  '-Wl,--wrap=directory_make,--wrap=access',
])
no_daemon = declare_dependency(link_args: '-Wl,--wrap=scd_command')

fuzz_targets = {
  'command_line': [cli, no_files, no_daemon],
  'config': [daemon, no_files],
  'container': [declare_dependency(link_with: passes_code), protocol],
  'scan': [daemon],
}

# Only ./dev fuzz builds them. Every build lists them, so that clang-tidy knows their flags.
fuzz_programs = []
foreach name, parts : fuzz_targets
  fuzz_programs += executable(
    'fuzz-' + name,
    name + '.c',
    'fuzz.c',
    dependencies: parts,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endforeach
alias_target('fuzz', fuzz_programs)
