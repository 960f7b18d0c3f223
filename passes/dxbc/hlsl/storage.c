/* Writes the instructions for raw, structured and shared memory, UAV stores, atomics and barriers.
 */

#include "passes/dxbc/hlsl/writer.h"

enum {
    SYNC_THREADS = 1,
    SYNC_SHARED = 2,
    SYNC_UAV = 4 | 8, /* HLSL has only the wider of the two scopes */
};

static const char *const atomics[OP_COUNT] = {
    [OP_ATOMIC_AND] = "And",
    [OP_IMM_ATOMIC_AND] = "And",
    [OP_ATOMIC_OR] = "Or",
    [OP_IMM_ATOMIC_OR] = "Or",
    [OP_ATOMIC_XOR] = "Xor",
    [OP_IMM_ATOMIC_XOR] = "Xor",
    [OP_ATOMIC_IADD] = "Add",
    [OP_IMM_ATOMIC_IADD] = "Add",
    [OP_ATOMIC_IMAX] = "Max",
    [OP_IMM_ATOMIC_IMAX] = "Max",
    [OP_ATOMIC_IMIN] = "Min",
    [OP_IMM_ATOMIC_IMIN] = "Min",
    [OP_ATOMIC_UMAX] = "Max",
    [OP_IMM_ATOMIC_UMAX] = "Max",
    [OP_ATOMIC_UMIN] = "Min",
    [OP_IMM_ATOMIC_UMIN] = "Min",
    [OP_ATOMIC_CMP_STORE] = "CompareStore",
    [OP_IMM_ATOMIC_CMP_EXCH] = "CompareExchange",
    [OP_IMM_ATOMIC_EXCH] = "Exchange",
};

typedef struct {
    const char *index;  /* of the structure; NULL in raw memory */
    const char *offset; /* in bytes */
} Address;

static bool wants_status(const Instruction *instruction)
{
    return opcode_operands(instruction->opcode)[1] == 'S' &&
           instruction->operands[1].file != FILE_NULL;
}

bool storage_begin_status(Writer *writer)
{
    if (!wants_status(writer->instruction))
        return false;
    writer_line(writer, "{");
    writer_line(writer, "uint status;");
    return true;
}

void storage_end_status(Writer *writer)
{
    if (!wants_status(writer->instruction))
        return;
    operand_write(writer, 1, 'u', "status");
    writer_line(writer, "}");
}

static bool is_raw_buffer(const Resource *resource)
{
    return resource->binding && resource->shape == SHAPE_RAW;
}

/* Reads the address from the operands that start at `first`. */
static Address read_address(Writer *writer, const Resource *resource, unsigned first,
                            bool is_structured)
{
    if (resource->shape != (is_structured ? SHAPE_STRUCTURED : SHAPE_RAW))
        writer_refuse(writer, "an access that does not suit its resource");
    return (Address){is_structured ? operand_read(writer, first, lanes_first(1)) : NULL,
                     operand_read(writer, first + is_structured, lanes_first(1))};
}

/* The variable for a word of a structured buffer or of shared memory. */
static const char *word(Writer *writer, const Resource *resource, Address address, unsigned which)
{
    const char *within =
        writer_format(writer, which ? "%s / 4 + %u" : "%s / 4", address.offset, which);

    if (!address.index)
        return writer_format(writer, "%s[%s]", resource->name, within);
    if (resource->binding)
        return writer_format(writer, "%s[%s].v[%s]", resource->name, address.index, within);
    return writer_format(writer, "%s[%s * %u + %s]", resource->name, address.index,
                         resource->stride / 4, within);
}

static const char *width_suffix(unsigned count)
{
    static const char *const suffixes[] = {"", "", "2", "3", "4"};

    return suffixes[count];
}

static void write_load(Writer *writer, const Resource *resource)
{
    unsigned position = resources_position(writer), needed = 0, count = 1;
    const Operand *operand = &writer->instruction->operands[position];
    Lanes components = lanes_swizzled(operand, lanes_of_mask(writer->instruction->operands->mask));
    Opcode opcode = writer->instruction->opcode;
    bool is_structured = opcode == OP_LD_STRUCTURED || opcode == OP_LD_STRUCTURED_S;
    Address address = read_address(writer, resource, position - 1 - is_structured, is_structured);
    bool has_status = storage_begin_status(writer);
    const char *list = "";

    for (unsigned i = 0; i < components.count; i++)
        needed |= 1U << components.at[i];
    while (needed >> count)
        count++;
    if (is_raw_buffer(resource)) {
        list = writer_format(writer, "%s.Load%s(%s%s)", resource->name, width_suffix(count),
                             address.offset, has_status ? ", status" : "");
    } else {
        if (has_status)
            writer_line(writer, "Type_%c%u element = %s.Load(%s, status);",
                        operand->file == FILE_UAV ? 'u' : 't', operand->indices[0].offset,
                        resource->name, address.index ? address.index : "0");
        for (unsigned i = 0; i < count; i++) {
            const char *value =
                has_status ? writer_format(writer, "element.v[%s / 4 + %u]", address.offset, i)
                           : word(writer, resource, address, i);

            list = writer_join(writer, list, needed >> i & 1 ? value : "0");
        }
    }
    operand_write_fetched(writer, operand, writer_format(writer, "uint%u(%s)", count, list));
    storage_end_status(writer);
}

static void write_store(Writer *writer, const Resource *resource)
{
    bool is_structured = writer->instruction->opcode == OP_STORE_STRUCTURED;
    Address address = read_address(writer, resource, 1, is_structured);
    unsigned mask = writer->instruction->operands->mask, source = 2 + is_structured;
    Lanes lanes = lanes_of_mask(mask);

    if (!mask || mask & (mask + 1))
        writer_refuse(writer, "a store whose mask has a gap");
    else if (is_raw_buffer(resource))
        writer_line(writer, "%s.Store%s(%s, %s);", resource->name, width_suffix(lanes.count),
                    address.offset, operand_read(writer, source, lanes));
    else
        for (unsigned i = 0; i < lanes.count; i++)
            writer_line(writer, "%s = %s;", word(writer, resource, address, i),
                        operand_read(writer, source, (Lanes){1, {i}}));
}

static void write_typed_store(Writer *writer, const Resource *resource)
{
    if (resource->shape == SHAPE_NONE || resource->shape >= SHAPE_RAW)
        writer_refuse(writer, "a typed store to what is not typed");
    writer_line(writer, "%s[%s] = %s;", resource->name,
                operand_read(writer, 1, lanes_first(resource->info->coordinates)),
                writer_from_bits(writer, resource->type,
                                 operand_read(writer, 2, lanes_first(resource->width))));
}

/* The call up to its first value. */
static const char *atomic_call(Writer *writer, const Resource *resource, unsigned which)
{
    const char *name = atomics[writer->instruction->opcode];
    const char *place = operand_read(writer, which, lanes_first(resource->info->coordinates));
    Address address = {NULL, place};

    if (is_raw_buffer(resource))
        return writer_format(writer, "%s.Interlocked%s(%s", resource->name, name, place);
    if (resource->shape < SHAPE_RAW)
        return writer_format(writer, "Interlocked%s(%s[%s]", name, resource->name, place);
    if (resource->shape == SHAPE_STRUCTURED)
        address = (Address){operand_read(writer, which, lanes_first(1)),
                            operand_read(writer, which, (Lanes){1, {1}})};
    return writer_format(writer, "Interlocked%s(%s", name, word(writer, resource, address, 0));
}

static void write_atomic(Writer *writer, const Resource *resource)
{
    Opcode opcode = writer->instruction->opcode;
    const char *types = opcode_operands(opcode);
    unsigned position = resources_position(writer);
    const char *call = atomic_call(writer, resource, position + 1);
    /* HLSL orders by the type of the memory, except in a raw buffer. */
    char type = is_raw_buffer(resource) ? types[position + 2] : resource->type;

    if (type == 'f' || (atomics[opcode][0] == 'M' && type != types[position + 2]))
        writer_refuse(
            writer,
            "an atomic whose type differs from that of its memory, or of other atomics on it");
    for (unsigned i = position + 2; types[i]; i++)
        call = writer_format(writer, "%s, (%s)%s", call, writer_type(writer, type, 1),
                             operand_read(writer, i, lanes_first(1)));
    if (!position) {
        writer_line(writer, "%s);", call);
        return;
    }
    writer_line(writer, "{");
    writer_line(writer, "%s before;", writer_type(writer, type, 1));
    writer_line(writer, "%s, before);", call);
    operand_write(writer, 0, type, "before");
    writer_line(writer, "}");
}

static void write_counter(Writer *writer, const Resource *resource)
{
    writer_line(writer, "{");
    writer_line(writer, "uint count = %s.%scrementCounter();", resource->name,
                writer->instruction->opcode == OP_IMM_ATOMIC_ALLOC ? "In" : "De");
    operand_write(writer, 0, 'u', "count");
    writer_line(writer, "}");
}

static void write_barrier(Writer *writer)
{
    uint32_t flags = instruction_bits(writer->instruction, CONTROL_BIT, 4);
    const char *scope = !(flags & SYNC_UAV) ? "Group" : flags & SYNC_SHARED ? "All" : "Device";

    writer_line(writer, "%sMemoryBarrier%s();", scope, flags & SYNC_THREADS ? "WithGroupSync" : "");
}

bool storage_write(Writer *writer)
{
    static void (*const accesses[OP_COUNT])(Writer *, const Resource *) = {
        [OP_LD_RAW] = write_load,
        [OP_LD_RAW_S] = write_load,
        [OP_LD_STRUCTURED] = write_load,
        [OP_LD_STRUCTURED_S] = write_load,
        [OP_STORE_RAW] = write_store,
        [OP_STORE_STRUCTURED] = write_store,
        [OP_STORE_UAV_TYPED] = write_typed_store,
        [OP_IMM_ATOMIC_ALLOC] = write_counter,
        [OP_IMM_ATOMIC_CONSUME] = write_counter,
    };
    Opcode opcode = writer->instruction->opcode;

    if (opcode == OP_SYNC) {
        write_barrier(writer);
        return true;
    }
    if (!accesses[opcode] && !atomics[opcode])
        return false;

    Resource resource =
        resources_find(writer, &writer->instruction->operands[resources_position(writer)]);
    (atomics[opcode] ? write_atomic : accesses[opcode])(writer, &resource);
    return true;
}
