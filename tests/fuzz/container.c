/* Containers, and DXBC instructions through to the HLSL writer and reflection. The head is a whole
 * container or a SPIR-V module. Without one, the input's files are packed as parts, so that a
 * change of size does not spoil every offset. A file named "text" is DXIL's disassembly. */

#include <string.h>

#include "passes/dxbc/compare.h"
#include "passes/dxbc/hlsl/hlsl.h"
#include "passes/dxbc/metadata.h"
#include "passes/pass.h"
#include "passes/spirv/module.h"
#include "tests/fuzz/fuzz.h"

extern const Pass pass_dxbc_reflect;

static void append_part(Buffer *parts, const Section *part)
{
    Bytes contents = part->contents;

    buffer_printf(parts, "%-4.4s", part->name);
    buffer_append_u32(parts, (uint32_t)contents.size);
    if (strcmp(part->name, "SHEX") == 0 && contents.size >= 8) {
        buffer_append(parts, contents.data, 4);
        buffer_append_u32(parts, (uint32_t)contents.size / 4);
        contents = bytes_skip(contents, 8);
    }
    buffer_append_bytes(parts, contents);
}

static void pack(const Section *parts, size_t count, Buffer *container)
{
    static const char unsigned_start[20] = "DXBC";
    size_t start = sizeof unsigned_start + 4 * (3 + count);
    Buffer offsets = {}, body = {};

    for (size_t i = 0; i < count; i++) {
        buffer_append_u32(&offsets, (uint32_t)(start + body.size));
        append_part(&body, &parts[i]);
    }
    buffer_append(container, unsigned_start, sizeof unsigned_start);
    buffer_append_u32(container, 1);
    buffer_append_u32(container, (uint32_t)(start + body.size));
    buffer_append_u32(container, (uint32_t)count);
    buffer_append_bytes(container, buffer_bytes(&offsets));
    buffer_append_bytes(container, buffer_bytes(&body));
    buffer_free(&offsets);
    buffer_free(&body);
}

/* Frees the result. */
static bool check_verdict(bool succeeded, Result *result)
{
    REQUIRE(succeeded == (result->status == STATUS_OK));
    REQUIRE(succeeded || result->message);
    result_free(result);
    return succeeded;
}

static void reflect(Bytes container)
{
    Result result = {};
    bool succeeded = pass_dxbc_reflect.run(&(PassContext){}, container, &result);

    if (succeeded) {
        cJSON *json = cJSON_Parse(buffer_string(&result_output(&result, OUTPUT_OBJECT)->data));
        REQUIRE(json);
        cJSON_Delete(json);
    }
    check_verdict(succeeded, &result);
}

static void translate(const DxbcShader *shader, const Section *disassembly)
{
    size_t count = shader->interface.binding_count;
    bool *keep = memory_zeroed(count, sizeof *keep);
    Result result = {};
    Buffer text = {};

    for (size_t i = 0; i < count; i++)
        keep[i] = shader->interface.bindings[i].first % 2;
    if (check_verdict(hlsl_write(shader, keep, &text, &result), &result))
        REQUIRE(strlen(buffer_string(&text)) == text.size);
    buffer_free(&text);
    free(keep);
    if (disassembly)
        metadata_restore(disassembly->contents, &shader->interface, &text);
    buffer_free(&text);
}

static void read_container(Bytes bytes, const Section *disassembly)
{
    DxbcShader shader = {};
    Interface dxil = {};
    SpirvModule module = {};
    Container container;
    Result result = {};
    bool is_dxil = check_verdict(container_open(&container, bytes, &result) &&
                                     interface_of_dxil(&dxil, &container, &result),
                                 &result);

    if (check_verdict(dxbc_shader_read(&shader, bytes, &result), &result)) {
        translate(&shader, disassembly);
        reflect(bytes);
        free(interface_difference(&shader.interface, is_dxil ? &dxil : &shader.interface));
    }
    check_verdict(spirv_module_read(bytes, &module, &result), &result);
    spirv_module_free(&module);
    interface_free(&dxil);
    dxbc_shader_free(&shader);
}

void fuzz_one(Bytes input)
{
    Sections files = sections_split(input);
    Buffer packed = {};

    if (files.items[0].contents.size)
        buffer_append_bytes(&packed, files.items[0].contents);
    else
        pack(files.items + 1, files.count - 1, &packed);

    char *bytes = exact_copy(buffer_bytes(&packed));
    read_container((Bytes){bytes, packed.size}, sections_find(&files, "text"));
    free(bytes);
    buffer_free(&packed);
    sections_free(&files);
}
