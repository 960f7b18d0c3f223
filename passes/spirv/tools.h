/* What the passes on SPIRV-Tools share: the target environment, the validator's rules, and the way
 * that the library's complaints reach a Result. */
#pragma once

#include "passes/pass.h"
#include "passes/spirv/libspirv.h"

#define TOOLS_OPTION_TARGET_ENV                                                                    \
    {"target-env", OPTION_TEXT, NULL, "The environment, such as vulkan1.2, opengl or spv1.3"}
#define TOOLS_OPTION_RULES                                                                         \
    {"spirv-val", OPTION_LIST, NULL, "A flag of spirv-val, such as --scalar-block-layout"}

char *tools_version(void);

/* Without a "target-env", the newest SPIR-V version and no client's rules, as in the programs. */
bool tools_environment(const Request *request, spv_target_env *environment, Result *result);

/* False when `flag` is none of those that relax the validator. */
bool tools_relax_rule(spv_validator_options rules, const char *flag);
/* Applies each "spirv-val" option. */
bool tools_relax_rules(const Request *request, spv_validator_options rules, Result *result);

/* The validator's complaint, for the caller to free, or NULL for a valid module. */
char *tools_find_flaw(const uint32_t *words, size_t count, spv_target_env environment,
                      spv_validator_options rules);

/* Fails the job with `message`, and gives the library's text, which may be NULL, as an error. */
bool tools_fail(const PassContext *context, Result *result, const char *message, const char *text);
