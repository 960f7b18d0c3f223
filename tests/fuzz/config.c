/* The daemon's config, and the YAML tree under it. */

#include "daemon/config.h"
#include "tests/fuzz/files.h"

void fuzz_one(Bytes input)
{
    Buffer error = {};
    Config config;

    files_open(input);
    if (config_load("/etc/head", &config, &error))
        REQUIRE(!error.size && config.workers && config.job_seconds);
    else
        REQUIRE(bytes_start_with(buffer_bytes(&error), "/etc/head:"));
    config_free(&config);
    buffer_free(&error);
    files_close();
}
