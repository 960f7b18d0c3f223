/* Where each system keeps DXC, and how what DXC does behind its interfaces' back is caught. */
#pragma once

#include "support/string_list.h"

void dxc_list_usual_places(StringList *libraries);

/* Call once for each library that has been loaded, before it compiles. */
void dxc_prepare_library(void *library);
