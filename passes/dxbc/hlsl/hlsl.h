/* The HLSL writer: spells a DXBC shader as HLSL 2021 with the entry point "main".
 * Every register becomes a uint4, so that values keep their bits between instructions. */
#pragma once

#include "passes/dxbc/shader.h"
#include "support/string_list.h"

/* `keep` is NULL or has a flag for each binding; those flagged get a use that DXC cannot remove,
 * as do those that no instruction names. Fails by naming what HLSL cannot say. */
bool hlsl_write(const DxbcShader *shader, const bool *keep, Buffer *text, Result *result);

/* Adds the arguments with which DXC compiles that text. */
void hlsl_add_arguments(const DxbcShader *shader, StringList *arguments);
