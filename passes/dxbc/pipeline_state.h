/* Reads the PSV0 part of a DXIL container, against which Direct3D 12 checks a pipeline. */
#pragma once

#include "passes/dxbc/interface.h"

/* Adds the stage, state, bindings and interpolation to an interface that has its signatures. */
bool pipeline_state_read(Interface *interface, const Container *container, Result *result);
