#include "passes/dxc/com.h"

#include <string.h>

const Guid CLSID_DXC_COMPILER = {
    0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
const Guid IID_DXC_COMPILER = {
    0xa005a9d9, 0xb8bb, 0x4594, {0xb5, 0xc9, 0x0e, 0x63, 0x3b, 0xec, 0x4d, 0x37}};
const Guid IID_DXC_COMPILER3 = {
    0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
const Guid IID_DXC_RESULT = {
    0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};
const Guid CLSID_DXC_UTILS = {
    0x6245d6af, 0x66e0, 0x48fd, {0x80, 0xb4, 0x4d, 0x27, 0x17, 0x96, 0x74, 0x8c}};
const Guid IID_DXC_UTILS = {
    0x4605c4cb, 0x2019, 0x492a, {0xad, 0xa4, 0x65, 0xf2, 0x0b, 0xb7, 0xd6, 0x7f}};
const Guid IID_DXC_BLOB = {
    0x8ba5fb08, 0x5195, 0x40e2, {0xac, 0x58, 0x0d, 0x98, 0x9c, 0x3a, 0x01, 0x02}};
static const Guid IID_UNKNOWN = {0, 0, 0, {0xc0, 0, 0, 0, 0, 0, 0, 0x46}};

enum {
    UNKNOWN_QUERY,
    UNKNOWN_ADD_REFERENCE,
    UNKNOWN_RELEASE,
    BLOB_POINTER,
    BLOB_SIZE,
};

Com *com_query(Com *object, const Guid *interface_id)
{
    Com *answer = NULL;
    HResult status = COM_METHOD(HResult(Com *, const Guid *, Com **), object,
                                UNKNOWN_QUERY)(object, interface_id, &answer);

    return status < 0 ? NULL : answer;
}

void com_release(Com *object)
{
    if (object)
        COM_METHOD(unsigned long(Com *), object, UNKNOWN_RELEASE)(object);
}

Bytes com_blob_bytes(Com *blob)
{
    const char *data = blob ? COM_METHOD(const char *(Com *), blob, BLOB_POINTER)(blob) : NULL;

    if (!data)
        return bytes_of_string("");
    return (Bytes){data, COM_METHOD(size_t(Com *), blob, BLOB_SIZE)(blob)};
}

HResult com_answer_query(Com *object, const Guid *own, const Guid *wanted, Com **answer)
{
    *answer = NULL;
    if (memcmp(wanted, own, sizeof(Guid)) != 0 && memcmp(wanted, &IID_UNKNOWN, sizeof(Guid)) != 0)
        return COM_NO_INTERFACE;
    COM_METHOD(unsigned long(Com *), object, UNKNOWN_ADD_REFERENCE)(object);
    *answer = object;
    return 0;
}

typedef struct {
    Com com;
    unsigned long references;
    Bytes bytes;
} Blob;

static HResult blob_query(Com *object, const Guid *wanted, Com **answer)
{
    return com_answer_query(object, &IID_DXC_BLOB, wanted, answer);
}

static unsigned long blob_add_reference(Com *object)
{
    return ++((Blob *)object)->references;
}

static unsigned long blob_release(Com *object)
{
    unsigned long left = --((Blob *)object)->references;

    if (left == 0)
        free(object);
    return left;
}

static const char *blob_pointer(Com *object)
{
    return ((Blob *)object)->bytes.data;
}

static size_t blob_size(Com *object)
{
    return ((Blob *)object)->bytes.size;
}

Com *com_blob_new(Bytes bytes)
{
    static const ComMethod methods[] = {(ComMethod)blob_query, (ComMethod)blob_add_reference,
                                        (ComMethod)blob_release, (ComMethod)blob_pointer,
                                        (ComMethod)blob_size};
    Blob *blob = memory_zeroed(1, sizeof(*blob));

    *blob = (Blob){{methods}, 1, bytes};
    return &blob->com;
}
