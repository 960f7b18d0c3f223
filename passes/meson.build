if is_windows
  shaderc = dependency('shaderc')
  compilers = [shaderc]
  foreach name : ['SPIRV-Tools', 'spirv-cross-c-shared', 'libvkd3d-shader']
    compilers += dependency(name, include_type: 'system')
  endforeach
else
  # Debian's shared shaderc has undefined symbols, and static code is also faster to call.
  shaderc = dependency('shaderc_combined', static: true)

  # Linked in as well. The shared one would load the system's libstdc++ before a user's shaderc could
  # load the newer one that it came with, and the Vulkan SDK's LD_LIBRARY_PATH would replace it.
  spirv_cross = [
    dependency('spirv-cross-c-shared', include_type: 'system').partial_dependency(compile_args: true),
  ]
  foreach part : ['c', 'glsl', 'hlsl', 'msl', 'cpp', 'reflect', 'core']
    spirv_cross += meson.get_compiler('cpp').find_library('spirv-cross-' + part, static: true)
  endforeach

  compilers = [
    shaderc,
    dependency('glslang', static: true).partial_dependency(links: true, link_args: true),
    dependency('spirv', static: true),
    dependency('SPIRV-Tools', static: true),
    spirv_cross,
    dependency('libvkd3d-shader', include_type: 'system'),
    cc.find_library('m'),
  ]
endif

com_sources = files('dxc/com.c', is_windows ? 'dxc/com_windows.c' : 'dxc/com_posix.c')
registry_source = files('registry_list.c')

passes_code = static_library(
  'passes',
  system_sources['passes'],
  com_sources,
  'chain_plan.c',
  'chain_run.c',
  'dxbc/checksum.c',
  'dxbc/compare.c',
  'dxbc/container.c',
  'dxbc/hlsl/arithmetic.c',
  'dxbc/hlsl/entry.c',
  'dxbc/hlsl/flow.c',
  'dxbc/hlsl/hlsl.c',
  'dxbc/hlsl/library.c',
  'dxbc/hlsl/operands.c',
  'dxbc/hlsl/queries.c',
  'dxbc/hlsl/registers.c',
  'dxbc/hlsl/resources.c',
  'dxbc/hlsl/signatures.c',
  'dxbc/hlsl/storage.c',
  'dxbc/hlsl/textures.c',
  'dxbc/hlsl/writer.c',
  'dxbc/interface.c',
  'dxbc/metadata.c',
  'dxbc/pipeline_state.c',
  'dxbc/program.c',
  'dxbc/reassemble.c',
  'dxbc/to_dxil.c',
  'dxbc/to_hlsl.c',
  'dxbc_spirv.c',
  'dxc/call.c',
  'dxc/container.c',
  'dxc/files.c',
  'dxc/hlsl.c',
  'dxc/job.c',
  'dxc/outputs.c',
  'dxc/recompile.c',
  'dxc/sharing.c',
  'dxc/toolchain.c',
  'dxc/warm.c',
  'glsl/glsl_spirv.c',
  'glsl/includes.c',
  'glsl/optimize.c',
  'glsl/options.c',
  'glsl/toolchain.c',
  'reflection/direct3d.c',
  'reflection/dxbc.c',
  'reflection/dxil.c',
  'reflection/schema.c',
  'reflection/spirv.c',
  'registry.c',
  'spirv/assemble.c',
  'spirv/cross.c',
  'spirv/disassemble.c',
  'spirv/execution_model.c',
  'spirv/module.c',
  'spirv/optimize.c',
  'spirv/optimizer.cpp',
  'spirv/to_glsl.c',
  'spirv/to_hlsl.c',
  'spirv/to_msl.c',
  'spirv/tools.c',
  'spirv/validate.c',
  'spirv/warm.c',
  c_args: '-DLINKED_SHADERC_VERSION="@0@"'.format(shaderc.version()),
  dependencies: [protocol, compilers],
)

passes = declare_dependency(link_whole: passes_code, dependencies: [protocol, compilers])
