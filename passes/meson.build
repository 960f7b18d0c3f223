# Debian's shared shaderc has undefined symbols, and static code is also faster to call.
shaderc = dependency('shaderc_combined', static: true)
compilers = [
  shaderc,
  dependency('glslang', static: true).partial_dependency(links: true, link_args: true),
  dependency('spirv', static: true),
  dependency('SPIRV-Tools', static: true),
  cc.find_library('m'),
  dependency('dl'),
]

registry_source = files('registry.c')

passes = declare_dependency(
  link_whole: static_library(
    'passes',
    'chain_plan.c',
    'chain_run.c',
    'glsl/glsl_spirv.c',
    'glsl/includes.c',
    'glsl/options.c',
    'glsl/toolchain.c',
    'spirv/optimizer.cpp',
    c_args: '-DLINKED_SHADERC_VERSION="@0@"'.format(shaderc.version()),
    dependencies: [protocol, compilers],
  ),
  dependencies: [protocol, compilers],
)
