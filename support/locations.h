/* Where the socket, the config and the cache are, by the environment. Client and daemon both ask
 * here, so they agree. Every string returned is the caller's. */
#pragma once

#include "support/path.h"
#include "support/process.h"

/* An environment variable's path made absolute, or NULL. */
char *environment_path(const char *name);

/* SHADERCD_CONFIG, else the user's config file if there is one, else NULL. */
char *config_path(void);

/* SHADERCD_CACHE_DIR, else the user's cache directory, else NULL. */
char *cache_directory(void);

/* The shared shaderc library in a directory or its lib/, under any of its usual names; or NULL. */
char *shaderc_library_in(const char *directory);

/* The one in VULKAN_SDK, or NULL. */
char *vulkan_sdk_shaderc(void);

/* The user's socket for this build, config and set of compilers, in a private directory that this
 * makes. `config` may be NULL. On failure, returns NULL and appends the cause to `error`. */
char *default_socket_path(const char *config, Buffer *error);

/* shadercd-worker: beside this program in a build tree, and in libexec once installed. */
NEVER_NULL char *worker_program(void);
