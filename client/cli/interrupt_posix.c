#include "client/cli/interrupt.h"

#include <signal.h>
#include <stddef.h>

#include "support/memory.h"

static const int signals[] = {SIGINT, SIGTERM};
static struct sigaction earlier[COUNT_OF(signals)];
static volatile sig_atomic_t happened;

static void on_signal(int signal_number)
{
    happened = 1;
}

void interrupt_catch(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = (int)SA_RESETHAND};

    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &action, &earlier[i]);
}

bool interrupt_happened(void)
{
    return happened;
}

void interrupt_release(void)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &earlier[i], NULL);
}
