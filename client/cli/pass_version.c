#include "client/cli/pass_version.h"

#include <string.h>

#include "protocol/result.h"

cJSON *ask_daemon(scd_client *client, const char *command, Report *report)
{
    scd_result *result = scd_command(client, command);
    Bytes text = output_bytes(result, OUTPUT_OBJECT);
    cJSON *answer = cJSON_ParseWithLength(text.data, text.size);

    if (scd_result_status(result) != SCD_OK)
        report_error(report, status_exit_code((Status)scd_result_status(result)), "%s",
                     scd_result_message(result));
    scd_result_free(result);
    return answer;
}

const cJSON *described_passes(scd_client *client, Report *report)
{
    static cJSON *answer;

    if (!answer)
        answer = ask_daemon(client, "passes", report);
    return answer;
}

char *pass_version(scd_client *client, const char *pass_name, Report *report)
{
    const cJSON *answer = described_passes(client, report), *pass;

    cJSON_ArrayForEach (pass, cJSON_GetObjectItemCaseSensitive(answer, "passes")) {
        const char *name = json_string(pass, "name");

        if (name && strcmp(name, pass_name) == 0)
            return string_copy(json_string(pass, "version"));
    }
    if (answer)
        report_error(report, EXIT_USAGE, "the daemon has no pass named %s", pass_name);
    return NULL;
}
