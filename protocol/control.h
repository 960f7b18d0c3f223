/* What the daemon and a process that forks for it say to each other, one packet at a time. The base
 * worker forks templates and a template forks jobs, so both speak this. */
#pragma once

#include <stdint.h>

enum {
    CONTROL_DESCRIPTOR = 3, /* where the base worker finds its socket */
    CONTROL_LARGEST_PACKET = 192 * 1024,
    CONTROL_MOST_CHILDREN = 4096,

    /* How a job's process tells why it could not send a result. */
    JOB_EXIT_OUT_OF_MEMORY = 97,
    JOB_EXIT_OUT_OF_STACK = 98,
    JOB_EXIT_NO_SANDBOX = 99,
};

typedef enum {
    CONTROL_FORK, /* with two descriptors: the child's channel and its standard error */
    CONTROL_KILL,
    CONTROL_READY,       /* from the base worker, a frame that describes it follows in the packet */
    CONTROL_EXITED,      /* `status` is waitpid's; not sent for a child that was told to end */
    CONTROL_FORK_FAILED, /* `status` is errno */
} ControlKind;

typedef struct {
    uint32_t kind;
    int32_t status;
    uint64_t child; /* the daemon's number for it */
} Control;

/* The second blob of a job's frame, after its source. The frame lies in the job's heap, so what
 * varies between runs of one request has a fixed size and stays out of the JSON. */
typedef struct {
    uint32_t memory_mib;
    uint8_t may_pause, resume, scramble, unused;
} RunTerms;
