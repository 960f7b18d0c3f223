# The files that differ between the systems, by the part that they belong to.
if is_windows
  add_project_arguments(
    '-D_WIN32_WINNT=0x0A00',
    '-D_POSIX_C_SOURCE=200809L',
    '-DCJSON_HIDE_SYMBOLS',
    language: 'c',
  )
  system_sources = {
    'support': files(
      '../support/account_windows.c',
      '../support/file_windows.c',
      '../support/library_windows.c',
      '../support/path_windows.c',
      '../support/process_windows.c',
      '../support/socket_windows.c',
      '../support/system_windows.c',
      '../support/user_folders_windows.c',
      '../support/win32_windows.c',
    ),
    'client': files(
      '../client/stream_windows.c',
    ),
    'cli': files(
      '../client/cli/build/notifier_windows.c',
      '../client/cli/inbox_windows.c',
      '../client/cli/interrupt_windows.c',
    ),
    'daemon': files(
      '../daemon/detach_windows.c',
      '../daemon/listener_windows.c',
      '../daemon/machine_windows.c',
      '../daemon/pool/pool_windows.c',
      '../daemon/pool/spawn_windows.c',
      '../daemon/systemd_windows.c',
    ),
    'worker': files(
      '../daemon/worker/allocators_windows.c',
      '../daemon/worker/main_windows.c',
      '../daemon/worker/modules_windows.c',
      '../daemon/worker/pages_windows.c',
      '../daemon/worker/snapshot_windows.c',
    ),
    'passes': files(
      '../passes/dxbc/converter_windows.c',
      '../passes/dxc/system_windows.c',
      '../passes/library_log_windows.c',
    ),
  }
else
  system_sources = {
    'support': files(
      '../support/account_posix.c',
      '../support/file_posix.c',
      '../support/library_posix.c',
      '../support/path_posix.c',
      '../support/process_posix.c',
      '../support/socket_posix.c',
      '../support/user_folders_posix.c',
    ),
    'client': files(
      '../client/stream_posix.c',
    ),
    'cli': files(
      '../client/cli/build/notifier_linux.c',
      '../client/cli/inbox_posix.c',
      '../client/cli/interrupt_posix.c',
    ),
    'daemon': files(
      '../daemon/detach_posix.c',
      '../daemon/listener_posix.c',
      '../daemon/machine_linux.c',
      '../daemon/pool/forker_linux.c',
      '../daemon/pool/pool_linux.c',
      '../daemon/pool/run_linux.c',
      '../daemon/pool/template_linux.c',
      '../daemon/systemd_linux.c',
    ),
    'worker': files(
      '../daemon/worker/image_linux.c',
      '../daemon/worker/main_linux.c',
      '../daemon/worker/nursery_linux.c',
      '../daemon/worker/pages_linux.c',
      '../daemon/worker/sandbox_linux.c',
    ),
    'passes': files(
      '../passes/dxbc/converter_posix.c',
      '../passes/dxc/system_linux.c',
      '../passes/library_log_linux.c',
    ),
  }
endif
