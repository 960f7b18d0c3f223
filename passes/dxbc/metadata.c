#include "passes/dxbc/metadata.h"

#include <string.h>

#include "passes/dxbc/compare.h"
#include "support/table.h"

enum {
    ENTRY_SIGNATURES = 2,

    /* The fields of a signature element. */
    ELEMENT_NAME = 1,
    ELEMENT_INDICES = 4,
    ELEMENT_ROW = 8,
    ELEMENT_PROPERTIES = 10,

    PROPERTY_STREAM = 0,
};

/* The lines such as `!7 = !{i32 0, !8}`, by name. */
typedef struct {
    Table lines;
    Bytes module;
} Nodes;

static Bytes before(Bytes text, char mark)
{
    const char *found = memchr(text.data, mark, text.size);

    return (Bytes){text.data, found ? (size_t)(found - text.data) : text.size};
}

static Bytes after(Bytes text, char mark)
{
    return bytes_skip(text, before(text, mark).size + 1);
}

/* What stands between the braces of a node; empty for `null`. */
static Bytes node_fields(const Nodes *nodes, Bytes name)
{
    const char *line = table_get(&nodes->lines, name);

    if (!line)
        return bytes_of_string("");
    return before(after(bytes_skip(nodes->module, (size_t)(line - nodes->module.data)), '{'), '}');
}

/* Empty past the last. No field that is read here holds a comma. */
static Bytes field_at(Bytes fields, size_t index)
{
    while (index--)
        fields = bytes_skip(after(fields, ','), 1);
    return before(fields, ',');
}

/* Of a field such as `i32 -1`. */
static long field_number(Bytes field)
{
    Bytes digits = after(field, ' ');

    return digits.size ? strtol(digits.data, NULL, 10) : 0;
}

static uint32_t element_stream(const Nodes *nodes, Bytes element)
{
    Bytes properties = node_fields(nodes, field_at(element, ELEMENT_PROPERTIES));

    for (size_t i = 0; field_at(properties, i).size; i += 2)
        if (field_number(field_at(properties, i)) == PROPERTY_STREAM)
            return (uint32_t)field_number(field_at(properties, i + 1));
    return 0;
}

static void write_element(const Nodes *nodes, Bytes element, const Signature *signature,
                          Buffer *text)
{
    Bytes name = before(after(field_at(element, ELEMENT_NAME), '"'), '"');
    Bytes indices = node_fields(nodes, field_at(element, ELEMENT_INDICES));
    Bytes row = field_at(element, ELEMENT_ROW), properties = field_at(element, ELEMENT_PROPERTIES);
    const SignatureElement *source =
        signature_find(signature, name, (uint32_t)field_number(field_at(indices, 0)),
                       element_stream(nodes, element));

    if (!source || field_number(row) < 0)
        buffer_printf(text, "!{%.*s}", (int)element.size, element.data);
    else
        buffer_printf(text, "!{%.*si32 %d, i8 %d, %.*s}", (int)(row.data - element.data),
                      element.data, (int)source->row, __builtin_ctz(source->mask),
                      (int)properties.size, properties.data);
}

/* The elements are spelt out in place, since an input and an output may share one node. */
static void write_signatures(const Nodes *nodes, Bytes signatures, const Interface *source,
                             Buffer *text)
{
    for (SignatureKind kind = 0; kind < SIGNATURE_KIND_COUNT; kind++) {
        Bytes elements = node_fields(nodes, field_at(signatures, kind));

        buffer_printf(text, "%s%s", kind ? ", " : "", elements.size ? "!{" : "null");
        for (size_t i = 0; field_at(elements, i).size; i++) {
            buffer_append_string(text, i ? ", " : "");
            write_element(nodes, node_fields(nodes, field_at(elements, i)),
                          &source->signatures[kind], text);
        }
        buffer_append_string(text, elements.size ? "}" : "");
    }
}

/* The assembler moves it to a part of its own. Nodes are numbered below the count of lines. */
static void write_root_signature(Bytes root_signature, size_t number, Buffer *text)
{
    buffer_printf(text, "!dx.rootSignature = !{!%zu}\n!%zu = !{[%zu x i8] c\"", number, number,
                  root_signature.size);
    for (size_t i = 0; i < root_signature.size; i++)
        buffer_printf(text, "\\%02X", (unsigned char)root_signature.data[i]);
    buffer_append_string(text, "\"}\n");
}

bool metadata_restore(Bytes module, const Interface *source, Buffer *edited)
{
    Nodes nodes = {.module = module};

    for (Bytes rest = module, line; bytes_take_line(&rest, &line);)
        if (bytes_start_with(line, "!"))
            table_put(&nodes.lines, before(line, ' '), (void *)line.data);

    Bytes entry = node_fields(&nodes, node_fields(&nodes, bytes_of_string("!dx.entryPoints")));
    Bytes signatures = node_fields(&nodes, field_at(entry, ENTRY_SIGNATURES));
    size_t cut = signatures.size ? (size_t)(signatures.data - module.data) : 0;

    buffer_append(edited, module.data, cut);
    if (signatures.size)
        write_signatures(&nodes, signatures, source, edited);
    buffer_append_bytes(edited, bytes_skip(module, cut + signatures.size));
    if (source->root_signature.size)
        write_root_signature(source->root_signature, nodes.lines.count, edited);
    table_free(&nodes.lines, NULL);
    return entry.size != 0;
}
