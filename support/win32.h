/* What the files for Windows share. Returned strings are the caller's. */
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "support/account.h"
#include "support/bytes.h"

/* Both give NULL for text that is not Unicode. */
wchar_t *wide_from_text(const char *text);
char *text_from_wide(const wchar_t *text, size_t length);

/* Absolute, in the spelling that may pass 260 characters. NULL, with the last error set, for a
 * path that cannot be. */
wchar_t *wide_from_path(const char *path);
/* The other way: without that spelling's prefix, and with forward slashes. */
char *path_from_wide(const wchar_t *path);

/* GetLastError as an errno value, or in words that last until the thread's next call. */
int last_errno(void);
const char *last_error_text(void);

/* CreateFile, shared with everyone. NULL on failure. */
HANDLE handle_open(const char *path, DWORD access, DWORD disposition, DWORD flags);
HANDLE handle_of_descriptor(int descriptor);
/* Takes the handle over. Gives a negative errno value on failure. */
int descriptor_of_handle(HANDLE handle);

Account account_of_sid(PSID sid);
Account account_of_token(HANDLE token);

/* The name of the pipe that a socket's path stands for. */
wchar_t *pipe_name_of(const char *path);
Account owner_of_pipe(HANDLE pipe);
/* Reads an access list in SDDL. The caller passes its descriptor to LocalFree. */
PRINTF_LIKE(2, 3) bool security_describe(SECURITY_ATTRIBUTES *security, const char *format, ...);

typedef struct {
    char **words;
    HANDLE streams[3]; /* all that it inherits; NULL for none */
    DWORD flags;
    const wchar_t *title, *environment;
    HANDLE token;
    SECURITY_ATTRIBUTES *security;
} Launch;

/* Returns 0 or an errno value. */
int process_launch(const Launch *launch, PROCESS_INFORMATION *started);
/* The title of a process that process_start_daemon started. */
#define DETACHED_TITLE L"shadercd, detached"

typedef struct {
    const char *name;
    void *replacement;
    void **original; /* where to keep it, or NULL */
} Import;

const IMAGE_NT_HEADERS *module_headers(HMODULE module);
/* Has the module call replacements for those of these functions that it imports. */
void module_redirect(HMODULE module, const Import *imports, size_t count);
