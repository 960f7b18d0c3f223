/* The part of a request that decides what a compiler builds lazily. Jobs of one dialect are forked
 * from one warm template. A wrong guess costs time and never changes a result. */
#pragma once

#include "protocol/request.h"

/* Fills in a request that holds nothing of the user's files or paths. For GLSL it has the option
 * `version-line`, such as "310 es". */
void dialect_of(const Request *request, Bytes source, Request *dialect);
