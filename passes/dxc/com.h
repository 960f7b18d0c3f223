/* Just enough COM to call DXC from C. An object's first word points to its table of methods, each
 * of which takes the object first. Whoever receives an object releases it. */
#pragma once

#include <wchar.h>

#include "support/bytes.h"

typedef int32_t HResult; /* negative for a failure */

#define COM_NO_INTERFACE ((HResult)0x80004002)
#define COM_FAILED ((HResult)0x80004005)
#define COM_INVALID_ARGUMENT ((HResult)0x80070057)

typedef struct {
    uint32_t first;
    uint16_t second, third;
    uint8_t rest[8];
} Guid;

typedef void (*ComMethod)(void);

typedef struct {
    const ComMethod *methods;
} Com;

/* The method in a slot, as a function of the given type; slots 0 to 2 are IUnknown's.
 *     COM_METHOD(HResult(Com *, uint32_t *), object, 4)(object, &count) */
#define COM_METHOD(signature, object, slot) ((typeof(signature) *)(object)->methods[slot])

enum {
    CODE_PAGE_UNKNOWN = 0,
    CODE_PAGE_UTF8 = 65001,
};

/* The slots of IDxcOperationResult. */
enum {
    OPERATION_STATUS = 3,
    OPERATION_OBJECT = 4,
    OPERATION_ERRORS = 5,
};

typedef struct {
    const void *data;
    size_t size;
    uint32_t code_page;
} DxcBuffer;

typedef HResult CreateInstance(const Guid *class_id, const Guid *interface_id, Com **object);

extern const Guid CLSID_DXC_COMPILER, IID_DXC_COMPILER, IID_DXC_COMPILER3, IID_DXC_RESULT;
extern const Guid CLSID_DXC_UTILS, IID_DXC_UTILS, IID_DXC_BLOB;

/* NULL when the object lacks the interface. */
Com *com_query(Com *object, const Guid *interface_id);
/* Accepts NULL. */
void com_release(Com *object);

/* The contents of an IDxcBlob, which last until it is released. NULL is empty. */
Bytes com_blob_bytes(Com *blob);

/* Both give NULL for text that is not Unicode. The caller frees the copy. */
wchar_t *com_widen(const char *text);
char *com_narrow(const wchar_t *text);
/* Frees a BSTR. */
void com_free_string(wchar_t *string);

/* An IDxcBlob that borrows the bytes, and leaves their encoding for DXC to tell as for a file. */
NEVER_NULL Com *com_blob_new(Bytes bytes);

/* IUnknown's first method for an object of ours that has one interface. */
HResult com_answer_query(Com *object, const Guid *own, const Guid *wanted, Com **answer);
