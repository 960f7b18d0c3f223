/* The state that the parts of the HLSL writer share, and what each part offers the others.
 * The first refusal is kept and writing goes on harmlessly, so most functions return no status. */
#pragma once

#include "passes/dxbc/interface.h"
#include "support/string_list.h"
#include "support/table.h"

enum {
    /* Direct3D's own limits. */
    DEEPEST_NESTING = 64,
    MOST_VECTORS = 4096, /* of temporaries, or in a constant buffer */
};

/* Positions in a register, in order. */
typedef struct {
    unsigned count;
    uint8_t at[4];
} Lanes;

typedef struct {
    bool named;       /* by some instruction */
    bool read;        /* a typed UAV that is loaded from */
    bool read_past_x; /* ... for more than its first component */
    bool atomic;
    bool signed_order; /* under a signed atomic minimum or maximum */
} ResourceUse;

typedef struct {
    const Program *program;
    const Interface *interface;
    Result *result;
    bool refused;
    const Instruction *instruction; /* the one being written, or NULL */
    StringList strings;             /* what writer_format returned for it */

    Buffer *out; /* where writer_line writes */
    unsigned indent;

    /* Gathered from the code, for what is written before and after it. */
    uint32_t temp_count, immediate_vectors, stream_count;
    bool declared[FILE_COUNT];
    bool rows_indexed[SIGNATURE_KIND_COUNT];
    Table arrays; /* the declarations of indexable temporaries and shared memory */
    Table uses;   /* a ResourceUse for each resource and shared memory */
    Table labels; /* a set of those that are defined */
    Buffer globals, prototypes, main_calls, patch_calls;

    /* A hull shader has many phases, and any other has one. */
    Opcode phase_kind;
    uint32_t phase, phase_instances;
    bool in_function;
    Opcode blocks[DEEPEST_NESTING];
    unsigned depth;
} Writer;

/* writer.c */

/* The text lasts until the next instruction. */
PRINTF_LIKE(2, 3) const char *writer_format(Writer *writer, const char *format, ...);
/* `list`, a comma unless it is empty, and `item`. */
const char *writer_join(Writer *writer, const char *list, const char *item);
/* A line that opens with '}' or ends with '{' changes the indentation. */
PRINTF_LIKE(2, 3) void writer_line(Writer *writer, const char *format, ...);
/* Names what cannot be converted. Returns an expression to go on with. */
PRINTF_LIKE(2, 3) const char *writer_refuse(Writer *writer, const char *format, ...);
/* A refusal unless the shader is of this stage. */
void writer_require_stage(Writer *writer, ProgramStage stage);
bool writer_in_patch_phase(const Writer *writer);
/* Such as "float3", for a type letter of opcodes.def in either case. */
const char *writer_type(Writer *writer, char type, unsigned count);
/* Reinterprets an expression of uint as the type. */
const char *writer_from_bits(Writer *writer, char type, const char *bits);

Lanes lanes_first(unsigned count);
Lanes lanes_of_mask(unsigned mask);
/* The components that the operand supplies for these lanes. */
Lanes lanes_swizzled(const Operand *operand, Lanes lanes);
const char *lanes_letters(Writer *writer, Lanes lanes);

/* registers.c */

/* False when the instruction declares no registers. */
bool registers_declare(Writer *writer);
void registers_write_declarations(Writer *writer);
/* The declaration of the indexable temporary or shared memory that the operand names. */
const Instruction *registers_array(Writer *writer, const Operand *operand);
/* The variable for a value that has a register file of its own, or NULL. */
const char *registers_special_name(RegisterFile file);
/* The variable behind an output that has no row. */
const char *registers_special_output(Writer *writer, const char *semantic);
/* Adds the system values that the current entry function takes, and the lines that store them. */
const char *registers_entry_parameters(Writer *writer, const char *parameters);
void registers_write_entry_stores(Writer *writer);

/* operands.c */

/* Index `which` less `base`. A constant one must be below `limit`. */
const char *operand_index(Writer *writer, const Operand *operand, unsigned which, uint32_t base,
                          uint64_t limit);
/* Applies the operand's modifiers to an expression of the type. */
const char *operand_modify(Writer *writer, const Operand *operand, char type, const char *value);
/* For doubles, the lanes name the first word of each. */
const char *operand_read_as(Writer *writer, const Operand *operand, char type, Lanes lanes);
/* Operand `which` of the current instruction, as the type that the opcode table gives it. */
const char *operand_read(Writer *writer, unsigned which, Lanes lanes);
/* Assigns to operand `which`, under the instruction's saturation and precision. */
void operand_write(Writer *writer, unsigned which, char type, const char *value);
/* Writes the first operand from a uint4, through the swizzle of the resource that gave it. */
void operand_write_fetched(Writer *writer, const Operand *resource, const char *value);

/* signatures.c */

/* Refuses elements that HLSL cannot declare. */
void signatures_check(Writer *writer);
void signatures_write_structs(Writer *writer);
uint32_t signatures_row_count(const Writer *writer, SignatureKind kind);
/* Components of a row, as uint, from `variable`, a struct of the signature. */
const char *signatures_read(Writer *writer, SignatureKind kind, const char *variable,
                            const Operand *operand, Lanes components);
/* Declares the struct `output`, and fills it from the output registers. */
void signatures_write_output(Writer *writer, SignatureKind kind, uint32_t stream);
/* Copies a hull shader's input control point to the output registers. */
void signatures_write_pass_through(Writer *writer);

/* resources.c */

typedef struct {
    const char *type;
    unsigned coordinates; /* with the array index */
    unsigned dimensions;  /* without it */
    bool has_offset, has_levels, is_multisampled;
} ShapeInfo;

typedef struct {
    const char *name;       /* an expression for the object */
    const Binding *binding; /* NULL for shared memory */
    BindingShape shape;
    const ShapeInfo *info;
    uint32_t stride;
    char type;      /* of what it holds: 'f', 'i' or 'u' */
    unsigned width; /* components in an element of a typed resource */
} Resource;

void resources_survey(Writer *writer);
Resource resources_find(Writer *writer, const Operand *operand);
/* The position of the current instruction's resource among its operands. */
unsigned resources_position(const Writer *writer);
void resources_write_declarations(Writer *writer);
/* Declares `size` with the extents from x on, and the count of levels or samples in w. */
void resources_write_size(Writer *writer, const Resource *resource, const char *level);
void resources_write_keepers(Writer *writer, const bool *keep);

/* Each of these writes the current instruction, or returns false when it is not of its kind. */
bool arithmetic_write(Writer *writer);
bool textures_write(Writer *writer);
bool queries_write(Writer *writer);
bool storage_write(Writer *writer);
bool signatures_write_evaluation(Writer *writer);
bool flow_write(Writer *writer);

/* storage.c */

/* Around a read that may report on a tiled resource. True when it is to set `status`. */
bool storage_begin_status(Writer *writer);
void storage_end_status(Writer *writer);

/* flow.c */

void flow_survey(Writer *writer);
/* Opens the function of the current phase, unless one is open. */
void flow_enter_function(Writer *writer);
void flow_end_function(Writer *writer);
/* False when the instruction is not one that starts a function, or says how often it runs. */
bool flow_declare(Writer *writer);

/* entry.c */

/* What every function of the current phase takes, with types or as arguments. */
const char *entry_parameters(Writer *writer, bool with_types);
void entry_write(Writer *writer, const bool *keep);

/* library.c */

/* Writes the functions that `code` calls. */
void library_write(Writer *writer, const char *code);
