project('sky')

shaderc_cli = find_program('shaderc-cli')

foreach source : ['sky.vert', 'sky.frag']
  custom_target(
    input: 'shaders' / source,
    output: source + '.spv',
    depfile: source + '.spv.d',
    command: [shaderc_cli, 'compile', '@INPUT@', '-o', '@OUTPUT@', '--depfile', '@DEPFILE@',
              '-DBANDS=8', '-O'],
    build_by_default: true,
  )
endforeach
