#include <getopt.h>
#include <sodium/core.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/daemon.h"
#include "daemon/detach.h"
#include "daemon/machine.h"
#include "daemon/systemd.h"
#include "support/build_id.h"
#include "support/locations.h"

static void print_help(void)
{
    Buffer keys = {};

    config_describe(&keys);
    printf(
        "Usage: shadercd [--config FILE] [--socket PATH] [--check] [--detach]\n"
        "Serves shader compiles from warm, isolated workers, until SIGTERM or shaderc-cli stop.\n\n"
        "  --config FILE   the YAML config (SHADERCD_CONFIG, else ~/.config/shadercd/config.yaml)\n"
        "  --socket PATH   where to listen (SHADERCD_SOCKET, else the user's default)\n"
        "  --check         only read the config, and say what is wrong with it\n"
        "  --detach        run in the background, and exit when idle; clients start it so\n"
        "  --schema        print the config's JSON Schema\n"
        "  --version       print the version\n\n"
        "Config keys, with their defaults:\n%s",
        buffer_string(&keys));
    buffer_free(&keys);
}

static void stay_attached(const char *socket_path)
{
}

/* A lone socket from systemd is the daemon's own, wherever the unit has put it. */
static char *choose_socket(const char *option, const Config *config, const char *config_at,
                           Buffer *error)
{
    char *path = option ? path_absolute(option) : environment_path("SHADERCD_SOCKET");

    if (!path)
        path = string_copy(config->admin_socket);
    if (!path && !config->tenant_count && systemd_socket_count() == 1)
        path = systemd_socket_path(0);
    return path ? path : default_socket_path(config_at, error);
}

static int print_schema(void)
{
    Buffer schema = {};

    config_schema(&schema);
    fputs(buffer_string(&schema), stdout);
    buffer_free(&schema);
    return EXIT_DONE;
}

static int serve(const char *config_file, const char *socket_option, bool detach, bool only_check)
{
    char *config_at = config_file ? path_absolute(config_file) : config_path();
    char *socket_at = NULL;
    Buffer error = {};
    Config config;
    int exit_code = config_load(config_at, &config, &error) ? EXIT_DONE : EXIT_USAGE;

    if (!exit_code && !only_check &&
        !(socket_at = choose_socket(socket_option, &config, config_at, &error)))
        exit_code = EXIT_NO_DAEMON;
    if (exit_code)
        fprintf(stderr, "shadercd: error: %s\n", buffer_string(&error));
    if (exit_code || only_check) {
        config_free(&config);
    } else {
        DaemonSetup setup = {socket_at, config_at, detach, detach ? detach_finish : stay_attached};
        /* It must not keep the directory that it was started in from being unmounted. */
        exit_code = chdir("/") == 0 ? daemon_run(&setup, &config) : EXIT_NO_DAEMON;
    }
    buffer_free(&error);
    free(socket_at);
    free(config_at);
    return exit_code;
}

int main(int count, char **arguments_as_given)
{
    static const struct option options[] = {
        {"config", required_argument, NULL, 'c'}, {"socket", required_argument, NULL, 's'},
        {"check", no_argument, NULL, 'k'},        {"detach", no_argument, NULL, 'd'},
        {"schema", no_argument, NULL, 'j'},       {"version", no_argument, NULL, 'v'},
        {"help", no_argument, NULL, 'h'},         {},
    };
    char **arguments = process_begin(arguments_as_given);
    const char *config_file = NULL, *socket_option = NULL;
    bool detach = false, only_check = false;

    for (int option; (option = getopt_long(count, arguments, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'c':
            config_file = optarg;
            break;
        case 's':
            socket_option = optarg;
            break;
        case 'k':
            only_check = true;
            break;
        case 'd':
            detach = true;
            break;
        case 'j':
            return print_schema();
        case 'v':
            printf("shadercd %s (build %s)\n", build_version, build_id);
            return EXIT_DONE;
        case 'h':
            print_help();
            return EXIT_DONE;
        default:
            return EXIT_USAGE;
        }
    }
    if (optind < count) {
        fprintf(stderr, "shadercd: error: unexpected argument '%s'; see --help\n",
                arguments[optind]);
        return EXIT_USAGE;
    }
    if (detach)
        detach_begin(arguments);
    machine_prepare();
    /* This picks the fastest BLAKE2b for the processor. */
    if (sodium_init() < 0)
        return EXIT_NO_DAEMON;
    return serve(config_file, socket_option, detach, only_check);
}
