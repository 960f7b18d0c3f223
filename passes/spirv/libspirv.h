/* The C header of SPIRV-Tools. Include it only through this file: it defines a constant, which in C
 * would otherwise clash between any two files that have it. */
#pragma once

#ifndef __cplusplus
#pragma weak kDefaultMaxIdBound
#endif

#include <spirv-tools/libspirv.h>
