/* The one JSON form in which SPIR-V, DXIL and DXBC are described; docs/reflection.md defines it.
 * Strings are copied. A NULL or empty string and ABSENT both become null. */
#pragma once

#include "passes/spirv/execution_model.h"
#include "protocol/result.h"

#define ABSENT INT64_C(-1)
#define UNBOUNDED INT64_C(0)

typedef struct {
    Result *result; /* calls that give false or NULL have failed it */
    cJSON *root;
    size_t spent; /* roughly the size of the text so far */
} Reflection;

typedef enum {
    CLASS_CONSTANT_BUFFER,
    CLASS_BUFFER,
    CLASS_STORAGE_BUFFER,
    CLASS_TEXTURE,
    CLASS_STORAGE_TEXTURE,
    CLASS_SAMPLER,
    CLASS_COMBINED_SAMPLER,
    CLASS_INPUT_ATTACHMENT,
    CLASS_ACCELERATION_STRUCTURE,
    CLASS_ATOMIC_COUNTER,
} ResourceClass;

typedef struct {
    const char *name;
    ResourceClass class;
    int64_t set, binding, count;
    char register_letter; /* Direct3D's b, t, u or s; 0 in SPIR-V */
    const char *dimension;
    bool arrayed, multisampled;
} Resource;

/* Spelt as in HLSL: a matrix is `rows` vectors of `columns` scalars. */
typedef struct {
    const char *scalar; /* or "struct" */
    uint32_t rows, columns;
    int64_t count; /* of all an array's dimensions together; ABSENT when it is no array */
} ValueType;

typedef struct {
    const char *name, *semantic, *builtin;
    ValueType type;
    int64_t location, component;
    bool is_output, is_per_patch;
} Varying;

typedef struct {
    const char *name;
    ValueType type;
    int64_t offset, size, array_stride, matrix_stride;
    bool row_major;
} Member;

/* `thread_group_size` is three numbers, or NULL. */
Reflection reflection_begin(const char *format, const ExecutionModel *stage,
                            const uint32_t *thread_group_size, Result *result);
/* Frees it, having set the "object" output if it is `complete`. Returns `complete`. */
bool reflection_end(Reflection *reflection, bool complete);

bool reflection_add_entry_point(Reflection *reflection, const char *name,
                                const ExecutionModel *stage, const uint32_t *thread_group_size);
bool reflection_add_varying(Reflection *reflection, const Varying *varying);
bool reflection_add_resource(Reflection *reflection, const Resource *resource);
bool reflection_add_specialization(Reflection *reflection, const char *name, uint32_t id,
                                   const ValueType *type);

/* Both return the list that the block's members go in. */
cJSON *reflection_add_constant_buffer(Reflection *reflection, const Resource *resource,
                                      int64_t size);
cJSON *reflection_add_push_constants(Reflection *reflection, const char *name, int64_t size);

/* Takes over `children`, a list of a struct's members or NULL, even when it fails. */
bool reflection_add_member(Reflection *reflection, cJSON *list, const Member *member,
                           cJSON *children);
/* Fails where structs are nested too deep to describe. */
bool reflection_may_nest(Reflection *reflection, unsigned depth);
