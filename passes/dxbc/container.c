#include "passes/dxbc/container.h"

#include <string.h>

#include "passes/dxbc/checksum.h"

enum {
    CHECKSUM_WORD = 1,
    VERSION_WORD = 5,
    SIZE_WORD,
    PART_COUNT_WORD,
    PART_OFFSETS_WORD,

    PART_HEADER_BYTES = 8,
    MOST_PARTS = 256,
    /* Each component of each row of each stream, and the values that have no row. */
    MOST_ELEMENTS = 4 * SIGNATURE_ROWS * SIGNATURE_STREAMS + 8,
    LONGEST_NAME = 1024,
};

typedef struct {
    const char *part;
    SignatureKind kind;
    bool has_stream, has_precision;
} SignatureLayout;

static const SignatureLayout layouts[] = {
    {"ISG1", SIGNATURE_INPUT, true, true},
    {"ISGN", SIGNATURE_INPUT, false, false},
    {"OSG1", SIGNATURE_OUTPUT, true, true},
    {"OSG5", SIGNATURE_OUTPUT, true, false},
    {"OSGN", SIGNATURE_OUTPUT, false, false},
    {"PSG1", SIGNATURE_PATCH_CONSTANT, true, true},
    {"PCSG", SIGNATURE_PATCH_CONSTANT, false, false},
};

uint32_t word_at(Bytes words, size_t index)
{
    uint32_t word;

    return bytes_read_u32(words, 4 * index, &word) ? word : 0;
}

bool container_corrupt(Result *result, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *cause = string_vformat(format, arguments);
    va_end(arguments);
    result_fail(result, STATUS_COMPILE_ERROR, "corrupt container: %s", cause);
    free(cause);
    return false;
}

/* The part with its header; empty when it does not lie wholly inside. */
static Bytes part_at(const Container *container, size_t index)
{
    uint32_t offset = word_at(container->bytes, PART_OFFSETS_WORD + index);
    Bytes part = bytes_skip(container->bytes, offset);
    size_t size = (size_t)word_at(part, 1) + PART_HEADER_BYTES;

    return (Bytes){part.data, size <= part.size ? size : 0};
}

static bool check_sum(Container *container)
{
    uint32_t sum[CHECKSUM_WORDS];
    bool equal = true;

    checksum_compute(bytes_skip(container->bytes, 4 * VERSION_WORD), sum);
    for (size_t i = 0; i < CHECKSUM_WORDS; i++) {
        equal &= word_at(container->bytes, CHECKSUM_WORD + i) == sum[i];
        container->has_checksum |= word_at(container->bytes, CHECKSUM_WORD + i) != 0;
    }
    return equal || !container->has_checksum;
}

bool container_open(Container *container, Bytes bytes, Result *result)
{
    uint32_t size = word_at(bytes, SIZE_WORD), count = word_at(bytes, PART_COUNT_WORD);

    if (!bytes_start_with(bytes, "DXBC"))
        return result_fail(result, STATUS_COMPILE_ERROR,
                           "not a shader container: it does not start with \"DXBC\"");
    if (bytes.size < 4 * PART_OFFSETS_WORD)
        return result_fail(result, STATUS_COMPILE_ERROR,
                           "truncated container: its %zu bytes do not hold a header", bytes.size);
    if (size > bytes.size)
        return result_fail(result, STATUS_COMPILE_ERROR,
                           "truncated container: %zu bytes of %u are there", bytes.size, size);
    if (count > MOST_PARTS || 4 * (PART_OFFSETS_WORD + count) > size)
        return container_corrupt(result, "it claims %u parts in %u bytes", count, size);

    *container = (Container){.bytes = {bytes.data, size}, .part_count = count};
    for (uint32_t i = 0; i < count; i++)
        if (!part_at(container, i).size)
            return container_corrupt(result, "part %u reaches past the end", i);
    return check_sum(container) ||
           container_corrupt(result, "the checksum does not match the contents");
}

bool container_part(const Container *container, const char *name, Bytes *contents)
{
    for (uint32_t i = 0; i < container->part_count; i++) {
        Bytes part = part_at(container, i);

        if (bytes_start_with(part, name)) {
            *contents = bytes_skip(part, PART_HEADER_BYTES);
            return true;
        }
    }
    return false;
}

/* Returns what is wrong, or NULL. */
static const char *read_element(Bytes part, Bytes record, const SignatureLayout *layout,
                                SignatureElement *element)
{
    Bytes fields = bytes_skip(record, layout->has_stream ? 4 : 0);
    Bytes name = bytes_skip(part, word_at(fields, 0));

    *element = (SignatureElement){
        .name = name.data,
        .index = word_at(fields, 1),
        .system_value = word_at(fields, 2),
        .type = word_at(fields, 3),
        .row = word_at(fields, 4),
        .mask = word_at(fields, 5) & 0xf,
        .usage_mask = word_at(fields, 5) >> 8 & 0xf,
        .stream = layout->has_stream ? word_at(record, 0) : 0,
        .precision = layout->has_precision ? word_at(fields, 6) : PRECISION_FULL,
    };
    if (!name.size || !memchr(name.data, 0, name.size < LONGEST_NAME ? name.size : LONGEST_NAME))
        return "name";
    if (element->row >= SIGNATURE_ROWS && element->row != SIGNATURE_NO_ROW)
        return "register";
    if (element->stream >= SIGNATURE_STREAMS)
        return "stream";
    return element->mask ? NULL : "mask";
}

static bool read_signature(Bytes part, const SignatureLayout *layout, Signature *signature,
                           Result *result)
{
    size_t record_size = 4 * (6 + layout->has_stream + layout->has_precision);
    uint32_t count = word_at(part, 0);
    Bytes records = bytes_skip(part, word_at(part, 1));

    if (count > MOST_ELEMENTS || count > records.size / record_size)
        return container_corrupt(result, "part %s cannot hold %u elements", layout->part, count);
    *signature = (Signature){memory_zeroed(count, sizeof(SignatureElement)), count};
    for (size_t i = 0; i < count; i++) {
        const char *fault = read_element(part, bytes_skip(records, i * record_size), layout,
                                         &signature->elements[i]);

        if (fault)
            return container_corrupt(result, "element %zu of part %s has no valid %s", i,
                                     layout->part, fault);
    }
    return true;
}

bool container_signature(const Container *container, SignatureKind kind, Signature *signature,
                         Result *result)
{
    Bytes part;

    *signature = (Signature){};
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (layouts[i].kind == kind && container_part(container, layouts[i].part, &part))
            return read_signature(part, &layouts[i], signature, result);
    return true;
}

void signature_free(Signature *signature)
{
    free(signature->elements);
    *signature = (Signature){};
}

const char *signature_kind_name(SignatureKind kind)
{
    static const char *const names[] = {"input", "output", "patch constant"};

    return names[kind];
}
