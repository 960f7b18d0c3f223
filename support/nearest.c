#include "support/nearest.h"

#include <ctype.h>
#include <string.h>

#include "support/system.h"

enum {
    LONGEST_COMPARED = 64
};

static size_t smaller(size_t left, size_t right)
{
    return left < right ? left : right;
}

static size_t edit_distance(const char *left, const char *right)
{
    size_t left_size = strnlen(left, LONGEST_COMPARED);
    size_t right_size = strnlen(right, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1] = {};

    for (size_t j = 0; j <= right_size; j++)
        row[j] = j;
    for (size_t i = 0; i < left_size; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < right_size; j++) {
            size_t change = tolower((unsigned char)left[i]) != tolower((unsigned char)right[j]);
            size_t cost = smaller(diagonal + change, smaller(row[j], row[j + 1]) + 1);
            diagonal = row[j + 1];
            row[j + 1] = cost;
        }
    }
    return row[right_size];
}

void nearest_offer(Nearest *nearest, const char *name)
{
    size_t distance = edit_distance(nearest->wanted, name);

    /* A name that was only cut short is a better guess than its distance says. */
    if (strlen(nearest->wanted) > 2 && strcasestr(name, nearest->wanted))
        distance = smaller(distance, 2);
    if (!nearest->best || distance < nearest->distance) {
        nearest->best = name;
        nearest->distance = distance;
    }
}
