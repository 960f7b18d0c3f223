/* Tells whether an application could swap a DXIL shader in for the DXBC that it came from. */
#pragma once

#include "passes/dxbc/interface.h"

/* Describes the first difference, for the caller to free; NULL when there is none. */
char *interface_difference(const Interface *source, const Interface *converted);

/* Whether it has a binding of this class, shape, space and range. */
bool interface_has_binding(const Interface *interface, const Binding *binding);

/* NULL when there is none. Semantic names are equal in any letter case. */
const SignatureElement *signature_find(const Signature *signature, Bytes name, uint32_t index,
                                       uint32_t stream);
