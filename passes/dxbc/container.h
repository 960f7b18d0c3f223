/* A bounded reader for the container that DXBC and DXIL share: its parts and its signatures.
 * Everything it returns borrows the container's bytes. Failures are compile errors in a Result. */
#pragma once

#include "protocol/result.h"

typedef struct {
    Bytes bytes;
    uint32_t part_count;
    bool has_checksum; /* for DXIL, whether the validator signed it */
} Container;

typedef enum {
    SIGNATURE_INPUT,
    SIGNATURE_OUTPUT,
    SIGNATURE_PATCH_CONSTANT,
    SIGNATURE_KIND_COUNT,
} SignatureKind;

typedef enum {
    COMPONENT_UINT = 1,
    COMPONENT_INT,
    COMPONENT_FLOAT,
} ComponentType;

typedef enum {
    PRECISION_FULL,
    PRECISION_FLOAT16,
    PRECISION_FLOAT10,
    PRECISION_INT16 = 4,
    PRECISION_UINT16,
} Precision;

/* The row of a value that has a register of its own, such as depth. */
#define SIGNATURE_NO_ROW UINT32_MAX

enum {
    SIGNATURE_ROWS = 32,
    SIGNATURE_STREAMS = 4,
};

typedef struct {
    const char *name;
    uint32_t index;
    uint32_t system_value; /* D3D_NAME. FXC leaves it 0 for the outputs of a pixel shader */
    uint32_t type;         /* a ComponentType; DXIL has more */
    uint32_t row;          /* the register: below SIGNATURE_ROWS, or SIGNATURE_NO_ROW */
    uint32_t stream;       /* below SIGNATURE_STREAMS */
    uint32_t precision;    /* a Precision */
    uint8_t mask;          /* not 0 */
    uint8_t usage_mask;    /* of an input, what is always read; of an output, never written */
    uint8_t interpolation; /* D3D_INTERPOLATION_MODE of a pixel shader's input in an Interface */
} SignatureElement;

typedef struct {
    SignatureElement *elements;
    size_t count;
} Signature;

/* Checks the header, that every part lies inside, and the checksum unless it is all zero. */
bool container_open(Container *container, Bytes bytes, Result *result);

/* Finds the first part with this four-letter name. */
bool container_part(const Container *container, const char *name, Bytes *contents);

/* Reads whichever variant of the signature is there; none gives an empty one. Free it either way.
 */
bool container_signature(const Container *container, SignatureKind kind, Signature *signature,
                         Result *result);
void signature_free(Signature *signature);

/* "input", "output" or "patch constant". */
const char *signature_kind_name(SignatureKind kind);

/* The word at `index` of an array of words, or 0 past its end. */
uint32_t word_at(Bytes words, size_t index);

/* Fails with "corrupt container: " and the cause. Returns false. */
PRINTF_LIKE(2, 3) bool container_corrupt(Result *result, const char *format, ...);
