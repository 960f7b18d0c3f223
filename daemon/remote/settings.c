/* From the config, the environment and the files that they name to a Remote that is yet to start.
 * No message here quotes a password, a key or the URL. */

#include "daemon/remote/internal.h"

#include <string.h>

#include "support/file.h"
#include "support/process.h"

#define URL_VARIABLE "SHADERCD_REDIS"
#define KEY_VARIABLE "SHADERCD_REDIS_KEY"
#define GROUP_VARIABLE "SHADERCD_REDIS_GROUP"

enum {
    LARGEST_SECRET_FILE = 4096,
    LONGEST_GROUP_NAME = 64
};

PRINTF_LIKE(2, 3) static bool fail(Buffer *error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(error, format, arguments);
    va_end(arguments);
    return false;
}

static bool create_file(const char *path, int mode, const Buffer *text, Buffer *error)
{
    uv_fs_t request;
    uv_buf_t part = uv_buf_init(text->data, (unsigned)text->size);
    int file = uv_fs_open(NULL, &request, path, O_WRONLY | O_CREAT | O_EXCL, mode, NULL);
    int outcome = file < 0 ? file : uv_fs_write(NULL, &request, file, &part, 1, 0, NULL);

    if (file >= 0)
        uv_fs_close(NULL, &request, file, NULL);
    return outcome >= 0 || fail(error, "cannot write '%s': %s", path, uv_strerror(outcome));
}

bool remote_make_key(const char *name, Buffer *error)
{
    char *secret_path = string_format("%s.key", name), *public_path = string_format("%s.pub", name);
    Buffer secret_text = {}, public_text = {};

    group_key_generate(&secret_text, &public_text);
    bool ok = create_file(secret_path, 0600, &secret_text, error);
    if (ok && !(ok = create_file(public_path, 0644, &public_text, error)))
        file_remove(secret_path);
    buffer_free(&secret_text);
    buffer_free(&public_text);
    free(secret_path);
    free(public_path);
    return ok;
}

/* Gives the first line that is not empty, or NULL. */
static char *read_secret(Remote *remote, const char *what, const char *path, Buffer *error)
{
    Buffer text = {};
    int failure = file_read(path, LARGEST_SECRET_FILE, &text);
    Bytes rest = bytes_without_bom(buffer_bytes(&text)), line = {};
    char *secret = NULL;

    string_list_add(&remote->files, path);
    while (!line.size && bytes_take_line(&rest, &line))
        ;
    /* A key that was pasted in place of its file's name must not be shown. */
    if (failure && strstr(path, "shadercd-secret-"))
        fail(error, "'key_file' takes the name of a file, not the key");
    else if (failure)
        fail(error, "cannot read the %s file '%s': %s", what, path, strerror(failure));
    else if (memchr(buffer_string(&text), '\0', text.size))
        fail(error, "the %s file '%s' is UTF-16 or binary; save it as UTF-8", what, path);
    else if (!line.size)
        fail(error, "the %s file '%s' is empty", what, path);
    else
        secret = bytes_to_string(line);
    buffer_free(&text);
    return secret;
}

static bool load_server(Remote *remote, const RedisConfig *config, Buffer *error)
{
    const char *variable = environment_value(URL_VARIABLE);
    Server *server = &remote->server;
    ServerUrl *url = &server->url;
    const char *problem = url_parse(variable ? variable : config->url, url);

    server->timeout_ms = config->timeout_ms;
    if (problem)
        return fail(error, "%s is not a server's URL: %s", variable ? URL_VARIABLE : "'redis.url'",
                    problem);
    if (!url->password && config->password_file &&
        !(url->password = read_secret(remote, "password", config->password_file, error)))
        return false;
    /* As redis-cli has it, a lone word before the '@' is a password. */
    if (!url->password) {
        url->password = url->user;
        url->user = NULL;
    }
    if (config->ca_file && !url->uses_tls)
        return fail(error, "'redis.ca_file' is set, but the URL does not start with rediss://");
    if (config->ca_file)
        string_list_add(&remote->files, config->ca_file);
    return !url->uses_tls || (server->trust = tls_trust_new(config->ca_file, error));
}

static bool load_key(RemoteGroup *group, const char *variable, const char *path, Buffer *error)
{
    if (variable)
        return group_key_parse(bytes_without_bom(bytes_of_string(variable)), &group->key) ||
               fail(error, KEY_VARIABLE " must hold the text of a .key or .pub file from "
                                        "shadercd --make-key");
    if (!path)
        return fail(error,
                    "the shared cache needs the key of group '%s'. Make one with: shadercd "
                    "--make-key NAME; then name its file in 'key_file' under 'redis', or put its "
                    "text in " KEY_VARIABLE,
                    group->name);

    char *text = read_secret(group->remote, "key", path, error);
    bool ok = text && (group_key_parse(bytes_of_string(text), &group->key) ||
                       fail(error, "'%s' is not a key file from shadercd --make-key", path));
    free(text);
    return ok;
}

/* It must not be able to reach into another group's prefix, or act as a pattern in an ACL. */
static bool is_group_name(const char *name)
{
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.");

    return size && size <= LONGEST_GROUP_NAME && !name[size];
}

static bool load_group(Remote *remote, const RedisGroupConfig *config, Buffer *error)
{
    bool is_own = !config->trust_group;
    const char *name = is_own ? environment_value(GROUP_VARIABLE) : NULL;
    RemoteGroup *group = &remote->groups[remote->group_count++];

    if (!name)
        name = config->name ? config->name : is_own ? "default" : config->trust_group;
    *group = (RemoteGroup){
        .remote = remote,
        .name = string_copy(name),
        .trust_group = trust_group_named(config->trust_group),
    };
    if (!is_group_name(name))
        return fail(error,
                    "a group's name takes up to %d letters, digits, '-', '_' and '.', "
                    "not '%s'",
                    LONGEST_GROUP_NAME, name);
    if (!load_key(group, is_own ? environment_value(KEY_VARIABLE) : NULL, config->key_file, error))
        return false;
    group->may_write = group->key.can_sign && !config->read_only;
    group->may_send_source = group->may_write && config->send_source;
    return true;
}

static bool load_groups(Remote *remote, const RedisConfig *config, Buffer *error)
{
    bool any_writes = false;

    remote->groups = memory_zeroed(config->group_count + 1, sizeof *remote->groups);
    /* A host may share its tenants' results and have none of its own to share. */
    if ((!config->group_count || config->own.key_file || environment_value(KEY_VARIABLE)) &&
        !load_group(remote, &config->own, error))
        return false;
    for (size_t i = 0; i < config->group_count; i++)
        if (!load_group(remote, &config->groups[i], error))
            return false;
    for (size_t i = 0; i < remote->group_count; i++)
        any_writes |= remote->groups[i].may_write;
    return !remote->is_farm || any_writes ||
           fail(error, "--farm signs results, so it needs a group with its secret key, and "
                       "without 'read_only'");
}

static uint64_t stamp_of(const StringList *files)
{
    uint64_t stamp = 0;

    for (size_t i = 0; i < files->count; i++)
        stamp = stamp * 31 + file_stamp(files->items[i]);
    return stamp;
}

bool remote_load(const Config *config, bool is_farm, Remote **remote, Buffer *error)
{
    *remote = NULL;
    if (!config->redis.url && !environment_value(URL_VARIABLE))
        return !is_farm ||
               fail(error, "--farm needs a server: set " URL_VARIABLE " or 'redis.url'");
    if (!config->cache_enabled || !config->cache_directory)
        return fail(error, "the shared cache lies behind the local one, which %s",
                    config->cache_enabled ? "has no directory; set SHADERCD_CACHE_DIR"
                                          : "'cache.enabled' turns off");
    *remote = memory_zeroed(1, sizeof **remote);
    (*remote)->is_farm = is_farm;
    if (!load_server(*remote, &config->redis, error) ||
        !load_groups(*remote, &config->redis, error))
        return false;
    (*remote)->files_stamp = stamp_of(&(*remote)->files);
    return true;
}

void remote_hide_environment(void)
{
    static const char *const names[] = {URL_VARIABLE, KEY_VARIABLE};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *value = getenv(names[i]);
        if (value) {
            memset(value, 0, strlen(value));
            uv_os_unsetenv(names[i]);
        }
    }
}

bool remote_is_stale(const Remote *remote)
{
    return remote && stamp_of(&remote->files) != remote->files_stamp;
}

void remote_free(Remote *remote)
{
    if (!remote)
        return;
    for (size_t i = 0; i < remote->group_count; i++) {
        free(remote->groups[i].name);
        free(remote->groups[i].trust_group);
    }
    free(remote->groups);
    url_free(&remote->server.url);
    tls_trust_free(remote->server.trust);
    string_list_free(&remote->files);
    free(remote->trouble);
    free(remote);
}
