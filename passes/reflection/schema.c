#include "passes/reflection/schema.h"

#include <inttypes.h>
#include <string.h>

#include "support/utf8.h"

/* Types that share parts can describe far more than the binary holds. */
enum {
    LIMIT_TEXT_MIB = 32,
    LIMIT_NESTING = 64,
    BYTES_PER_ITEM = 200,
};

static const char *const lists[] = {
    "entry_points",
    "inputs",
    "outputs",
    "resources",
    "constant_buffers",
    "push_constants",
    "specialization_constants",
};

static const char *const class_names[] = {
    [CLASS_CONSTANT_BUFFER] = "constant_buffer",
    [CLASS_BUFFER] = "buffer",
    [CLASS_STORAGE_BUFFER] = "storage_buffer",
    [CLASS_TEXTURE] = "texture",
    [CLASS_STORAGE_TEXTURE] = "storage_texture",
    [CLASS_SAMPLER] = "sampler",
    [CLASS_COMBINED_SAMPLER] = "combined_sampler",
    [CLASS_INPUT_ATTACHMENT] = "input_attachment",
    [CLASS_ACCELERATION_STRUCTURE] = "acceleration_structure",
    [CLASS_ATOMIC_COUNTER] = "atomic_counter",
};

static void put_text(Reflection *reflection, cJSON *object, const char *key, const char *text)
{
    Buffer valid = {};

    if (text)
        utf8_append_valid(&valid, bytes_of_string(text));
    reflection->spent += valid.size;
    cJSON_AddItemToObjectCS(object, key,
                            valid.size ? cJSON_CreateString(valid.data) : cJSON_CreateNull());
    buffer_free(&valid);
}

static void put_number(cJSON *object, const char *key, int64_t number)
{
    cJSON_AddItemToObjectCS(
        object, key, number == ABSENT ? cJSON_CreateNull() : cJSON_CreateNumber((double)number));
}

static void put_type(Reflection *reflection, cJSON *object, const ValueType *type)
{
    Buffer name = {};

    buffer_append_string(&name, type->scalar ? type->scalar : "unknown");
    if (type->rows > 1)
        buffer_printf(&name, "%ux%u", type->rows, type->columns);
    else if (type->columns > 1)
        buffer_printf(&name, "%u", type->columns);
    put_text(reflection, object, "type", name.data);
    put_number(object, "count", type->count);
    buffer_free(&name);
}

static void put_stage(Reflection *reflection, cJSON *object, const ExecutionModel *stage,
                      const uint32_t *thread_group_size)
{
    cJSON *size = thread_group_size ? cJSON_CreateArray() : cJSON_CreateNull();

    for (size_t axis = 0; thread_group_size && axis < 3; axis++)
        cJSON_AddItemToArray(size, cJSON_CreateNumber(thread_group_size[axis]));
    put_text(reflection, object, "stage", stage ? stage->name : NULL);
    cJSON_AddItemToObjectCS(object, "thread_group_size", size);
}

static cJSON *list_named(const Reflection *reflection, const char *name)
{
    return cJSON_GetObjectItemCaseSensitive(reflection->root, name);
}

static cJSON *add_item(Reflection *reflection, cJSON *list, const char *name)
{
    reflection->spent += BYTES_PER_ITEM;
    if (reflection->spent > (size_t)LIMIT_TEXT_MIB << 20) {
        result_fail(reflection->result, STATUS_LIMIT, "the reflection would be over %d MiB",
                    LIMIT_TEXT_MIB);
        return NULL;
    }

    cJSON *item = cJSON_CreateObject();
    cJSON_AddItemToArray(list, item);
    put_text(reflection, item, "name", name);
    return item;
}

Reflection reflection_begin(const char *format, const ExecutionModel *stage,
                            const uint32_t *thread_group_size, Result *result)
{
    Reflection reflection = {.result = result, .root = cJSON_CreateObject()};

    put_text(&reflection, reflection.root, "format", format);
    put_stage(&reflection, reflection.root, stage, thread_group_size);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        cJSON_AddArrayToObject(reflection.root, lists[i]);
    return reflection;
}

bool reflection_end(Reflection *reflection, bool complete)
{
    if (complete) {
        char *text = cJSON_Print(reflection->root);

        if (!text)
            abort();
        Output *output =
            result_set_output(reflection->result, OUTPUT_OBJECT, bytes_of_string(text));
        buffer_append_string(&output->data, "\n");
        cJSON_free(text);
    }
    cJSON_Delete(reflection->root);
    return complete;
}

bool reflection_add_entry_point(Reflection *reflection, const char *name,
                                const ExecutionModel *stage, const uint32_t *thread_group_size)
{
    cJSON *item = add_item(reflection, list_named(reflection, "entry_points"), name);

    if (item)
        put_stage(reflection, item, stage, thread_group_size);
    return item;
}

bool reflection_add_varying(Reflection *reflection, const Varying *varying)
{
    cJSON *list = list_named(reflection, varying->is_output ? "outputs" : "inputs");
    cJSON *item = add_item(reflection, list, varying->name);

    if (!item)
        return false;
    put_type(reflection, item, &varying->type);
    put_number(item, "location", varying->location);
    put_number(item, "component", varying->component);
    put_text(reflection, item, "semantic", varying->semantic);
    put_text(reflection, item, "builtin", varying->builtin);
    cJSON_AddBoolToObject(item, "patch", varying->is_per_patch);
    return true;
}

static cJSON *add_bound_item(Reflection *reflection, const char *list, const Resource *resource)
{
    cJSON *item = add_item(reflection, list_named(reflection, list), resource->name);

    if (!item)
        return NULL;

    char *slot = resource->register_letter && resource->binding != ABSENT
                     ? string_format("%c%" PRId64, resource->register_letter, resource->binding)
                     : NULL;
    put_number(item, "set", resource->set);
    put_number(item, "binding", resource->binding);
    put_text(reflection, item, "register", slot);
    free(slot);
    return item;
}

bool reflection_add_resource(Reflection *reflection, const Resource *resource)
{
    cJSON *item = add_bound_item(reflection, "resources", resource);

    if (!item)
        return false;

    char *dimension = resource->dimension ? string_format("%s%s%s", resource->dimension,
                                                          resource->multisampled ? "_ms" : "",
                                                          resource->arrayed ? "_array" : "")
                                          : NULL;
    put_text(reflection, item, "class", class_names[resource->class]);
    put_number(item, "count", resource->count);
    put_text(reflection, item, "dimension", dimension);
    free(dimension);
    return true;
}

bool reflection_add_specialization(Reflection *reflection, const char *name, uint32_t id,
                                   const ValueType *type)
{
    cJSON *item = add_item(reflection, list_named(reflection, "specialization_constants"), name);

    if (!item)
        return false;
    put_number(item, "id", id);
    put_text(reflection, item, "type", type->scalar);
    return true;
}

static cJSON *open_block(cJSON *item, int64_t size)
{
    if (!item)
        return NULL;
    put_number(item, "size", size);
    return cJSON_AddArrayToObject(item, "members");
}

cJSON *reflection_add_constant_buffer(Reflection *reflection, const Resource *resource,
                                      int64_t size)
{
    return open_block(add_bound_item(reflection, "constant_buffers", resource), size);
}

cJSON *reflection_add_push_constants(Reflection *reflection, const char *name, int64_t size)
{
    return open_block(add_item(reflection, list_named(reflection, "push_constants"), name), size);
}

bool reflection_add_member(Reflection *reflection, cJSON *list, const Member *member,
                           cJSON *children)
{
    cJSON *item = add_item(reflection, list, member->name);

    if (!item) {
        cJSON_Delete(children);
        return false;
    }
    put_type(reflection, item, &member->type);
    put_number(item, "offset", member->offset);
    put_number(item, "size", member->size);
    put_number(item, "array_stride", member->array_stride);
    put_number(item, "matrix_stride", member->matrix_stride);
    cJSON_AddItemToObjectCS(item, "row_major",
                            member->matrix_stride == ABSENT ? cJSON_CreateNull()
                                                            : cJSON_CreateBool(member->row_major));
    cJSON_AddItemToObjectCS(item, "members", children ? children : cJSON_CreateArray());
    return true;
}

bool reflection_may_nest(Reflection *reflection, unsigned depth)
{
    return depth < LIMIT_NESTING ||
           result_fail(reflection->result, STATUS_LIMIT,
                       "the reflection would nest structs more than %d deep", LIMIT_NESTING);
}
