/* pool-shaderc PARALLEL JOBS, and pool-dxc likewise. */
#include "tests/bench/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "support/file.h"

typedef struct {
    const Job *jobs;
    size_t count;
    atomic_size_t next;
} Queue;

static void *work(void *context)
{
    Queue *queue = context;

    for (size_t i; (i = queue->next++) < queue->count;) {
        Buffer source = {};

        if (file_read(queue->jobs[i].fields[FIELD_SOURCE], SIZE_MAX, &source) == 0)
            pool_compile(&queue->jobs[i], buffer_bytes(&source));
        buffer_free(&source);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        job_give_up("usage: %s PARALLEL JOBS", argv[0]);

    size_t parallel = job_parallelism(argv[1]);
    pthread_t *threads = memory_zeroed(parallel, sizeof *threads);
    Queue queue = {};

    queue.jobs = job_file_read(argv[2], &queue.count);
    pool_load_compiler();
    for (size_t i = 0; i < parallel; i++) {
        int error = pthread_create(&threads[i], NULL, work, &queue);
        if (error)
            job_give_up("cannot start a thread: %s", strerror(error));
    }
    for (size_t i = 0; i < parallel; i++)
        pthread_join(threads[i], NULL);
    _exit(0); /* the peer is not charged for tearing down */
}
