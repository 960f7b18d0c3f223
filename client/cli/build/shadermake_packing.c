/* ShaderMake's permutation blobs and headers, byte for byte. */
#include "client/cli/build/packing.h"

#include <ctype.h>
#include <string.h>

#include "client/cli/build/text.h"

enum {
    LONGEST_LINE = 128
};

static void append_array(Buffer *file, const char *symbol, const char *comment, Bytes data)
{
    size_t line_start = 0;

    buffer_append_string(file, "// {");
    for (; *comment; comment++)
        buffer_append(file, iscntrl((unsigned char)*comment) ? " " : comment, 1);
    buffer_printf(file, "}\nconst uint8_t %s[] = {", symbol);
    for (size_t i = 0; i < data.size; i++) {
        if (i == 0 || file->size - line_start > LONGEST_LINE) {
            buffer_append_string(file, "\n    ");
            line_start = file->size;
        }
        buffer_printf(file, "%u,", (unsigned char)data.data[i]);
    }
    buffer_append_string(file, "\n};\n");
}

static void pack_header(const Contents *contents, Buffer *file)
{
    Buffer key = {};

    text_join(&key, &contents->members[0].defines, " ");
    append_array(file, contents->symbol, buffer_string(&key), contents->members[0].code);
    buffer_free(&key);
}

static int compare_names(const void *left, const void *right)
{
    const char *first = *(char *const *)left, *second = *(char *const *)right;
    size_t first_size = strcspn(first, "="), second_size = strcspn(second, "=");
    int order = strncmp(first, second, first_size < second_size ? first_size : second_size);

    if (order || first_size == second_size)
        return order ? order : strcmp(first, second);
    return first_size < second_size ? -1 : 1;
}

/* ShaderMake's loader orders a key by names. Its writer orders whole NAME=VALUE strings, which
 * differs for A and A2, and such a permutation can then never be found. We follow the loader. */
static void pack_blob(const Contents *contents, Buffer *file)
{
    buffer_append_string(file, "NVSP");
    for (size_t i = 0; i < contents->count; i++) {
        const Member *member = &contents->members[i];
        StringList defines = {};
        Buffer key = {};

        string_list_add_all(&defines, &member->defines);
        qsort(defines.items, defines.count, sizeof *defines.items, compare_names);
        text_join(&key, &defines, " ");
        buffer_append_u32(file, (uint32_t)key.size);
        buffer_append_u32(file, (uint32_t)member->code.size);
        buffer_append_bytes(file, buffer_bytes(&key));
        buffer_append_bytes(file, member->code);
        buffer_free(&key);
        string_list_free(&defines);
    }
}

static void pack_blob_header(const Contents *contents, Buffer *file)
{
    Buffer blob = {};

    pack_blob(contents, &blob);
    append_array(file, contents->symbol, "", buffer_bytes(&blob));
    buffer_free(&blob);
}

const Packing packing_shadermake_header = {.pack = pack_header};
const Packing packing_shadermake_blob = {.bundles = true, .pack = pack_blob};
const Packing packing_shadermake_blob_header = {.bundles = true, .pack = pack_blob_header};
