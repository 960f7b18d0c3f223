/* Edits the metadata of a DXIL module in LLVM's text form, to say what HLSL has no words for. */
#pragma once

#include "passes/dxbc/interface.h"

/* Appends `module` with each signature element at the source's register and components, and with
 * the source's root signature. False when the text is not laid out as DXC prints it. */
bool metadata_restore(Bytes module, const Interface *source, Buffer *edited);
