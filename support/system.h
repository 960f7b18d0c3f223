/* The plain facts in which the two systems differ. Code that differs lies in files of its own. */
#pragma once

#include <stddef.h>

#ifdef _WIN32
constexpr bool SYSTEM_IS_WINDOWS = true;
#define PROGRAM_SUFFIX ".exe"
#define PATH_SEPARATORS "/\\"
#define NULL_DEVICE "NUL"
#define DXC_LIBRARY_NAME "dxcompiler.dll"
#define DXC_VALIDATOR_NAME "dxil.dll"
#define SDK_LIBRARY_FOLDER "bin"

/* What its C library lacks. Every Windows is little-endian. */
#define htole32(number) (number)
#define htole64(number) (number)
#define le32toh(number) (number)
#define EDQUOT 122
void *memmem(const void *text, size_t text_size, const void *wanted, size_t wanted_size);
char *strcasestr(const char *text, const char *wanted);
#else
#include <endian.h>

constexpr bool SYSTEM_IS_WINDOWS = false;
#define PROGRAM_SUFFIX ""
#define PATH_SEPARATORS "/"
#define NULL_DEVICE "/dev/null"
#define DXC_LIBRARY_NAME "libdxcompiler.so"
#define DXC_VALIDATOR_NAME "libdxil.so"
#define SDK_LIBRARY_FOLDER "lib"
#endif
