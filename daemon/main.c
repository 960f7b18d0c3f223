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
        "Usage: shadercd [--config FILE] [--socket PATH] [--farm] [--check] [--detach]\n"
        "Serves shader compiles from warm, isolated workers, until SIGTERM or shaderc-cli stop.\n\n"
        "  --config FILE   the YAML config (SHADERCD_CONFIG, else ~/.config/shadercd/config.yaml)\n"
        "  --socket PATH   where to listen (SHADERCD_SOCKET, else the user's default)\n"
        "  --farm          also compile the jobs that other daemons send through Redis\n"
        "  --make-key NAME write a new key for a group on Redis, as NAME.key and NAME.pub\n"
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

static int make_key(const char *name)
{
    Buffer error = {};
    bool ok = sodium_init() >= 0 && remote_make_key(name, &error);

    if (ok)
        printf(
            "wrote %s.key, for those who may write results, and %s.pub, for those who only read\n",
            name, name);
    else
        fprintf(stderr, "shadercd: error: %s\n", buffer_string(&error));
    buffer_free(&error);
    return ok ? EXIT_DONE : EXIT_USAGE;
}

typedef struct {
    const char *config_file, *socket;
    bool is_farm, detach, only_check;
} Choices;

static int serve(const Choices *choices)
{
    char *config_at = choices->config_file ? path_absolute(choices->config_file) : config_path();
    char *socket_at = NULL;
    Buffer error = {};
    Config config;
    Remote *remote = NULL;
    int exit_code = config_load(config_at, &config, &error) &&
                            remote_load(&config, choices->is_farm, &remote, &error)
                        ? EXIT_DONE
                        : EXIT_USAGE;

    if (!exit_code && !choices->only_check &&
        !(socket_at = choose_socket(choices->socket, &config, config_at, &error)))
        exit_code = EXIT_NO_DAEMON;
    if (exit_code)
        fprintf(stderr, "shadercd: error: %s\n", buffer_string(&error));
    if (exit_code || choices->only_check) {
        config_free(&config);
    } else {
        DaemonSetup setup = {socket_at, config_at, choices->detach,
                             choices->detach ? detach_finish : stay_attached, remote};
        remote_hide_environment();
        /* It must not keep the directory that it was started in from being unmounted. */
        exit_code = chdir("/") == 0 ? daemon_run(&setup, &config) : EXIT_NO_DAEMON;
    }
    buffer_free(&error);
    remote_free(remote);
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
        {"farm", no_argument, NULL, 'f'},         {"make-key", required_argument, NULL, 'm'},
        {"help", no_argument, NULL, 'h'},         {},
    };
    char **arguments = process_begin(&count, arguments_as_given);
    Choices choices = {};

    for (int option; (option = getopt_long(count, arguments, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'c':
            choices.config_file = optarg;
            break;
        case 's':
            choices.socket = optarg;
            break;
        case 'k':
            choices.only_check = true;
            break;
        case 'd':
            choices.detach = true;
            break;
        case 'f':
            choices.is_farm = true;
            break;
        case 'm':
            return make_key(optarg);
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
    if (choices.detach && choices.is_farm) {
        fputs(
            "shadercd: error: --farm cannot go with --detach, which exits when it has no clients\n",
            stderr);
        return EXIT_USAGE;
    }
    if (choices.detach)
        detach_begin(arguments);
    machine_prepare();
    /* This picks the fastest BLAKE2b for the processor. */
    if (sodium_init() < 0)
        return EXIT_NO_DAEMON;
    return serve(&choices);
}
