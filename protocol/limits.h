/* The fixed limits of the protocol. docs/protocol.md lists them for users. */
#pragma once

enum {
    PROTOCOL_VERSION = 1,

    LIMIT_FILE_MIB = 64,
    LIMIT_FILE_BYTES = LIMIT_FILE_MIB << 20,
    LIMIT_FRAME_MIB = 256,
    LIMIT_HEADER_MIB = 4,
    LIMIT_BLOBS = 16,
    LIMIT_PATH_BYTES = 4096,

    LIMIT_INCLUDE_DEPTH = 200,
    LIMIT_INCLUDES = 100000,   /* #include directives carried out by one job */
    LIMIT_JOB_PATHS = 20000,   /* distinct paths tried by one job, found or not */
    LIMIT_JOB_FILES_MIB = 256, /* all the files of one job together */

    LIMIT_JOBS_IN_FLIGHT = 4096, /* on one connection */
    LIMIT_SCOPES = 4096,         /* open on one connection */
};
