subdir('scan')
subdir('worker')

daemon_libraries = [
  protocol,
  yaml_tree,
  dependency('libuv'),
  dependency('libsodium'),
  dependency('sqlite3'),
]

daemon_main = files('main.c')

daemon = declare_dependency(
  link_with: static_library(
    'daemon',
    scan_sources,
    'cache/database.c',
    'cache/history.c',
    'cache/key.c',
    'cache/store.c',
    'channel.c',
    'commands.c',
    'config.c',
    'connection.c',
    'content.c',
    'daemon.c',
    'detach_posix.c',
    'digest.c',
    'job.c',
    'job_checks.c',
    'job_reuse.c',
    'job_run.c',
    'listener_posix.c',
    'log.c',
    'machine_linux.c',
    'messages.c',
    'pool/forker_linux.c',
    'pool/pool.c',
    'pool/run_linux.c',
    'pool/template.c',
    'scheduler.c',
    'scope.c',
    'timer.c',
    dependencies: daemon_libraries,
  ),
  dependencies: daemon_libraries,
)
