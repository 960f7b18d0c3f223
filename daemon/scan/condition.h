/* Evaluates the condition of an #if, #ifdef, #ifndef or #elif. The answer is true or false only
 * when the compiler is certain to agree, and to say nothing. */
#pragma once

#include "daemon/scan/macros.h"

typedef enum {
    TRUTH_FALSE,
    TRUTH_TRUE,
    TRUTH_UNKNOWN,
} Truth;

/* `may_be_es`: an undefined name is an error, unless && or || has no need of it. */
Truth condition_evaluate(Macros *macros, const Outline *outline, const Item *item, bool may_be_es);
