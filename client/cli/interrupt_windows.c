#include "client/cli/interrupt.h"

#include <stdatomic.h>

#include "protocol/status.h"
#include "support/process.h"
#include "support/win32.h"

static atomic_bool is_put_off, happened;

static BOOL WINAPI on_control(DWORD event)
{
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        return FALSE;
    happened = true;
    if (!atomic_exchange(&is_put_off, false))
        process_end(EXIT_INTERRUPTED);
    return TRUE;
}

void interrupt_catch(void)
{
    is_put_off = true;
    /* Windows keeps a handler as often as it is added. */
    SetConsoleCtrlHandler(on_control, FALSE);
    SetConsoleCtrlHandler(on_control, TRUE);
}

bool interrupt_happened(void)
{
    return happened;
}

void interrupt_release(void)
{
    is_put_off = false;
}
