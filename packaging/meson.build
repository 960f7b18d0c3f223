# Only the systemd units name the prefix, so that an install can be moved.
datadir = get_option('datadir')
links_dir = 'lib/shadercd'
# Not under a multiarch libdir, which CMake searches only in projects that enable a language.
cmake_dir = 'lib/cmake/shadercd'

foreach name : ['glslc', 'dxc', 'ShaderMake']
  install_symlink(
    name,
    install_dir: links_dir,
    pointing_to: '../..' / get_option('bindir') / 'shaderc-cli',
  )
endforeach

import('pkgconfig').generate(
  client_library,
  name: 'shaderc-client',
  description: 'Compiles shaders through the shadercd daemon',
  variables: ['bindir=${prefix}' / get_option('bindir'), 'linksdir=${prefix}' / links_dir],
)

foreach name : ['shadercdConfig.cmake', 'shadercdConfigVersion.cmake']
  configure_file(
    input: 'cmake' / name + '.in',
    output: name,
    format: 'cmake@',
    configuration: {
      'VERSION': meson.project_version(),
      'BINDIR': get_option('bindir'),
      'LIBDIR': get_option('libdir'),
      'INCLUDEDIR': get_option('includedir'),
      'LINKSDIR': links_dir,
    },
    install_dir: cmake_dir,
  )
endforeach
install_data('cmake/shadercdShaders.cmake', install_dir: cmake_dir)

# Systemd looks for a user's units in share/ under every usual prefix, ~/.local included.
foreach kind, directory : {'system': 'lib/systemd/system', 'user': datadir / 'systemd/user'}
  service = configure_file(
    input: 'systemd' / kind / 'shadercd.service',
    output: kind + '.service',
    configuration: {'bindir': get_option('prefix') / get_option('bindir')},
  )
  install_data(service, rename: 'shadercd.service', install_dir: directory)
  install_data('systemd' / kind / 'shadercd.socket', install_dir: directory)
endforeach
install_data('systemd/shadercd.sysusers', rename: 'shadercd.conf', install_dir: 'lib/sysusers.d')

install_data('../CHANGELOG.md', '../LICENSE', install_dir: datadir / 'doc/shadercd')
install_subdir('../docs', install_dir: datadir / 'doc/shadercd', strip_directory: true)

# The rest is what the programs say of themselves.
if not meson.can_run_host_binaries()
  subdir_done()
endif

foreach name, program : {'shaderc-cli': cli_program, 'shadercd': daemon_program}
  custom_target(
    output: [name + '.1', name, '_' + name, name + '.fish'],
    command: [
      python,
      '-B',
      files('manual/generate.py'),
      program,
      meson.project_version(),
      '@OUTPUT@',
    ],
    depend_files: files('manual/completions.py', 'manual/help_text.py', 'manual/man_page.py'),
    install: true,
    install_dir: [
      get_option('mandir') / 'man1',
      datadir / 'bash-completion/completions',
      datadir / 'zsh/site-functions',
      datadir / 'fish/vendor_completions.d',
    ],
  )
endforeach

foreach name, program : {'manifest': [cli_program, 'build'], 'config': [daemon_program]}
  custom_target(
    output: name + '.schema.json',
    command: program + ['--schema'],
    capture: true,
    install: true,
    install_dir: datadir / 'shadercd',
  )
endforeach
