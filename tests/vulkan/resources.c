/* Makes the buffers, images and samplers of a run, and their descriptors. */

#include "run.h"

/* lavapipe has one type of memory, which the host can see. */
static VkDeviceMemory allocate(const Run *run, VkDeviceSize size)
{
    VkMemoryAllocateInfo info = {INFO(MEMORY_ALLOCATE), .allocationSize = size};
    VkDeviceMemory memory;

    CHECK(vkAllocateMemory(run->device, &info, NULL, &memory));
    return memory;
}

static void make_buffer(const Run *run, Resource *resource)
{
    VkBufferCreateInfo info = {
        INFO(BUFFER_CREATE), .size = SLICE_BYTES,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    VkDeviceMemory memory = allocate(run, SLICE_BYTES);

    resource->buffer.range = SLICE_BYTES;
    CHECK(vkCreateBuffer(run->device, &info, NULL, &resource->buffer.buffer));
    CHECK(vkBindBufferMemory(run->device, resource->buffer.buffer, memory, 0));
    CHECK(vkMapMemory(run->device, memory, 0, SLICE_BYTES, 0, &resource->mapped));
}

static void make_texel_view(const Run *run, Resource *resource)
{
    VkBufferViewCreateInfo info = {INFO(BUFFER_VIEW_CREATE), .buffer = resource->buffer.buffer,
                                   .format = resource->format, .range = SLICE_BYTES};

    CHECK(vkCreateBufferView(run->device, &info, NULL, &resource->texels));
}

static void make_image(const Run *run, Resource *resource, VkImageUsageFlags usage)
{
    VkImageViewType type = resource->view_type;
    bool is_line = type == VK_IMAGE_VIEW_TYPE_1D || type == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    bool is_volume = type == VK_IMAGE_VIEW_TYPE_3D;
    bool is_cube = type == VK_IMAGE_VIEW_TYPE_CUBE || type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
    VkMemoryRequirements needs;

    resource->extent = (VkExtent3D){SIDE, is_line ? 1 : SIDE, is_volume ? SIDE / 4 : 1};
    resource->range = (VkImageSubresourceRange){
        .aspectMask = resource->kind == KIND_DEPTH_TARGET ? VK_IMAGE_ASPECT_DEPTH_BIT
                                                          : VK_IMAGE_ASPECT_COLOR_BIT,
        .levelCount = usage == VK_IMAGE_USAGE_SAMPLED_BIT ? SAMPLED_LEVELS : 1,
        .layerCount = type >= VK_IMAGE_VIEW_TYPE_CUBE ? LAYERS : 1,
    };

    VkImageCreateInfo info = {
        INFO(IMAGE_CREATE),
        .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = is_line     ? VK_IMAGE_TYPE_1D
                     : is_volume ? VK_IMAGE_TYPE_3D
                                 : VK_IMAGE_TYPE_2D,
        .format = resource->format,
        .extent = resource->extent,
        .mipLevels = resource->range.levelCount,
        .arrayLayers = resource->range.layerCount,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    CHECK(vkCreateImage(run->device, &info, NULL, &resource->image));
    vkGetImageMemoryRequirements(run->device, resource->image, &needs);
    CHECK(vkBindImageMemory(run->device, resource->image, allocate(run, needs.size), 0));

    VkImageViewCreateInfo view = {INFO(IMAGE_VIEW_CREATE), .image = resource->image,
                                  .viewType = type, .format = resource->format,
                                  .subresourceRange = resource->range};
    resource->view.imageLayout = VK_IMAGE_LAYOUT_GENERAL;
    CHECK(vkCreateImageView(run->device, &view, NULL, &resource->view.imageView));
}

static void make_sampler(const Run *run, Resource *resource)
{
    VkSamplerCreateInfo info = {
        INFO(SAMPLER_CREATE),
        .magFilter = VK_FILTER_LINEAR,
        .minFilter = VK_FILTER_LINEAR,
        .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
        .compareEnable = resource->view_type,
        .compareOp = VK_COMPARE_OP_LESS,
        .maxLod = VK_LOD_CLAMP_NONE,
    };

    CHECK(vkCreateSampler(run->device, &info, NULL, &resource->view.sampler));
}

void add_resource(Run *run, char *description)
{
    static const VkImageUsageFlags image_usages[] = {
        [VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] = VK_IMAGE_USAGE_SAMPLED_BIT,
        [VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] = VK_IMAGE_USAGE_STORAGE_BIT,
        [KIND_COLOR_TARGET] = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        [KIND_DEPTH_TARGET] = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
    };

    require(run->count < MOST_RESOURCES, "fitting the resources");

    Resource *resource = &run->resources[run->count++];
    resource->kind = (int)strtol(description, &description, 10);
    resource->format = (int)strtol(description + 1, &description, 10);
    resource->view_type = (int)strtol(description + 1, &description, 10);
    resource->file = fopen(description + 1, "r+b");
    require(resource->file && resource->kind >= 0 && resource->kind <= KIND_DEPTH_TARGET,
            description);
    make_buffer(run, resource);
    if (image_usages[resource->kind])
        make_image(run, resource, image_usages[resource->kind]);
    else if (resource->kind == VK_DESCRIPTOR_TYPE_SAMPLER)
        make_sampler(run, resource);
    else if (resource->kind < VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)
        make_texel_view(run, resource);
}

void bind_resources(Run *run)
{
    VkDescriptorSetLayoutBinding bindings[MOST_RESOURCES];
    VkDescriptorPoolSize sizes[MOST_RESOURCES];
    VkDescriptorSetLayout layout;
    uint32_t count = 0;

    for (uint32_t i = 0; i < run->count; i++) {
        if (run->resources[i].kind >= KIND_COLOR_TARGET)
            continue;
        sizes[count] = (VkDescriptorPoolSize){run->resources[i].kind, 1};
        bindings[count++] =
            (VkDescriptorSetLayoutBinding){i, run->resources[i].kind, 1, VK_SHADER_STAGE_ALL, NULL};
    }

    VkDescriptorSetLayoutCreateInfo set_info = {INFO(DESCRIPTOR_SET_LAYOUT_CREATE),
                                                .bindingCount = count, .pBindings = bindings};
    VkPipelineLayoutCreateInfo layout_info = {INFO(PIPELINE_LAYOUT_CREATE), .setLayoutCount = 1,
                                              .pSetLayouts = &layout};
    VkDescriptorPoolCreateInfo pool_info = {INFO(DESCRIPTOR_POOL_CREATE), .maxSets = 1,
                                            .poolSizeCount = count, .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo request = {INFO(DESCRIPTOR_SET_ALLOCATE), .descriptorSetCount = 1,
                                           .pSetLayouts = &layout};
    CHECK(vkCreateDescriptorSetLayout(run->device, &set_info, NULL, &layout));
    CHECK(vkCreatePipelineLayout(run->device, &layout_info, NULL, &run->layout));
    CHECK(vkCreateDescriptorPool(run->device, &pool_info, NULL, &request.descriptorPool));
    CHECK(vkAllocateDescriptorSets(run->device, &request, &run->set));
    for (uint32_t i = 0; i < count; i++) {
        const Resource *resource = &run->resources[bindings[i].binding];
        VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = run->set,
            .dstBinding = bindings[i].binding,
            .descriptorCount = 1,
            .descriptorType = resource->kind,
            .pImageInfo = &resource->view,
            .pBufferInfo = &resource->buffer,
            .pTexelBufferView = &resource->texels,
        };

        vkUpdateDescriptorSets(run->device, 1, &write, 0, NULL);
    }
}
