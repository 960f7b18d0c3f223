executable('shadercd-worker-hostile', worker_sources, 'hostile_pass.c', kwargs: worker_settings)
executable('direct-dxc', 'direct_dxc.c', com_sources, dependencies: support)
executable('pipe-probe', 'pipe_probe.c', dependencies: support)
shared_library('dxilconv', 'dxilconv_double.c', '../../passes/dxbc/checksum.c', dependencies: support, link_args: '-lole32', name_prefix: '')
