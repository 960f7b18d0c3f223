/* Runs one SPIR-V compute or pixel shader on a software Vulkan device, for tests/e2e/lavapipe.py.
 *
 *     run_shader ROUNDS COMPUTE.spv - RESOURCE...
 *     run_shader ROUNDS PIXEL.spv VERTEX.spv RESOURCE...
 *
 * A resource is KIND:FORMAT:VIEW:PATH, with the numbers of a VkDescriptorType (or one of the kinds
 * below), a VkFormat and a VkImageViewType (for a sampler, whether it compares). Its position is
 * its binding. The file has SLICE_BYTES for each round, and gets back what each round left there.
 * The process is short-lived, and releases nothing. */

#include "run.h"

static VkDevice open_device(void)
{
    VkApplicationInfo application = {INFO(APPLICATION), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {INFO(INSTANCE_CREATE), .pApplicationInfo = &application};
    VkPhysicalDeviceVulkan13Features newest = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &newest};
    VkDeviceQueueCreateInfo queue = {INFO(DEVICE_QUEUE_CREATE), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {INFO(DEVICE_CREATE), .pNext = &features,
                                      .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t count = 1;

    CHECK(vkCreateInstance(&instance_info, NULL, &instance));
    require(vkEnumeratePhysicalDevices(instance, &count, &physical) >= 0 && count,
            "finding a device");
    vkGetPhysicalDeviceFeatures2(physical, &features);
    CHECK(vkCreateDevice(physical, &device_info, NULL, &device));
    return device;
}

static void exchange_slices(const Run *run, long round, bool to_files)
{
    for (const Resource *resource = run->resources; resource < run->resources + run->count;
         resource++) {
        require(fseek(resource->file, round * SLICE_BYTES, SEEK_SET) == 0, "seeking");
        require(to_files ? fwrite(resource->mapped, SLICE_BYTES, 1, resource->file)
                         : fread(resource->mapped, SLICE_BYTES, 1, resource->file),
                "moving a round's data");
    }
}

int main(int count, char **arguments)
{
    static Run run;
    VkSubmitInfo submit = {INFO(SUBMIT), .commandBufferCount = 1, .pCommandBuffers = &run.commands};
    VkQueue queue;

    require(count > 4, "reading ROUNDS SHADER VERTEX RESOURCE...");
    run.device = open_device();
    vkGetDeviceQueue(run.device, 0, 0, &queue);
    for (int i = 4; i < count; i++)
        add_resource(&run, arguments[i]);
    bind_resources(&run);
    record(&run, arguments[2], arguments[3]);
    for (long round = 0; round < strtol(arguments[1], NULL, 10); round++) {
        exchange_slices(&run, round, false);
        CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
        CHECK(vkQueueWaitIdle(queue));
        exchange_slices(&run, round, true);
    }
    return EXIT_SUCCESS;
}
