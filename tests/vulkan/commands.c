/* Makes the pipeline of a run, and records its commands. */

#include <string.h>

#include "run.h"

static VkPipelineShaderStageCreateInfo load_stage(const Run *run, VkShaderStageFlagBits stage,
                                                  const char *path)
{
    static uint32_t code[1 << 20];
    FILE *file = fopen(path, "rb");
    VkPipelineShaderStageCreateInfo info = {INFO(PIPELINE_SHADER_STAGE_CREATE), .stage = stage,
                                            .pName = "main"};

    require(file, path);

    VkShaderModuleCreateInfo module = {
        INFO(SHADER_MODULE_CREATE), .codeSize = fread(code, 1, sizeof(code), file), .pCode = code};
    fclose(file);
    CHECK(vkCreateShaderModule(run->device, &module, NULL, &info.module));
    return info;
}

static void record_dispatch(const Run *run, const char *path)
{
    VkComputePipelineCreateInfo info = {INFO(COMPUTE_PIPELINE_CREATE),
                                        .stage = load_stage(run, VK_SHADER_STAGE_COMPUTE_BIT, path),
                                        .layout = run->layout};
    VkPipeline pipeline;

    CHECK(vkCreateComputePipelines(run->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkCmdBindPipeline(run->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(run->commands, VK_PIPELINE_BIND_POINT_COMPUTE, run->layout, 0, 1,
                            &run->set, 0, NULL);
    vkCmdDispatch(run->commands, GROUPS, GROUPS, 1);
}

static VkPipeline make_graphics_pipeline(const Run *run,
                                         const VkPipelineShaderStageCreateInfo stages[2],
                                         const VkPipelineRenderingCreateInfo *targets)
{
    VkPipelineColorBlendAttachmentState blends[MOST_RESOURCES];
    VkPipeline pipeline;

    for (size_t i = 0; i < MOST_RESOURCES; i++)
        blends[i] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf};

    VkGraphicsPipelineCreateInfo info = {
        INFO(GRAPHICS_PIPELINE_CREATE),
        .pNext = targets,
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){INFO(PIPELINE_VERTEX_INPUT_STATE_CREATE)},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){INFO(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE),
                                                      .topology =
                                                          VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){
                INFO(PIPELINE_VIEWPORT_STATE_CREATE), .viewportCount = 1,
                .pViewports = &(VkViewport){0, 0, SIDE, SIDE, 0, 1}, .scissorCount = 1,
                .pScissors = &(VkRect2D){.extent = {SIDE, SIDE}}},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){INFO(PIPELINE_RASTERIZATION_STATE_CREATE),
                                                      .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){INFO(PIPELINE_MULTISAMPLE_STATE_CREATE),
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pDepthStencilState =
            &(VkPipelineDepthStencilStateCreateInfo){
                INFO(PIPELINE_DEPTH_STENCIL_STATE_CREATE), .depthTestEnable = true,
                .depthWriteEnable = true, .depthCompareOp = VK_COMPARE_OP_ALWAYS},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){INFO(PIPELINE_COLOR_BLEND_STATE_CREATE),
                                                   .attachmentCount = targets->colorAttachmentCount,
                                                   .pAttachments = blends},
        .layout = run->layout,
    };
    CHECK(vkCreateGraphicsPipelines(run->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

static void record_draw(const Run *run, const char *pixel_path, const char *vertex_path)
{
    const VkPipelineShaderStageCreateInfo stages[] = {
        load_stage(run, VK_SHADER_STAGE_VERTEX_BIT, vertex_path),
        load_stage(run, VK_SHADER_STAGE_FRAGMENT_BIT, pixel_path)};
    VkRenderingAttachmentInfo colors[MOST_RESOURCES], depth;
    VkFormat formats[MOST_RESOURCES];
    VkPipelineRenderingCreateInfo targets = {INFO(PIPELINE_RENDERING_CREATE),
                                             .pColorAttachmentFormats = formats};
    VkRenderingInfo rendering = {INFO(RENDERING), .renderArea.extent = {SIDE, SIDE},
                                 .layerCount = 1, .pColorAttachments = colors};

    for (const Resource *resource = run->resources; resource < run->resources + run->count;
         resource++) {
        VkRenderingAttachmentInfo target = {INFO(RENDERING_ATTACHMENT),
                                            .imageView = resource->view.imageView,
                                            .imageLayout = VK_IMAGE_LAYOUT_GENERAL};

        if (resource->kind == KIND_COLOR_TARGET) {
            formats[targets.colorAttachmentCount++] = resource->format;
            colors[rendering.colorAttachmentCount++] = target;
        } else if (resource->kind == KIND_DEPTH_TARGET) {
            depth = target;
            rendering.pDepthAttachment = &depth;
            targets.depthAttachmentFormat = resource->format;
        }
    }
    vkCmdBeginRendering(run->commands, &rendering);
    vkCmdBindPipeline(run->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      make_graphics_pipeline(run, stages, &targets));
    vkCmdBindDescriptorSets(run->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, run->layout, 0, 1,
                            &run->set, 0, NULL);
    vkCmdDraw(run->commands, 3, 1, 0, 0);
    vkCmdEndRendering(run->commands);
}

static void record_barrier(const Run *run, const Resource *fresh_image)
{
    VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                              VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    VkImageMemoryBarrier layout = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                   .newLayout = VK_IMAGE_LAYOUT_GENERAL};

    if (fresh_image) {
        layout.image = fresh_image->image;
        layout.subresourceRange = fresh_image->range;
    }
    vkCmdPipelineBarrier(run->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &memory, 0, NULL,
                         fresh_image != NULL, &layout);
}

static uint32_t halved(uint32_t size, uint32_t times)
{
    return size >> times ? size >> times : 1;
}

/* An image's levels lie one after another in its buffer. */
static void record_copies(const Run *run, bool to_images)
{
    record_barrier(run, NULL);
    for (const Resource *resource = run->resources; resource < run->resources + run->count;
         resource++) {
        VkBufferImageCopy copy = {};

        if (to_images && resource->image)
            record_barrier(run, resource);
        for (uint32_t level = 0; level < resource->range.levelCount; level++) {
            VkExtent3D size = {halved(resource->extent.width, level),
                               halved(resource->extent.height, level),
                               halved(resource->extent.depth, level)};

            copy.imageSubresource = (VkImageSubresourceLayers){resource->range.aspectMask, level, 0,
                                                               resource->range.layerCount};
            copy.imageExtent = size;
            if (to_images)
                vkCmdCopyBufferToImage(run->commands, resource->buffer.buffer, resource->image,
                                       VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
            else
                vkCmdCopyImageToBuffer(run->commands, resource->image, VK_IMAGE_LAYOUT_GENERAL,
                                       resource->buffer.buffer, 1, &copy);
            copy.bufferOffset +=
                size.width * size.height * size.depth * resource->range.layerCount * TEXEL_BYTES;
        }
    }
    record_barrier(run, NULL);
}

void record(Run *run, const char *path, const char *vertex_path)
{
    VkCommandPoolCreateInfo pool = {INFO(COMMAND_POOL_CREATE)};
    VkCommandBufferAllocateInfo request = {INFO(COMMAND_BUFFER_ALLOCATE), .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin = {INFO(COMMAND_BUFFER_BEGIN)};

    CHECK(vkCreateCommandPool(run->device, &pool, NULL, &request.commandPool));
    CHECK(vkAllocateCommandBuffers(run->device, &request, &run->commands));
    CHECK(vkBeginCommandBuffer(run->commands, &begin));
    record_copies(run, true);
    if (strcmp(vertex_path, "-") == 0)
        record_dispatch(run, path);
    else
        record_draw(run, path, vertex_path);
    record_copies(run, false);
    CHECK(vkEndCommandBuffer(run->commands));
}
