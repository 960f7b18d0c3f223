/* HLSL functions for the instructions whose exact meaning no intrinsic has. They test bits, not
 * floats, since a compiler may assume that no float is NaN. */

#include <string.h>

#include "passes/dxbc/hlsl/writer.h"

/* Each is written when the code holds its key. */
static const struct {
    const char *key, *text;
} functions[] = {
    {"dxbc_ftoi",
     "template <typename T, int N> T dxbc_ftoi(T bits) {\n"
     "    T size = bits & 0x7fffffffu;\n"
     "    T inside = (vector<int, N>)asfloat(select(size < 0x4f000000u, bits, 0u));\n"
     "    return select(size - 0x4f000000u <= 0x30800000u, 0x7fffffffu + (bits >> 31), inside);\n"
     "}\n"},
    {"dxbc_ftou", "template <typename T> T dxbc_ftou(T bits) {\n"
                  "    T inside = (T)asfloat(select(bits < 0x4f800000u, bits, 0u));\n"
                  "    return select(bits - 0x4f800000u <= 0x30000000u, ~0u, inside);\n"
                  "}\n"},
    /* DXC folds frac of a negative constant as if it were positive. */
    {"dxbc_frc", "template <typename T> T dxbc_frc(T value) {\n"
                 "    T part = frac(abs(value));\n"
                 "    T turned = select(asint(value) < 0, min(1.0f - part, 0.99999994f), part);\n"
                 "    return select(asuint(part) - 1 < 0x3f800000u, turned, part);\n"
                 "}\n"},
    {"signed_high",
     "template <typename T> T dxbc_unsigned_high(T a, T b) {\n"
     "    T inner = (a >> 16) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16);\n"
     "    T outer = (a & 0xffffu) * (b >> 16) + (inner & 0xffffu);\n"
     "    return (a >> 16) * (b >> 16) + (inner >> 16) + (outer >> 16);\n"
     "}\n"},
    {"dxbc_signed_high", "template <typename T> T dxbc_signed_high(T a, T b) {\n"
                         "    return dxbc_unsigned_high<T>(a, b) - (a >> 31) * b - (b >> 31) * a;\n"
                         "}\n"},
    {"dxbc_ibfe",
     "template <typename T> T dxbc_ibfe(T width, T offset, T value) {\n"
     "    T above = (32 - width) & 31;\n"
     "    return select(width != 0, asint(asuint(value >> offset) << asuint(above)) >> above, 0);\n"
     "}\n"},
    {"dxbc_bfi", "template <typename T> T dxbc_bfi(T width, T offset, T field, T base) {\n"
                 "    T mask = ((1u << width) - 1) << offset;\n"
                 "    return ((field << offset) & mask) | (base & ~mask);\n"
                 "}\n"},
    {"dxbc_from_top", "template <typename T> T dxbc_from_top(T position) {\n"
                      "    return select(position == ~0u, ~0u, 31 - position);\n"
                      "}\n"},
    {"dxbc_msad", "template <typename T> T dxbc_msad(T reference, T source, T sum) {\n"
                  "    [unroll] for (uint shift = 0; shift < 32; shift += 8) {\n"
                  "        T a = (reference >> shift) & 255u, b = (source >> shift) & 255u;\n"
                  "        sum += min(select(a != 0, max(a, b) - min(a, b), 0u), ~sum);\n"
                  "    }\n"
                  "    return sum;\n"
                  "}\n"},
    {"dxbc_split", "uint2 dxbc_split1(double value) {\n"
                   "    uint low, high;\n"
                   "    asuint(value, low, high);\n"
                   "    return uint2(low, high);\n"
                   "}\n"},
    {"dxbc_split2", "uint4 dxbc_split2(double2 value) {\n"
                    "    return uint4(dxbc_split1(value.x), dxbc_split1(value.y));\n"
                    "}\n"},
};

void library_write(Writer *writer, const char *code)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (strstr(code, functions[i].key))
            buffer_append_string(writer->out, functions[i].text);
}
