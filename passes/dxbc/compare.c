#include "passes/dxbc/compare.h"

#include <string.h>
#include <strings.h>

enum {
    NAME_SAMPLE_INDEX = 10,
    NAME_FIRST_PIXEL_OUTPUT = 64,
    /* What DXIL calls the 16-bit types that minimum precision stands for. */
    COMPONENT_UINT16 = 4,
    COMPONENT_FLOAT16 = 6,
};

const SignatureElement *signature_find(const Signature *signature, Bytes name, uint32_t index,
                                       uint32_t stream)
{
    for (size_t i = 0; i < signature->count; i++) {
        const SignatureElement *element = &signature->elements[i];

        if (element->index == index && element->stream == stream &&
            strlen(element->name) == name.size &&
            strncasecmp(element->name, name.data, name.size) == 0)
            return element;
    }
    return NULL;
}

static uint32_t plain_type(const SignatureElement *element)
{
    bool is_narrow = element->type >= COMPONENT_UINT16 && element->type <= COMPONENT_FLOAT16;

    return is_narrow && element->precision ? element->type - COMPONENT_UINT16 + COMPONENT_UINT
                                           : element->type;
}

/* DXIL has no 10-bit floats, and 16 bits satisfy that minimum. */
static uint32_t plain_precision(const SignatureElement *element)
{
    return element->precision == PRECISION_FLOAT10 ? PRECISION_FLOAT16 : element->precision;
}

static char *element_difference(SignatureKind kind, const SignatureElement *source,
                                const SignatureElement *converted)
{
    /* DXIL reads the sample index with an instruction, and gives it no place. */
    bool has_place = source->system_value != NAME_SAMPLE_INDEX;
    const struct {
        const char *name;
        uint32_t source, converted;
        bool counts;
    } fields[] = {
        {"register", source->row, converted->row, has_place},
        {"mask", source->mask, converted->mask, has_place},
        {"type", plain_type(source), plain_type(converted), true},
        {"precision", plain_precision(source), plain_precision(converted), true},
        {"system value", source->system_value, converted->system_value,
         source->system_value || converted->system_value < NAME_FIRST_PIXEL_OUTPUT},
        {"interpolation", source->interpolation, converted->interpolation,
         has_place && source->interpolation},
    };

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].counts && fields[i].source != fields[i].converted)
            return string_format("the %s of %s %s%u would be %d, not %d", fields[i].name,
                                 signature_kind_name(kind), source->name, source->index,
                                 (int)fields[i].converted, (int)fields[i].source);
    return NULL;
}

static char *signature_difference(SignatureKind kind, const Signature *source,
                                  const Signature *converted)
{
    for (size_t i = 0; i < source->count; i++) {
        const SignatureElement *element = &source->elements[i];
        const SignatureElement *match = signature_find(converted, bytes_of_string(element->name),
                                                       element->index, element->stream);
        char *difference = match ? element_difference(kind, element, match)
                                 : string_format("%s %s%u would be lost", signature_kind_name(kind),
                                                 element->name, element->index);

        if (difference)
            return difference;
    }
    if (source->count == converted->count)
        return NULL;
    return string_format("the %s signature would have %zu elements, not %zu",
                         signature_kind_name(kind), converted->count, source->count);
}

bool interface_has_binding(const Interface *interface, const Binding *binding)
{
    for (size_t i = 0; i < interface->binding_count; i++) {
        const Binding *other = &interface->bindings[i];

        if (other->class == binding->class && other->shape == binding->shape &&
            other->space == binding->space && other->first == binding->first &&
            other->last == binding->last)
            return true;
    }
    return false;
}

static char *bindings_difference(const Interface *source, const Interface *converted)
{
    for (size_t i = 0; i < source->binding_count; i++) {
        const Binding *binding = &source->bindings[i];

        if (!interface_has_binding(converted, binding))
            return string_format("the binding at %c%u, space %u would be lost or changed",
                                 binding_letter(binding), binding->first, binding->space);
    }
    if (source->binding_count == converted->binding_count)
        return NULL;
    return string_format("there would be %zu bindings, not %zu", converted->binding_count,
                         source->binding_count);
}

char *interface_difference(const Interface *source, const Interface *converted)
{
    char *difference = NULL;

    if (source->stage != converted->stage)
        return string_format("it would be a %s shader", program_stage_name(converted->stage));
    for (State state = 0; state < STATE_PARTITIONING; state++)
        if (source->state[state] != converted->state[state])
            return string_format("the %s would be %u, not %u", interface_state_name(state),
                                 converted->state[state], source->state[state]);
    for (SignatureKind kind = 0; kind < SIGNATURE_KIND_COUNT && !difference; kind++)
        difference =
            signature_difference(kind, &source->signatures[kind], &converted->signatures[kind]);
    if (!difference && !bytes_equal(source->root_signature, converted->root_signature))
        return string_copy("the root signature would change");
    return difference ? difference : bindings_difference(source, converted);
}
