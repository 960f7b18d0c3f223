/* A SPIR-V module opened in SPIRV-Cross, at the entry point that the request names. What the
 * library returns lasts until the work is done. Calls that give false have failed the result. */
#pragma once

#include <spirv_cross_c.h>

#include "passes/pass.h"
#include "passes/spirv/execution_model.h"

typedef struct {
    const PassContext *context;
    Result *result;
    spvc_context library;
    spvc_compiler compiler;
    spvc_compiler_options options;
    const spvc_entry_point *entries, *entry;
    size_t entry_count;
    bool from_essl;
} Cross;

/* A flag of ours that turns on one option of the library. */
typedef struct {
    const char *name;
    spvc_compiler_option option;
} CrossSwitch;

/* A language lists its switches once, as X(name, option, help), for both of its tables. */
#define CROSS_AS_SWITCH(name, option, help) {name, SPVC_COMPILER_OPTION_##option},
#define CROSS_AS_OPTION(name, option, help) {name, OPTION_FLAG, NULL, help},

/* clang-format off */
#define CROSS_COMMON_SWITCHES(X) \
    X("flip-vert-y", FLIP_VERTEX_Y, "Negate the position's y") \
    X("fixup-clipspace", FIXUP_DEPTH_CONVENTION, "Convert between depth ranges 0..w and -w..w")

#define CROSS_INPUT_OPTIONS \
    {"entry", OPTION_TEXT, NULL, "The entry point's name"}, \
    {"stage", OPTION_TEXT, NULL, "The entry point's stage"}, \
    {"skip-validation", OPTION_FLAG, NULL, "Do not validate a SPIR-V input first"}
/* clang-format on */

char *cross_version(void);

/* Opens the module, does the work and closes it. */
bool cross_run(const PassContext *context, Bytes input, spvc_backend backend,
               bool (*work)(Cross *cross), Result *result);

/* Fails the result with the library's own words unless `outcome` is a success. */
bool cross_check(const Cross *cross, spvc_result outcome);

void cross_set(const Cross *cross, spvc_compiler_option option, unsigned value);
/* Applies the switches that the request sets, and puts all options into force. */
void cross_install_options(const Cross *cross, const CrossSwitch *switches, size_t count);

/* Merges textures with their samplers, for a language that has no separate ones. */
bool cross_combine_samplers(const Cross *cross);

/* Writes the source as the "object" output. */
bool cross_emit(const Cross *cross);

/* Reads a version that the option table has vetted, or any "MAJOR.MINOR" or "MAJOR_MINOR". */
unsigned cross_version_number(const char *text, unsigned major_scale, unsigned minor_scale);
