version: 1
output-dir: out

defaults:
  include-dirs: [include]
  optimize: performance

shaders:
  # A file and a C header for each vertex shader, as SPIR-V and as Metal.
  - source: shaders/*.vert
    target: [spirv, msl]
    output: "{name}.{ext}"
    header: "{name}.{ext}.h"

  # Five permutations in one archive.
  - source: shaders/lit.frag
    matrix:
      QUALITY: [0, 1, 2]
      SHADOWS: [0, 1]
    exclude:
      - {QUALITY: 0, SHADOWS: 1}
    archive: "{name}.scda"
