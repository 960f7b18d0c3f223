/* The checksum in a container's header: MD5 with padding of its own. */
#pragma once

#include "support/bytes.h"

enum {
    CHECKSUM_WORDS = 4
};

/* `covered` is all that follows the checksum. */
void checksum_compute(Bytes covered, uint32_t sum[CHECKSUM_WORDS]);
