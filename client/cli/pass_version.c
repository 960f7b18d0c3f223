#include "client/cli/pass_version.h"

#include <string.h>

#include "protocol/result.h"

char *pass_version(scd_client *client, const char *pass_name, Report *report)
{
    scd_result *result = scd_command(client, "passes");
    Bytes text = output_bytes(result, OUTPUT_OBJECT);
    bool is_answered = report_result(report, result);
    cJSON *answer = is_answered ? cJSON_ParseWithLength(text.data, text.size) : NULL;
    char *version = NULL;
    const cJSON *pass;

    cJSON_ArrayForEach (pass, cJSON_GetObjectItemCaseSensitive(answer, "passes")) {
        const char *name = json_string(pass, "name");

        if (name && strcmp(name, pass_name) == 0)
            string_replace(&version, json_string(pass, "version"));
    }
    if (is_answered && !version)
        report_error(report, EXIT_USAGE, "the daemon has no pass named %s", pass_name);
    cJSON_Delete(answer);
    scd_result_free(result);
    return version;
}
