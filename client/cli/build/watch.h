/* --watch: builds, then rebuilds the jobs that each change touches, until it is interrupted. */
#pragma once

#include "client/cli/build/round.h"

/* Returns the exit code. */
int watch_run(scd_client *client, const Build *build);
