import('pkgconfig').generate(
  client_library,
  name: 'shaderc-client',
  description: 'Compiles shaders through the shadercd daemon',
)
