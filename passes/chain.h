/* The passes that take a request from its format to its target, run in turn in one job. */
#pragma once

#include "passes/pass.h"

enum {
    LONGEST_CHAIN = 16
};

typedef struct {
    const Pass *passes[LONGEST_CHAIN];
    size_t count;
} Chain;

/* Finds the shortest chain. On failure, says why in `result`. */
bool chain_plan(const Request *request, Chain *chain, Result *result);

/* Checks that the chain's passes know each of the request's options and outputs. */
bool chain_check(const Chain *chain, const Request *request, Result *result);

void chain_warm(const Request *dialect);

/* Plans, checks and runs the context's request. With `resuming`, the input is what the first pass
 * left when it paused. */
void chain_run(PassContext *context, Bytes input, bool resuming, Result *result);
