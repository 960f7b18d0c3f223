/* Writes the instructions that compute registers from registers, from a table of formulas. */

#include <ctype.h>
#include <string.h>

#include "passes/dxbc/hlsl/writer.h"

#define MASK_IF(condition) "select(" condition ", ~0u, 0u)"
/* In DXC's SPIR-V, != is false for NaN. */
#define MASK_UNLESS_EQUAL "select($1 == $2, 0u, ~0u)"

enum {
    FIRST_WORDS_OF_DOUBLES = 0x5,
};

/* A formula for each destination. $1 is the first source, $T the destination's type, and $N its
 * width. */
static const struct {
    const char *formulas[2];
    unsigned source_width; /* where it is not the destination's */
} operations[OP_COUNT] = {
    [OP_MOV] = {{"$1"}},
    [OP_MOVC] = {{"select($1 != 0, $2, $3)"}},
    [OP_SWAPC] = {{"select($1 != 0, $3, $2)", "select($1 != 0, $2, $3)"}},

    [OP_ADD] = {{"$1 + $2"}},
    [OP_MUL] = {{"$1 * $2"}},
    [OP_DIV] = {{"$1 / $2"}},
    [OP_MAD] = {{"mad($1, $2, $3)"}},
    [OP_MIN] = {{"min($1, $2)"}},
    [OP_MAX] = {{"max($1, $2)"}},
    [OP_DP2] = {{"dot($1, $2)"}, 2},
    [OP_DP3] = {{"dot($1, $2)"}, 3},
    [OP_DP4] = {{"dot($1, $2)"}, 4},
    [OP_EXP] = {{"exp2($1)"}},
    [OP_LOG] = {{"log2($1)"}},
    [OP_FRC] = {{"dxbc_frc<$T>($1)"}},
    [OP_RCP] = {{"1.0f / $1"}},
    [OP_RSQ] = {{"rsqrt($1)"}},
    [OP_SQRT] = {{"sqrt($1)"}},
    [OP_SINCOS] = {{"sin($1)", "cos($1)"}},
    [OP_ROUND_NE] = {{"round($1)"}},
    [OP_ROUND_NI] = {{"floor($1)"}},
    [OP_ROUND_PI] = {{"ceil($1)"}},
    [OP_ROUND_Z] = {{"trunc($1)"}},
    [OP_EQ] = {{MASK_IF("$1 == $2")}},
    [OP_NE] = {{MASK_UNLESS_EQUAL}},
    [OP_LT] = {{MASK_IF("$1 < $2")}},
    [OP_GE] = {{MASK_IF("$1 >= $2")}},

    [OP_DERIV_RTX] = {{"ddx($1)"}},
    [OP_DERIV_RTY] = {{"ddy($1)"}},
    [OP_DERIV_RTX_COARSE] = {{"ddx_coarse($1)"}},
    [OP_DERIV_RTY_COARSE] = {{"ddy_coarse($1)"}},
    [OP_DERIV_RTX_FINE] = {{"ddx_fine($1)"}},
    [OP_DERIV_RTY_FINE] = {{"ddy_fine($1)"}},

    [OP_FTOI] = {{"dxbc_ftoi<$T, $N>(asuint($1))"}},
    [OP_FTOU] = {{"dxbc_ftou<$T>(asuint($1))"}},
    [OP_ITOF] = {{"($T)$1"}},
    [OP_UTOF] = {{"($T)$1"}},
    [OP_F32TOF16] = {{"f32tof16($1)"}},
    [OP_F16TOF32] = {{"f16tof32($1)"}},

    [OP_IADD] = {{"$1 + $2"}},
    [OP_INEG] = {{"-$1"}},
    [OP_IMAD] = {{"$1 * $2 + $3"}},
    [OP_UMAD] = {{"$1 * $2 + $3"}},
    [OP_IMUL] = {{"dxbc_signed_high<$T>($1, $2)", "$1 * $2"}},
    [OP_UMUL] = {{"dxbc_unsigned_high<$T>($1, $2)", "$1 * $2"}},
    [OP_UDIV] = {{"select($2 != 0, $1 / max($2, 1u), ~0u)",
                  "select($2 != 0, $1 % max($2, 1u), ~0u)"}},
    [OP_UADDC] = {{"$1 + $2", "select($1 + $2 < $1, 1u, 0u)"}},
    [OP_USUBB] = {{"$1 - $2", "select($1 < $2, 1u, 0u)"}},
    [OP_IMIN] = {{"min($1, $2)"}},
    [OP_IMAX] = {{"max($1, $2)"}},
    [OP_UMIN] = {{"min($1, $2)"}},
    [OP_UMAX] = {{"max($1, $2)"}},
    [OP_MSAD] = {{"dxbc_msad<$T>($1, $2, $3)"}},
    [OP_IEQ] = {{MASK_IF("$1 == $2")}},
    [OP_INE] = {{MASK_IF("$1 != $2")}},
    [OP_ILT] = {{MASK_IF("$1 < $2")}},
    [OP_IGE] = {{MASK_IF("$1 >= $2")}},
    [OP_ULT] = {{MASK_IF("$1 < $2")}},
    [OP_UGE] = {{MASK_IF("$1 >= $2")}},

    [OP_AND] = {{"$1 & $2"}},
    [OP_OR] = {{"$1 | $2"}},
    [OP_XOR] = {{"$1 ^ $2"}},
    [OP_NOT] = {{"~$1"}},
    [OP_ISHL] = {{"$1 << ($2 & 31)"}},
    [OP_ISHR] = {{"$1 >> ($2 & 31)"}},
    [OP_USHR] = {{"$1 >> ($2 & 31)"}},
    [OP_UBFE] = {{"($3 >> ($2 & 31)) & ((1u << ($1 & 31)) - 1)"}},
    [OP_IBFE] = {{"dxbc_ibfe<$T>($1 & 31, $2 & 31, $3)"}},
    [OP_BFI] = {{"dxbc_bfi<$T>($1 & 31, $2 & 31, $3, $4)"}},
    [OP_BFREV] = {{"reversebits($1)"}},
    [OP_COUNTBITS] = {{"countbits($1)"}},
    [OP_FIRSTBIT_LO] = {{"firstbitlow($1)"}},
    [OP_FIRSTBIT_HI] = {{"dxbc_from_top<$T>(firstbithigh($1))"}},
    [OP_FIRSTBIT_SHI] = {{"dxbc_from_top<$T>(firstbithigh(asuint($1 ^ ($1 >> 31))))"}},
    [OP_CHECK_ACCESS_FULLY_MAPPED] = {{MASK_IF("CheckAccessFullyMapped($1)")}, 1},

    [OP_DMOV] = {{"$1"}},
    [OP_DMOVC] = {{"select($1 != 0, $2, $3)"}},
    [OP_DADD] = {{"$1 + $2"}},
    [OP_DMUL] = {{"$1 * $2"}},
    [OP_DDIV] = {{"$1 / $2"}},
    [OP_DRCP] = {{"1.0l / $1"}},
    [OP_DFMA] = {{"fma($1, $2, $3)"}},
    [OP_DMIN] = {{"min($1, $2)"}},
    [OP_DMAX] = {{"max($1, $2)"}},
    [OP_DEQ] = {{MASK_IF("$1 == $2")}},
    [OP_DNE] = {{MASK_UNLESS_EQUAL}},
    [OP_DLT] = {{MASK_IF("$1 < $2")}},
    [OP_DGE] = {{MASK_IF("$1 >= $2")}},
    [OP_DTOF] = {{"($T)$1"}},
    [OP_FTOD] = {{"($T)$1"}},
    [OP_ITOD] = {{"($T)$1"}},
    [OP_UTOD] = {{"($T)$1"}},
    [OP_DTOI] = {{"($T)select($1 > 0.0l, min($1, 2147483647.0l), select($1 < 0.0l, max($1, "
                  "-2147483648.0l), 0.0l))"}},
    [OP_DTOU] = {{"($T)min(max($1, 0.0l), 4294967295.0l)"}},
};

/* A double fills two lanes, so it does not line up with operands that are not doubles. */
static Lanes source_lanes(const Instruction *instruction, char source, char destination,
                          Lanes written)
{
    if (operations[instruction->opcode].source_width)
        return lanes_first(operations[instruction->opcode].source_width);
    if ((source == 'd') == (destination == 'D'))
        return written;
    for (unsigned i = 0; i < written.count; i++) {
        if (source == 'd')
            written.at[i] = 2 * i % 4;
        else
            written.at[i] = instruction->opcode == OP_DMOVC ? written.at[i] / 2 : i;
    }
    return written;
}

static Lanes destination_lanes(Writer *writer, unsigned which)
{
    const Operand *operand = &writer->instruction->operands[which];
    const char *types = opcode_operands(writer->instruction->opcode);
    unsigned firsts = operand->mask & FIRST_WORDS_OF_DOUBLES;

    if (operand->file == FILE_NULL)
        return (Lanes){};
    if (types[which] != 'D')
        return lanes_of_mask(operand->mask);
    if (operand->mask != (firsts | firsts << 1))
        writer_refuse(writer, "a write to half of a double");
    return lanes_of_mask(firsts);
}

/* The value for destination `which`, or NULL when nothing is written there. */
static const char *expand(Writer *writer, unsigned which)
{
    const Instruction *instruction = writer->instruction;
    const char *types = opcode_operands(instruction->opcode);
    const char *rest = operations[instruction->opcode].formulas[which];
    unsigned destinations = isupper(types[1]) ? 2 : 1;
    Lanes lanes = destination_lanes(writer, which);
    Buffer text = {};

    if (!lanes.count)
        return NULL;
    for (const char *mark; (mark = strchr(rest, '$')); rest = mark + 2) {
        unsigned source = destinations + (unsigned)(mark[1] - '1');

        buffer_append(&text, rest, (size_t)(mark - rest));
        if (mark[1] == 'T')
            buffer_append_string(&text, writer_type(writer, types[which], lanes.count));
        else if (mark[1] == 'N')
            buffer_printf(&text, "%u", lanes.count);
        else
            buffer_append_string(
                &text, operand_read(writer, source,
                                    source_lanes(instruction, types[source], types[which], lanes)));
    }
    buffer_append_string(&text, rest);

    char *value = buffer_take_string(&text);
    string_list_adopt(&writer->strings, value);
    return value;
}

bool arithmetic_write(Writer *writer)
{
    Opcode opcode = writer->instruction->opcode;
    const char *types = opcode_operands(opcode);

    if (!operations[opcode].formulas[0])
        return false;

    const char *first = expand(writer, 0);
    const char *second = operations[opcode].formulas[1] ? expand(writer, 1) : NULL;
    if (first && second) {
        /* The first destination may be a source of the second. */
        writer_line(writer, "{");
        writer_line(writer, "%s second = %s;",
                    writer_type(writer, types[1], destination_lanes(writer, 1).count), second);
        operand_write(writer, 0, types[0], first);
        operand_write(writer, 1, types[1], "second");
        writer_line(writer, "}");
    } else if (first || second) {
        operand_write(writer, !first, types[!first], first ? first : second);
    }
    return true;
}
