/* The front end that turns a manifest, shaders.yaml, into a plan. */
#pragma once

#include "client/cli/build/plan.h"

typedef struct {
    const char *output_directory; /* in place of the manifest's own, or NULL */
} ManifestOptions;

/* Takes ManifestOptions. */
PlanLoader manifest_load;
