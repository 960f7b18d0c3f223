worker_sources = system_sources['worker'] + files(
  sanitized ? 'heap_sanitized.c' : 'heap.c',
  'job.c',
  'replay.c',
)

if is_windows
  worker_link_args = ['-Wl,--wrap=atexit', '-Wl,--stack,8388608']
else
  worker_link_args = [
    '-Wl,--dynamic-list=' + meson.current_source_dir() / 'exports.list',
    '-Wl,--exclude-libs,libstdc++.a:libSPIRV-Tools.a:libSPIRV-Tools-opt.a:libSPIRV.a',
    '-Wl,-z,now,-z,noexecstack,-z,noseparate-code',
    '-Wl,-z,max-page-size=0x200000',
  ] + (sanitized ? [] : ['-static-libstdc++', '-static-libgcc'])
endif

worker_settings = {
  'dependencies': passes,
  'c_args': [
    '-DPIN_IMAGE=@0@'.format((get_option('pin_image') and not sanitized).to_int()),
    # Or the compiler would turn our calloc into a call of calloc.
    '-fno-builtin-malloc',
  ],
  'link_args': worker_link_args,
  'link_depends': files('exports.list'),
}
