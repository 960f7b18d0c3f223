subdir('remote')
subdir('scan')
subdir('worker')

daemon_libraries = [
  protocol,
  yaml_tree,
  remote_libraries,
  dependency('libuv'),
  dependency('libsodium'),
  dependency('sqlite3'),
]

daemon_main = files('main.c')

daemon = declare_dependency(
  link_with: static_library(
    'daemon',
    remote_sources,
    scan_sources,
    system_sources['daemon'],
    'cache/database.c',
    'cache/history.c',
    'cache/key.c',
    'cache/store.c',
    'channel.c',
    'commands.c',
    'config.c',
    'config_keys.c',
    'connection.c',
    'content.c',
    'daemon.c',
    'digest.c',
    'endpoints.c',
    'job.c',
    'job_answer.c',
    'job_checks.c',
    'job_reuse.c',
    'job_run.c',
    'log.c',
    'messages.c',
    'metrics.c',
    'outcome.c',
    'pool/loadout.c',
    'pool/verdict.c',
    'pressure.c',
    'scheduler.c',
    'scope.c',
    'scrape.c',
    'tenant.c',
    'timer.c',
    'workers.c',
    dependencies: daemon_libraries,
  ),
  dependencies: daemon_libraries,
)
