#include "passes/dxbc/checksum.h"

#include <string.h>

enum {
    BLOCK_BYTES = 64,
    BLOCK_WORDS = 16,
    TAIL_BYTES_IN_LAST_BLOCK = 56,
};

static const uint32_t sines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};

static void mix_block(uint32_t sum[CHECKSUM_WORDS], Bytes block)
{
    static const struct {
        unsigned first_word, word_step, rotations[4];
    } rounds[] = {
        {0, 1, {7, 12, 17, 22}},
        {1, 5, {5, 9, 14, 20}},
        {5, 3, {4, 11, 16, 23}},
        {0, 7, {6, 10, 15, 21}},
    };
    uint32_t a = sum[0], b = sum[1], c = sum[2], d = sum[3], words[BLOCK_WORDS];

    for (size_t i = 0; i < BLOCK_WORDS; i++)
        bytes_read_u32(block, 4 * i, &words[i]);
    for (unsigned i = 0; i < COUNT_OF(sines); i++) {
        unsigned round = i / BLOCK_WORDS, rotation = rounds[round].rotations[i % 4];
        uint32_t mixes[] = {(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d, c ^ (b | ~d)};
        uint32_t word =
            words[(rounds[round].first_word + i * rounds[round].word_step) % BLOCK_WORDS];
        uint32_t value = a + mixes[round] + sines[i] + word;

        a = d;
        d = c;
        c = b;
        b += value << rotation | value >> (32 - rotation);
    }
    sum[0] += a;
    sum[1] += b;
    sum[2] += c;
    sum[3] += d;
}

static void pad_to(Buffer *tail, size_t size)
{
    while (tail->size < size)
        buffer_append(tail, "", 1);
}

void checksum_compute(Bytes covered, uint32_t sum[CHECKSUM_WORDS])
{
    static const uint32_t initial[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
    uint32_t bits = (uint32_t)covered.size * 8;
    Buffer tail = {};

    memcpy(sum, initial, sizeof(initial));
    for (; covered.size >= BLOCK_BYTES; covered = bytes_skip(covered, BLOCK_BYTES))
        mix_block(sum, covered);

    /* The last block opens with the bit count, and closes with a word made from it. */
    bool spills = covered.size >= TAIL_BYTES_IN_LAST_BLOCK;
    if (!spills)
        buffer_append_u32(&tail, bits);
    buffer_append_bytes(&tail, covered);
    buffer_append_string(&tail, "\x80");
    if (spills) {
        pad_to(&tail, BLOCK_BYTES);
        mix_block(sum, buffer_bytes(&tail));
        buffer_drop_front(&tail, BLOCK_BYTES);
        buffer_append_u32(&tail, bits);
    }
    pad_to(&tail, BLOCK_BYTES - 4);
    buffer_append_u32(&tail, bits >> 2 | 1);
    mix_block(sum, buffer_bytes(&tail));
    buffer_free(&tail);
}
