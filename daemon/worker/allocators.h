/* Stand-ins for every allocator that a DLL may import, and the blocks that it has from the real
 * ones. Those are never freed, since putting its variables back brings their pointers back too. */
#pragma once

#include "daemon/worker/modules.h"
#include "support/win32.h"

void allocators_replace(HMODULE module, const Regions *variables);

/* Every block in use in the system's heaps, by address. */
Regions allocators_list_blocks(void);
