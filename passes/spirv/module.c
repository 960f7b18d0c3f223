#include "passes/spirv/module.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

#include "protocol/format.h"

#define DAMAGED "the SPIR-V module is truncated or corrupt: "

enum {
    ID_BOUND_AT = 3,
    LARGEST_ID_BOUND = 0x3FFFFF, /* the specification's limit */
};

typedef enum {
    ID_USED = 1,
    ID_DEFINED = 2,
} IdState;

/* What is known of each id below the module's bound. */
typedef struct {
    unsigned char *states;
    uint32_t bound;
    Result *result;
} IdTable;

static bool id_mark(IdTable *ids, uint32_t id, IdState state)
{
    if (id >= ids->bound)
        return result_fail(ids->result, STATUS_COMPILE_ERROR,
                           DAMAGED "id %u is not below its bound of %u", id, ids->bound);
    ids->states[id] |= state;
    return true;
}

static bool id_table_is_closed(const IdTable *ids)
{
    for (uint32_t id = 0; id < ids->bound; id++)
        if (ids->states[id] == ID_USED)
            return result_fail(ids->result, STATUS_COMPILE_ERROR,
                               DAMAGED "function %u is used but never defined", id);
    return true;
}

/* A cut between two instructions shows as a missing section or a function that is not there. */
static bool check_instructions(SpirvModule *module, IdTable *functions, Result *result)
{
    bool in_function = false, has_memory_model = false, has_purpose = false, sound = true;

    for (size_t at = SPIRV_HEADER_WORDS, length; sound && at < module->count; at += length) {
        const uint32_t *words = &module->words[at];
        SpvOp opcode = words[0] & SpvOpCodeMask;

        length = words[0] >> SpvWordCountShift;
        if (length == 0 || length > module->count - at)
            return result_fail(result, STATUS_COMPILE_ERROR,
                               DAMAGED "the instruction at byte %zu claims %zu words, of %zu left",
                               at * sizeof(*words), length, module->count - at);
        if (opcode == SpvOpMemoryModel) {
            has_memory_model = true;
        } else if (opcode == SpvOpCapability && length > 1) {
            has_purpose |= words[1] == SpvCapabilityLinkage;
        } else if (opcode == SpvOpSource && length > 1) {
            module->from_essl = words[1] == SpvSourceLanguageESSL;
        } else if (opcode == SpvOpEntryPoint && length > 2) {
            has_purpose = true;
            sound = id_mark(functions, words[2], ID_USED);
        } else if (opcode == SpvOpFunctionCall && length > 3) {
            sound = id_mark(functions, words[3], ID_USED);
        } else if (opcode == SpvOpFunction && length > 2) {
            in_function = true;
            sound = id_mark(functions, words[2], ID_DEFINED);
        } else if (opcode == SpvOpFunctionEnd) {
            in_function = false;
        }
    }
    if (!sound)
        return false;
    if (in_function)
        return result_fail(result, STATUS_COMPILE_ERROR, DAMAGED "it ends inside a function");
    if (!has_memory_model || !has_purpose)
        return result_fail(result, STATUS_COMPILE_ERROR, DAMAGED "it has no %s",
                           has_memory_model ? "entry point" : "memory model");
    return id_table_is_closed(functions);
}

bool spirv_module_read(Bytes input, SpirvModule *module, Result *result)
{
    if (format_from_magic(input) != FORMAT_SPIRV)
        return result_fail(result, STATUS_COMPILE_ERROR,
                           "not a SPIR-V module: it does not start with the magic number");
    if (input.size % sizeof(uint32_t) != 0 || input.size < SPIRV_HEADER_WORDS * sizeof(uint32_t))
        return result_fail(result, STATUS_COMPILE_ERROR,
                           DAMAGED "%zu bytes are not a header and whole words", input.size);

    module->count = input.size / sizeof(uint32_t);
    module->words = memory_resize(NULL, module->count, sizeof(uint32_t));
    memcpy(module->words, input.data, input.size);
    if (module->words[0] != SpvMagicNumber)
        for (size_t i = 0; i < module->count; i++)
            module->words[i] = __builtin_bswap32(module->words[i]);

    uint32_t bound = module->words[ID_BOUND_AT];
    if (bound == 0 || bound > LARGEST_ID_BOUND)
        return result_fail(result, STATUS_COMPILE_ERROR, DAMAGED "its id bound is %u", bound);

    IdTable functions = {memory_zeroed(bound, 1), bound, result};
    bool sound = check_instructions(module, &functions, result);
    free(functions.states);
    return sound;
}

Bytes spirv_module_bytes(const SpirvModule *module)
{
    return (Bytes){(const char *)module->words, module->count * sizeof(uint32_t)};
}

void spirv_module_free(SpirvModule *module)
{
    free(module->words);
    *module = (SpirvModule){};
}
