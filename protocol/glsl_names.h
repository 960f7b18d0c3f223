/* The names that glslc has for stages and resource limits, for the drop-in and the pass alike. */
#pragma once

/* The name, the file extension, and shaderc's word. */
#define GLSL_STAGES(X)                                                                             \
    X("vertex", "vert", vertex)                                                                    \
    X("fragment", "frag", fragment)                                                                \
    X("compute", "comp", compute)                                                                  \
    X("geometry", "geom", geometry)                                                                \
    X("tesscontrol", "tesc", tess_control)                                                         \
    X("tesseval", "tese", tess_evaluation)                                                         \
    X("task", "task", task)                                                                        \
    X("mesh", "mesh", mesh)                                                                        \
    X("rgen", "rgen", raygen)                                                                      \
    X("rahit", "rahit", anyhit)                                                                    \
    X("rchit", "rchit", closesthit)                                                                \
    X("rmiss", "rmiss", miss)                                                                      \
    X("rint", "rint", intersection)                                                                \
    X("rcall", "rcall", callable)

/* The name, shaderc's word, and the default. */
#define GLSL_LIMITS(X)                                                                             \
    X("MaxLights", max_lights, 8)                                                                  \
    X("MaxClipPlanes", max_clip_planes, 6)                                                         \
    X("MaxTextureUnits", max_texture_units, 2)                                                     \
    X("MaxTextureCoords", max_texture_coords, 8)                                                   \
    X("MaxVertexAttribs", max_vertex_attribs, 16)                                                  \
    X("MaxVertexUniformComponents", max_vertex_uniform_components, 4096)                           \
    X("MaxVaryingFloats", max_varying_floats, 60)                                                  \
    X("MaxVertexTextureImageUnits", max_vertex_texture_image_units, 16)                            \
    X("MaxCombinedTextureImageUnits", max_combined_texture_image_units, 80)                        \
    X("MaxTextureImageUnits", max_texture_image_units, 16)                                         \
    X("MaxFragmentUniformComponents", max_fragment_uniform_components, 1024)                       \
    X("MaxDrawBuffers", max_draw_buffers, 8)                                                       \
    X("MaxVertexUniformVectors", max_vertex_uniform_vectors, 256)                                  \
    X("MaxVaryingVectors", max_varying_vectors, 15)                                                \
    X("MaxFragmentUniformVectors", max_fragment_uniform_vectors, 256)                              \
    X("MaxVertexOutputVectors", max_vertex_output_vectors, 16)                                     \
    X("MaxFragmentInputVectors", max_fragment_input_vectors, 15)                                   \
    X("MinProgramTexelOffset", min_program_texel_offset, -8)                                       \
    X("MaxProgramTexelOffset", max_program_texel_offset, 7)                                        \
    X("MaxClipDistances", max_clip_distances, 8)                                                   \
    X("MaxComputeWorkGroupCountX", max_compute_work_group_count_x, 65535)                          \
    X("MaxComputeWorkGroupCountY", max_compute_work_group_count_y, 65535)                          \
    X("MaxComputeWorkGroupCountZ", max_compute_work_group_count_z, 65535)                          \
    X("MaxComputeWorkGroupSizeX", max_compute_work_group_size_x, 1024)                             \
    X("MaxComputeWorkGroupSizeY", max_compute_work_group_size_y, 1024)                             \
    X("MaxComputeWorkGroupSizeZ", max_compute_work_group_size_z, 64)                               \
    X("MaxComputeUniformComponents", max_compute_uniform_components, 512)                          \
    X("MaxComputeTextureImageUnits", max_compute_texture_image_units, 16)                          \
    X("MaxComputeImageUniforms", max_compute_image_uniforms, 8)                                    \
    X("MaxComputeAtomicCounters", max_compute_atomic_counters, 8)                                  \
    X("MaxComputeAtomicCounterBuffers", max_compute_atomic_counter_buffers, 1)                     \
    X("MaxVaryingComponents", max_varying_components, 60)                                          \
    X("MaxVertexOutputComponents", max_vertex_output_components, 64)                               \
    X("MaxGeometryInputComponents", max_geometry_input_components, 64)                             \
    X("MaxGeometryOutputComponents", max_geometry_output_components, 128)                          \
    X("MaxFragmentInputComponents", max_fragment_input_components, 128)                            \
    X("MaxImageUnits", max_image_units, 8)                                                         \
    X("MaxCombinedImageUnitsAndFragmentOutputs", max_combined_image_units_and_fragment_outputs, 8) \
    X("MaxCombinedShaderOutputResources", max_combined_shader_output_resources, 8)                 \
    X("MaxImageSamples", max_image_samples, 0)                                                     \
    X("MaxVertexImageUniforms", max_vertex_image_uniforms, 0)                                      \
    X("MaxTessControlImageUniforms", max_tess_control_image_uniforms, 0)                           \
    X("MaxTessEvaluationImageUniforms", max_tess_evaluation_image_uniforms, 0)                     \
    X("MaxGeometryImageUniforms", max_geometry_image_uniforms, 0)                                  \
    X("MaxFragmentImageUniforms", max_fragment_image_uniforms, 8)                                  \
    X("MaxCombinedImageUniforms", max_combined_image_uniforms, 8)                                  \
    X("MaxGeometryTextureImageUnits", max_geometry_texture_image_units, 16)                        \
    X("MaxGeometryOutputVertices", max_geometry_output_vertices, 256)                              \
    X("MaxGeometryTotalOutputComponents", max_geometry_total_output_components, 1024)              \
    X("MaxGeometryUniformComponents", max_geometry_uniform_components, 512)                        \
    X("MaxGeometryVaryingComponents", max_geometry_varying_components, 60)                         \
    X("MaxTessControlInputComponents", max_tess_control_input_components, 128)                     \
    X("MaxTessControlOutputComponents", max_tess_control_output_components, 128)                   \
    X("MaxTessControlTextureImageUnits", max_tess_control_texture_image_units, 16)                 \
    X("MaxTessControlUniformComponents", max_tess_control_uniform_components, 1024)                \
    X("MaxTessControlTotalOutputComponents", max_tess_control_total_output_components, 4096)       \
    X("MaxTessEvaluationInputComponents", max_tess_evaluation_input_components, 128)               \
    X("MaxTessEvaluationOutputComponents", max_tess_evaluation_output_components, 128)             \
    X("MaxTessEvaluationTextureImageUnits", max_tess_evaluation_texture_image_units, 16)           \
    X("MaxTessEvaluationUniformComponents", max_tess_evaluation_uniform_components, 1024)          \
    X("MaxTessPatchComponents", max_tess_patch_components, 120)                                    \
    X("MaxPatchVertices", max_patch_vertices, 32)                                                  \
    X("MaxTessGenLevel", max_tess_gen_level, 64)                                                   \
    X("MaxViewports", max_viewports, 16)                                                           \
    X("MaxVertexAtomicCounters", max_vertex_atomic_counters, 0)                                    \
    X("MaxTessControlAtomicCounters", max_tess_control_atomic_counters, 0)                         \
    X("MaxTessEvaluationAtomicCounters", max_tess_evaluation_atomic_counters, 0)                   \
    X("MaxGeometryAtomicCounters", max_geometry_atomic_counters, 0)                                \
    X("MaxFragmentAtomicCounters", max_fragment_atomic_counters, 8)                                \
    X("MaxCombinedAtomicCounters", max_combined_atomic_counters, 8)                                \
    X("MaxAtomicCounterBindings", max_atomic_counter_bindings, 1)                                  \
    X("MaxVertexAtomicCounterBuffers", max_vertex_atomic_counter_buffers, 0)                       \
    X("MaxTessControlAtomicCounterBuffers", max_tess_control_atomic_counter_buffers, 0)            \
    X("MaxTessEvaluationAtomicCounterBuffers", max_tess_evaluation_atomic_counter_buffers, 0)      \
    X("MaxGeometryAtomicCounterBuffers", max_geometry_atomic_counter_buffers, 0)                   \
    X("MaxFragmentAtomicCounterBuffers", max_fragment_atomic_counter_buffers, 0)                   \
    X("MaxCombinedAtomicCounterBuffers", max_combined_atomic_counter_buffers, 1)                   \
    X("MaxAtomicCounterBufferSize", max_atomic_counter_buffer_size, 32)                            \
    X("MaxTransformFeedbackBuffers", max_transform_feedback_buffers, 4)                            \
    X("MaxTransformFeedbackInterleavedComponents", max_transform_feedback_interleaved_components,  \
      64)                                                                                          \
    X("MaxCullDistances", max_cull_distances, 8)                                                   \
    X("MaxCombinedClipAndCullDistances", max_combined_clip_and_cull_distances, 8)                  \
    X("MaxSamples", max_samples, 4)
