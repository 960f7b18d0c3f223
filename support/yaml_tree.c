#include "support/yaml_tree.h"

#include <errno.h>
#include <string.h>
#include <yaml.h>

#include "support/file.h"
#include "support/table.h"

enum {
    LARGEST_FILE_MIB = 16,
    DEEPEST_NESTING = 32
};

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *path;
    Bytes text;
    Buffer *error;
} Loader;

bool yaml_tree_fail(Buffer *error, const char *path, const YamlNode *node, const char *format, ...)
{
    va_list arguments;

    buffer_printf(error, "%s:%zu:%zu: ", path, node->line, node->column);
    va_start(arguments, format);
    buffer_vprintf(error, format, arguments);
    va_end(arguments);
    return false;
}

static YamlNode node_at(yaml_mark_t mark)
{
    return (YamlNode){.line = mark.line + 1, .column = mark.column + 1};
}

static bool fail_here(const Loader *loader, const char *cause)
{
    YamlNode place = node_at(loader->event.start_mark);

    return yaml_tree_fail(loader->error, loader->path, &place, "%s", cause);
}

/* For the mistakes that cannot be seen in an editor, or that libyaml's words do not name. */
static const char *hint(const Loader *loader)
{
    const yaml_char_t *at = loader->parser.buffer.pointer;

    if (at && *at == '\t')
        return " (YAML indents with spaces, not tabs)";
    if (at && *at == '`')
        return " (remove the ``` of a code block)";
    if (loader->parser.context && strstr(loader->parser.context, "alias"))
        return " (quote text that starts with '*')";
    if (bytes_contain(loader->text, "}.") && loader->parser.context &&
        strstr(loader->parser.context, "mapping"))
        return " (quote text that starts with '{')";
    return bytes_contain(loader->text, ":\xC2\xA0")
               ? " (a ':' in this file has a no-break space after it; type a plain one)"
               : "";
}

static bool advance(Loader *loader)
{
    const yaml_parser_t *parser = &loader->parser;

    yaml_event_delete(&loader->event);
    if (yaml_parser_parse(&loader->parser, &loader->event))
        return true;
    YamlNode place = node_at(parser->problem_mark);
    return yaml_tree_fail(loader->error, loader->path, &place, "%s%s",
                          parser->problem ? parser->problem : "not valid YAML", hint(loader));
}

static bool load_node(Loader *loader, unsigned depth, YamlNode **slot);

static bool load_key(Loader *loader, unsigned depth, Table *seen, YamlNode **slot)
{
    if (loader->event.type == YAML_MAPPING_START_EVENT ||
        loader->event.type == YAML_SEQUENCE_START_EVENT)
        return fail_here(loader, "a key must be text; quote a value that starts with '{'");
    if (!load_node(loader, depth, slot))
        return false;
    const YamlNode *key = *slot;
    const YamlNode *twin = table_put(seen, bytes_of_string(key->text), *slot);
    if (twin)
        return yaml_tree_fail(loader->error, loader->path, key, "'%s' was already set on line %zu",
                              key->text, twin->line);
    return advance(loader);
}

static bool load_items(Loader *loader, unsigned depth, YamlNode *node)
{
    Table seen = {};
    bool ok = depth < DEEPEST_NESTING || fail_here(loader, "nested too deeply");

    while (ok && (ok = advance(loader)) && loader->event.type != YAML_MAPPING_END_EVENT &&
           loader->event.type != YAML_SEQUENCE_END_EVENT) {
        YamlNode *key = NULL, *item = NULL;
        ok = (node->kind != YAML_TREE_MAPPING || load_key(loader, depth, &seen, &key)) &&
             load_node(loader, depth + 1, &item);
        if (!item) {
            yaml_tree_free(key);
            break;
        }
        item->key = key;
        node->items = memory_extend(node->items, node->count, sizeof *node->items);
        node->items[node->count++] = item;
    }
    table_free(&seen, NULL);
    return ok;
}

/* Builds the node that starts at the current event. *slot is the caller's, even on failure. */
static bool load_node(Loader *loader, unsigned depth, YamlNode **slot)
{
    const yaml_event_t *event = &loader->event;
    YamlNode *node = *slot = memory_zeroed(1, sizeof *node);

    *node = node_at(event->start_mark);
    if (event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT) {
        node->kind =
            event->type == YAML_MAPPING_START_EVENT ? YAML_TREE_MAPPING : YAML_TREE_SEQUENCE;
        return load_items(loader, depth, node);
    }
    if (event->type != YAML_SCALAR_EVENT) {
        fail_here(loader, "aliases are not supported; quote text that starts with '*'");
        return false;
    }
    Bytes text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    node->text = bytes_to_string(text);
    return strlen(node->text) == text.size || fail_here(loader, "text holds a NUL character");
}

static bool load_document(Loader *loader, YamlNode **root)
{
    do {
        if (!advance(loader))
            return false;
    } while (loader->event.type == YAML_STREAM_START_EVENT ||
             loader->event.type == YAML_DOCUMENT_START_EVENT);
    if (loader->event.type != YAML_STREAM_END_EVENT && !load_node(loader, 0, root))
        return false;
    while (loader->event.type != YAML_STREAM_END_EVENT) {
        if (!advance(loader))
            return false;
        if (loader->event.type == YAML_DOCUMENT_START_EVENT)
            return fail_here(loader, "a second document; the file must hold only one");
    }
    return true;
}

YamlNode *yaml_tree_parse(const char *path, Bytes text, Buffer *error)
{
    Loader loader = {.path = path, .text = text, .error = error};
    YamlNode *root = NULL;

    yaml_parser_initialize(&loader.parser);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)text.data, text.size);
    bool ok = load_document(&loader, &root);
    yaml_event_delete(&loader.event);
    yaml_parser_delete(&loader.parser);
    if (ok && root && (root->kind != YAML_TREE_SCALAR || root->text[0]))
        return root;
    yaml_tree_free(root);
    if (!ok)
        return NULL;
    root = memory_zeroed(1, sizeof *root);
    *root = (YamlNode){.kind = YAML_TREE_MAPPING, .line = 1, .column = 1};
    return root;
}

YamlNode *yaml_tree_load(const char *path, Buffer *error)
{
    Buffer text = {};
    YamlNode *root = NULL;
    int cause = file_read(path, (size_t)LARGEST_FILE_MIB << 20, &text);

    if (cause == EFBIG)
        buffer_printf(error, "%s: larger than the limit of %d MiB", path, LARGEST_FILE_MIB);
    else if (cause)
        buffer_printf(error, "%s: %s", path, strerror(cause));
    else
        root = yaml_tree_parse(path, buffer_bytes(&text), error);
    buffer_free(&text);
    return root;
}

void yaml_tree_free(YamlNode *node)
{
    if (!node)
        return;
    for (size_t i = 0; i < node->count; i++)
        yaml_tree_free(node->items[i]);
    yaml_tree_free(node->key);
    free(node->items);
    free(node->text);
    free(node);
}

bool yaml_tree_boolean(const YamlNode *node, bool *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};

    for (size_t i = 0; node->text && i < COUNT_OF(words); i++) {
        if (strcasecmp(node->text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return false;
}
