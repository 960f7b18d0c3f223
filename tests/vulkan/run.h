/* What the parts of run_shader share. Any failure ends the process with a message. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define CHECK(call) require((call) == VK_SUCCESS, #call)
#define INFO(name) .sType = VK_STRUCTURE_TYPE_##name##_INFO

enum {
    KIND_COLOR_TARGET = 100,
    KIND_DEPTH_TARGET,

    SLICE_BYTES = 65536,
    SIDE = 16,
    LAYERS = 6,
    SAMPLED_LEVELS = 3,
    TEXEL_BYTES = 16, /* at most */
    GROUPS = 2,
    MOST_RESOURCES = 64,
};

typedef struct {
    int kind, format, view_type;
    FILE *file;
    void *mapped;
    VkDescriptorBufferInfo buffer;
    VkBufferView texels;
    VkImage image;
    VkImageSubresourceRange range;
    VkExtent3D extent;
    VkDescriptorImageInfo view;
} Resource;

typedef struct {
    VkDevice device;
    Resource resources[MOST_RESOURCES];
    uint32_t count;
    VkPipelineLayout layout;
    VkDescriptorSet set;
    VkCommandBuffer commands;
} Run;

static inline void require(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "run_shader: failed: %s\n", what);
    exit(EXIT_FAILURE);
}

/* resources.c */

void add_resource(Run *run, char *description);
void bind_resources(Run *run);

/* commands.c */

/* Records one round: uploads, the dispatch or the draw, and downloads. */
void record(Run *run, const char *path, const char *vertex_path);
