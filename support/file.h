/* Whole-file reads and writes, and directories. Paths are UTF-8 on Windows. Functions that return
 * int give 0 or an errno value. */
#pragma once

#include "support/path.h"
#include "support/string_list.h"

typedef enum {
    KIND_ABSENT,
    KIND_FILE,
    KIND_DIRECTORY,
    KIND_OTHER,
} FileKind;

typedef struct {
    FileKind kind;
    uint64_t device, number, size;
    uint64_t change_time; /* of its contents or its name, by file_clock */
} FileFacts;

/* All zero for a path that leads nowhere. The second describes a link itself. */
FileFacts file_facts(const char *path);
FileFacts link_facts(const char *path);
/* Never later than the time of a change that is made after the call. */
uint64_t file_clock(void);

bool file_exists(const char *path);
bool file_is_program(const char *path);
int file_check_readable(const char *path);

/* Changes when the file is made, replaced, edited or removed. */
uint64_t file_stamp(const char *path);

/* Appends the file to `contents`; EFBIG when it holds more than `limit` bytes. */
int file_read(const char *path, size_t limit, Buffer *contents);
int file_read_descriptor(int descriptor, size_t limit, Buffer *contents);
int file_write_descriptor(int descriptor, Bytes contents);

/* Replaces the file whole or not at all. Follows symlinks; writes devices and pipes in place. */
int file_replace(const char *path, Bytes contents);
/* Makes an empty file for this user alone, unless there is one. */
void file_touch(const char *path);
void file_remove(const char *path);

/* Makes the directory and its parents. Of the mode, Windows heeds only whether it is private. */
int directory_make(const char *path, unsigned mode);
int directory_make_one(const char *path, unsigned mode);
/* On Linux, this also closes one that exists, and fails on another user's. */
int directory_make_private(const char *path);
/* Adds the names in it, without "." and "..". */
int directory_list(const char *path, StringList *names);
