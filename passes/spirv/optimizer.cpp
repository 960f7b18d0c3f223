#include <cstring>
#include <spirv-tools/optimizer.hpp>

extern "C" {
#include "passes/spirv/optimizer.h"
}

OptimizerOutcome optimizer_run(const OptimizerSettings *settings, Bytes module, Buffer *optimized,
                               Buffer *messages)
{
    spvtools::Optimizer optimizer(settings->environment);
    optimizer.SetMessageConsumer(
        [messages](spv_message_level_t, const char *, const spv_position_t &, const char *text) {
            buffer_printf(messages, "%s\n", text);
        });
    for (size_t i = 0; i < settings->flags->count; i++)
        if (!optimizer.RegisterPassFromFlag(settings->flags->items[i]))
            return OPTIMIZER_BAD_FLAG;

    std::vector<uint32_t> words(module.size / sizeof(uint32_t));
    if (!words.empty())
        std::memcpy(words.data(), module.data, words.size() * sizeof(uint32_t));
    if (!optimizer.Run(words.data(), words.size(), &words, settings->options))
        return OPTIMIZER_FAILED;
    buffer_append(optimized, words.data(), words.size() * sizeof(uint32_t));
    return OPTIMIZER_DONE;
}
