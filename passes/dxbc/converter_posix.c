#include "passes/dxbc/converter.h"

void converter_load(void)
{
}

const char *converter_path(void)
{
    return NULL;
}

bool converter_run(const PassContext *context, Bytes dxbc, Result *result)
{
    return result_fail(result, STATUS_BAD_REQUEST, "only Windows has dxilconv.dll");
}
