#include "daemon/pool/internal.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

void template_tidy(Template *template)
{
    Pool *pool = template->pool;
    bool has_jobs = template->runs.count > (template->spare ? 1u : 0u);

    if (has_jobs || (template->forker && pool->templates.count <= pool->most_templates))
        return;
    if (template->spare)
        run_free(template->spare);
    if (template->forker)
        forker_close(template->forker);
    if (pool->base)
        forker_kill(pool->base, template->number);
    list_remove(&template->link);
    free(template->dialect);
    free(template);
    pool_free_if_done(pool);
}

static Run *find_run(const Template *template, uint64_t number)
{
    LIST_FOR_EACH (link, &template->runs) {
        Run *run = link->item;
        if (run->number == number)
            return run;
    }
    return NULL;
}

static void on_event(void *owner, const Control *message, Bytes extra)
{
    Template *template = owner;

    if (!message) {
        forker_close(template->forker);
        template->forker = NULL;
        LIST_FOR_EACH (link, &template->runs)
            run_process_ended(link->item, NULL);
        template_tidy(template);
    } else if (message->kind == CONTROL_READY) {
        template->is_warm = true;
        LIST_FOR_EACH (link, &template->runs)
            if (link->item != template->spare)
                run_start_clock(link->item);
    } else if (find_run(template, message->child)) {
        run_process_ended(find_run(template, message->child), message);
    }
}

static Template *template_fork(Pool *pool, const Request *dialect, const char *key)
{
    Template *template = memory_zeroed(1, sizeof *template);
    Buffer greeting = {};
    int channel = -1, quiet = open("/dev/null", O_WRONLY | O_CLOEXEC);

    loadout_encode_dialect(dialect, &greeting);
    *template = (Template){.pool = pool, .dialect = string_copy(key), .number = ++pool->last_child};
    list_append(&pool->templates, &template->link, template);
    if (pool->base && quiet >= 0)
        template->forker =
            forker_open(pool->loop, buffer_bytes(&greeting), on_event, template, &channel);
    /* If the order fails, closing the other end shows as the template's death. */
    if (template->forker) {
        forker_fork(pool->base, template->number, channel, quiet);
        close(channel);
    } else {
        template_tidy(template);
        template = NULL;
    }
    if (quiet >= 0)
        close(quiet);
    buffer_free(&greeting);
    return template;
}

static void evict_beyond_limit(Pool *pool, const Template *kept)
{
    for (Link *link = pool->templates.first, *next; link && link->item != kept; link = next) {
        next = link->next;
        template_tidy(link->item);
    }
}

Template *template_for(Pool *pool, const Request *dialect)
{
    Template *found = NULL;
    Buffer key = {};

    loadout_name_dialect(dialect, &key);
    LIST_FOR_EACH (link, &pool->templates) {
        Template *template = link->item;
        if (template->forker && strcmp(template->dialect, buffer_string(&key)) == 0)
            found = template;
    }
    if (found)
        list_append(&pool->templates, &found->link, found);
    else if ((found = template_fork(pool, dialect, buffer_string(&key))))
        evict_beyond_limit(pool, found);
    buffer_free(&key);
    return found;
}
