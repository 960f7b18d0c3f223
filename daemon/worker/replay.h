/* Runs a replay bundle's job in this very process, with no fork, sandbox or limits, so that a
 * debugger sees the compiler crash. The compilers come from the environment. */
#pragma once

/* Prints the diagnostics, and returns the exit status. */
int replay_in_foreground(const char *bundle_path);
