/* Libraries that are loaded at run time, and stay. */
#pragma once

/* Both give NULL on failure, and library_error then tells why until the next call. */
void *library_open(const char *path);
void *library_symbol(void *library, const char *name);
const char *library_error(void);

/* The file of the loaded library that holds the address, for the caller to free; or NULL. */
char *library_holding(const void *address);
