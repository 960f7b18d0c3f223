/* Forks children on the daemon's orders, kills them, and reports how they ended. It allocates
 * nothing, so each child starts from the same memory. */
#pragma once

/* Serves the orders on CONTROL_DESCRIPTOR, and exits when the daemon closes it. Returns only in a
 * child, whose own channel is then at CONTROL_DESCRIPTOR and who dies with this process. */
void nursery_serve(void);
