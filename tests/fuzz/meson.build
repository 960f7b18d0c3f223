# The functions that each file replaces with its own.
wrapped = {
  'files.c': [
    'access', 'directory_make', 'file_read', 'file_read_descriptor', 'file_replace',
    'file_write_descriptor',
  ],
  'command_line.c': ['scd_command'],
  'manifest.c': ['braces_count', 'round_run', 'saturating_product', 'watch_run'],
  'messages.c': ['dial'],
  'stand_ins.c': [
    'listener_close', 'listener_is_unlinked', 'listener_open', 'listener_start', 'log_event',
    'pool_description', 'pool_has_toolchain', 'pool_retire', 'pool_run', 'pool_start',
    'pool_template_count', 'run_end', 'run_send',
    'store_abandon', 'store_close', 'store_get', 'store_measure', 'store_open', 'store_put',
    'store_resize',
  ],
  'tree.c': ['closedir', 'lstat64', 'opendir', 'readdir64', 'realpath', 'stat64'],
}

# The files that each target needs beside its own, and the code that it tests.
fuzz_targets = {
  'archive': [[], cli],
  'command_line': [['files.c'], cli],
  'config': [['files.c'], daemon],
  'container': [[], [declare_dependency(link_with: passes_code), protocol]],
  'manifest': [['files.c', 'tree.c'], cli],
  'messages': [['files.c', 'stand_ins.c'], [daemon, cli]],
  'scan': [[], daemon],
  'server': [[], daemon],
}

# Only ./dev fuzz builds them. Every build lists them, so that clang-tidy knows their flags.
fuzz_programs = []
foreach name, parts : fuzz_targets
  sources = [name + '.c', 'fuzz.c'] + parts[0]
  link_args = ['-fsanitize=fuzzer']
  foreach source : sources
    foreach function : wrapped.get(source, [])
      link_args += '-Wl,--wrap=' + function
    endforeach
  endforeach
  fuzz_programs += executable(
    'fuzz-' + name,
    sources,
    dependencies: parts[1],
    link_args: link_args,
    build_by_default: false,
  )
endforeach
alias_target('fuzz', fuzz_programs)
