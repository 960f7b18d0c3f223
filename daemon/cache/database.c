#include "daemon/cache/database.h"

#include <sqlite3.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "daemon/log.h"
#include "support/clock.h"
#include "support/file.h"

enum {
    BUSY_MILLISECONDS = 1000,
    REOPEN_MICROSECONDS = 1000000,
    MOST_UNWRITTEN_USES = 8192
};

/* Values stand apart, so that noting a use does not rewrite them. Checksums make up for not
 * syncing: after a power cut, what is damaged is found and dropped. */
static const char schema[] =
    "PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
    "PRAGMA synchronous = OFF; PRAGMA journal_size_limit = 1048576; PRAGMA secure_delete = OFF;"
    "PRAGMA wal_autocheckpoint = 128; PRAGMA cell_size_check = ON;"
    "CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, key BLOB UNIQUE, used INTEGER);"
    "CREATE TABLE IF NOT EXISTS payloads (id INTEGER PRIMARY KEY, checksum INTEGER, value BLOB);"
    "CREATE INDEX IF NOT EXISTS by_use ON entries (used);"
    "CREATE TRIGGER IF NOT EXISTS drop_payload AFTER DELETE ON entries"
    "  BEGIN DELETE FROM payloads WHERE id = old.id; END;";

typedef enum {
    GET,
    PUT_ENTRY,
    PUT_PAYLOAD,
    TOUCH,
    EVICT,
    SIZE,
    COUNT,
    BEGIN,
    COMMIT,
    QUERY_COUNT
} Query;

static const char *const queries[QUERY_COUNT] = {
    [GET] = "SELECT checksum, value FROM entries JOIN payloads USING (id) WHERE key = ?",
    [PUT_ENTRY] = "INSERT INTO entries (key, used) VALUES (?1, ?2)"
                  " ON CONFLICT (key) DO UPDATE SET used = ?2",
    [PUT_PAYLOAD] = "REPLACE INTO payloads SELECT id, ?2, ?3 FROM entries WHERE key = ?1",
    [TOUCH] = "UPDATE entries SET used = ?2 WHERE key = ?1",
    [EVICT] = "DELETE FROM entries WHERE id = (SELECT id FROM entries ORDER BY used LIMIT 1)",
    [SIZE] = "SELECT (page_count - freelist_count) * page_size, freelist_count * page_size"
             " FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
    [COUNT] = "SELECT count(*) FROM entries",
    [BEGIN] = "BEGIN IMMEDIATE",
    [COMMIT] = "COMMIT",
};

typedef struct {
    Digest key;
    int64_t time;
} Use;

struct Database {
    char *directory, *path;
    uint64_t most_bytes;
    sqlite3 *sqlite; /* NULL while closed */
    sqlite3_stmt *statements[QUERY_COUNT];
    uint64_t next_open_time;
    bool damaged, writes_refused, has_warned;
    Use *uses;
    size_t use_count;
    uint64_t room; /* bytes that can surely be put before the size is worth asking for */
};

static int64_t wall_microseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static int64_t checksum(const Digest *key, Bytes value)
{
    return (int64_t)XXH3_64bits_withSeed(value.data, value.size, XXH3_64bits(key, sizeof *key));
}

static bool succeeded(Database *database, int code)
{
    code &= 0xFF;
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    /* One wrong byte in its header makes a file read-only for good. */
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR ||
        (code == SQLITE_READONLY && access(database->path, W_OK) == 0))
        database->damaged = true;
    if (code != SQLITE_BUSY && !database->has_warned) {
        database->has_warned = true;
        log_event("warning", "cache-trouble", "path", database->path, "cause", sqlite3_errstr(code),
                  NULL);
    }
    return false;
}

static void close_file(Database *database)
{
    static const char *const suffixes[] = {"", "-wal", "-shm"};

    for (Query query = 0; query < QUERY_COUNT; query++)
        sqlite3_finalize(database->statements[query]);
    memset(database->statements, 0, sizeof database->statements);
    sqlite3_close(database->sqlite);
    database->sqlite = NULL;
    database->room = 0;
    for (size_t i = 0; database->damaged && i < COUNT_OF(suffixes); i++) {
        char *path = string_format("%s%s", database->path, suffixes[i]);
        file_remove(path);
        free(path);
    }
    database->damaged = false;
}

static bool open_file(Database *database)
{
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;

    directory_make(database->directory, 0700);
    /* SQLite would go by the umask, which the loop's thread widens to make a shared socket. */
    file_touch(database->path);
    bool ok =
        succeeded(database, sqlite3_open_v2(database->path, &database->sqlite, flags, NULL)) &&
        succeeded(database, sqlite3_busy_timeout(database->sqlite, BUSY_MILLISECONDS)) &&
        succeeded(database, sqlite3_exec(database->sqlite, schema, NULL, NULL, NULL));
    for (Query query = 0; ok && query < QUERY_COUNT; query++)
        ok = succeeded(database, sqlite3_prepare_v2(database->sqlite, queries[query], -1,
                                                    &database->statements[query], NULL));
    return ok;
}

static bool is_open(Database *database)
{
    int moved = 0;

    if (database->sqlite && sqlite3_get_autocommit(database->sqlite))
        sqlite3_file_control(database->sqlite, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (database->damaged || moved)
        close_file(database);
    if (database->sqlite || clock_microseconds() < database->next_open_time)
        return database->sqlite != NULL;
    /* The second try is on a new file if the first was damaged, or after another daemon's turn. */
    for (int attempt = 0; attempt < 2; attempt++) {
        if (open_file(database))
            return true;
        close_file(database);
    }
    database->next_open_time = clock_microseconds() + REOPEN_MICROSECONDS;
    return false;
}

static sqlite3_stmt *with_key(Database *database, Query query, const Digest *key)
{
    sqlite3_bind_blob(database->statements[query], 1, key, sizeof *key, SQLITE_STATIC);
    return database->statements[query];
}

/* `numbers`, if not NULL, gets the first two columns. */
static bool execute(Database *database, Query query, uint64_t numbers[2])
{
    sqlite3_stmt *statement = database->statements[query];
    bool ok = succeeded(database, sqlite3_step(statement));

    for (int i = 0; numbers && i < 2; i++)
        numbers[i] = ok ? (uint64_t)sqlite3_column_int64(statement, i) : 0;
    sqlite3_reset(statement);
    return ok;
}

/* After one refusal, the rest of the batch is dropped rather than wait again for each. */
static bool begin_writing(Database *database)
{
    if (database->writes_refused || !is_open(database))
        return false;
    if (sqlite3_get_autocommit(database->sqlite) && !execute(database, BEGIN, NULL))
        database->writes_refused = true;
    return !database->writes_refused;
}

bool database_get(Database *database, const Digest *key, Buffer *value)
{
    if (!is_open(database))
        return false;

    sqlite3_stmt *statement = with_key(database, GET, key);
    int code = sqlite3_step(statement);
    bool found = succeeded(database, code) && code == SQLITE_ROW;
    if (found) {
        Bytes stored = {sqlite3_column_blob(statement, 1), 0};
        stored.size = (size_t)sqlite3_column_bytes(statement, 1);
        found = sqlite3_column_int64(statement, 0) == checksum(key, stored);
        if (found)
            buffer_append_bytes(value, stored);
    }
    sqlite3_reset(statement);
    if (found) {
        database->uses = memory_extend(database->uses, database->use_count, sizeof *database->uses);
        database->uses[database->use_count++] = (Use){*key, wall_microseconds()};
    }
    return found;
}

void database_put(Database *database, const Digest *key, Bytes value)
{
    enum {
        MOST_OVERHEAD = 16384
    };

    if (value.size > database->most_bytes / 2 || !begin_writing(database))
        return;
    sqlite3_bind_int64(with_key(database, PUT_ENTRY, key), 2, wall_microseconds());
    sqlite3_stmt *payload = with_key(database, PUT_PAYLOAD, key);
    sqlite3_bind_int64(payload, 2, checksum(key, value));
    sqlite3_bind_blob64(payload, 3, value.data, value.size, SQLITE_STATIC);
    if (execute(database, PUT_ENTRY, NULL))
        execute(database, PUT_PAYLOAD, NULL);
    database->room -=
        value.size + MOST_OVERHEAD < database->room ? value.size + MOST_OVERHEAD : database->room;
}

static void evict(Database *database)
{
    enum {
        USED,
        FREE,
        MOST_ROOM_TRUSTED = 4 << 20
    };
    uint64_t size[2] = {}, target = database->most_bytes / 10 * 9;

    if (database->room || !execute(database, SIZE, size))
        return;
    if (size[USED] > database->most_bytes)
        while (size[USED] > target && execute(database, EVICT, NULL) &&
               sqlite3_changes(database->sqlite) && execute(database, SIZE, size))
            ;
    if (size[USED] + size[FREE] > database->most_bytes)
        sqlite3_exec(database->sqlite, "PRAGMA incremental_vacuum", NULL, NULL, NULL);
    /* Another daemon may be filling the same file, so the figure is not trusted for long. */
    database->room = size[USED] < database->most_bytes ? database->most_bytes - size[USED] : 0;
    if (database->room > MOST_ROOM_TRUSTED)
        database->room = MOST_ROOM_TRUSTED;
}

void database_flush(Database *database, bool with_uses)
{
    bool has_puts = database->sqlite && !sqlite3_get_autocommit(database->sqlite);

    if (has_puts || (with_uses && database->use_count) ||
        database->use_count > MOST_UNWRITTEN_USES) {
        if (begin_writing(database)) {
            for (const Use *use = database->uses; use < database->uses + database->use_count;
                 use++) {
                sqlite3_bind_int64(with_key(database, TOUCH, &use->key), 2, use->time);
                execute(database, TOUCH, NULL);
            }
            evict(database);
            if (!execute(database, COMMIT, NULL))
                sqlite3_exec(database->sqlite, "ROLLBACK", NULL, NULL, NULL);
        }
        database->use_count = 0;
    }
    database->writes_refused = false;
}

bool database_has_unwritten_uses(const Database *database)
{
    return database->use_count > 0;
}

void database_clear(Database *database)
{
    database_flush(database, false);
    if (!is_open(database))
        return;
    /* A file that cannot be emptied, on a full disk for one, is removed instead. */
    database->damaged =
        sqlite3_exec(database->sqlite,
                     "BEGIN IMMEDIATE; DELETE FROM payloads; DELETE FROM entries; COMMIT;"
                     "PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)",
                     NULL, NULL, NULL) != SQLITE_OK;
}

DatabaseUsage database_usage(Database *database)
{
    uint64_t count[2] = {}, size[2] = {};

    database_flush(database, false);
    bool usable =
        is_open(database) && execute(database, COUNT, count) && execute(database, SIZE, size);
    return (DatabaseUsage){count[0], size[0], usable};
}

Database *database_new(const char *directory, uint64_t most_bytes)
{
    Database *database = memory_zeroed(1, sizeof *database);

    database->directory = string_copy(directory);
    char *path = string_format("%s/results.sqlite", directory);
    database->path = path_for_library(path);
    free(path);
    database->most_bytes = most_bytes;
    return database;
}

void database_resize(Database *database, uint64_t most_bytes)
{
    database->most_bytes = most_bytes;
    database->room = 0;
}

void database_free(Database *database)
{
    database_flush(database, true);
    close_file(database);
    free(database->directory);
    free(database->path);
    free(database->uses);
    free(database);
}
