#include "client/cli/interrupt.h"

#include <stdatomic.h>

#include "support/win32.h"

static atomic_bool happened;

static BOOL WINAPI on_control(DWORD event)
{
    return (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT) &&
           !atomic_exchange(&happened, true);
}

void interrupt_catch(void)
{
    SetConsoleCtrlHandler(on_control, TRUE);
}

bool interrupt_happened(void)
{
    return happened;
}

void interrupt_release(void)
{
    SetConsoleCtrlHandler(on_control, FALSE);
}
