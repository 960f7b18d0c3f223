if is_windows
  remote_sources = files('absent.c')
  remote_libraries = []
else
  remote_sources = files(
    'cache.c',
    'envelope.c',
    'group.c',
    'group_key.c',
    'guest.c',
    'order.c',
    'redis.c',
    'remote.c',
    'reply.c',
    'sender.c',
    'settings.c',
    'taker.c',
    'tls.c',
    'uploads.c',
    'url.c',
    'wire.c',
  )
  remote_libraries = [
    dependency('hiredis').partial_dependency(link_args: true, links: true),
    dependency('libzstd'),
    dependency('libssl', version: '>=3.0').partial_dependency(compile_args: true, includes: true),
  ]
  # Listed, so that clang-tidy knows its flags.
  static_library('remote_absent', 'absent.c', dependencies: protocol, build_by_default: false)
endif
