/* launch PARALLEL JOBS: runs each job's fields as a command, with no shell, as ninja might at its
 * cheapest. A command's failure is not this program's: its missing output tells. */
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/job_file.h"

int main(int argc, char **argv)
{
    if (argc != 3)
        job_give_up("usage: %s PARALLEL JOBS", argv[0]);

    size_t parallel = job_parallelism(argv[1]), count;
    const Job *jobs = job_file_read(argv[2], &count);

    for (size_t i = 0; i < count; i++) {
        char **command = jobs[i].fields;
        pid_t child;

        if (i >= parallel)
            wait(NULL);
        int error = posix_spawn(&child, command[0], NULL, NULL, command, environ);
        if (error)
            job_give_up("%s: %s", command[0], strerror(error));
    }
    while (wait(NULL) > 0)
        continue;
    return 0;
}
