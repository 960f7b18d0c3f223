/* Pass.warm for the passes on SPIRV-Cross. It builds its tables of reserved words, and
 * the loader binds its calls, on first use. */
#pragma once

#include "protocol/request.h"

void spirv_warm(const Request *dialect);
