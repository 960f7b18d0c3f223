/* Stands in for dxilconv.dll, which only Windows has. It follows DxbcConverter.h, and converts
 * nothing: its output is how many conversions this process made before, and then its input. */
#include "support/win32.h"

#include <objbase.h>
#include <string.h>
#include <wchar.h>

#include "passes/dxbc/checksum.h"

static const GUID class_id = {
    0x4900391E, 0xB752, 0x4EDD, {0xA8, 0x85, 0x6F, 0xB7, 0x6E, 0x25, 0xAD, 0xDB}};
static const GUID interface_id = {
    0x5F956ED5, 0x78D1, 0x4B15, {0x82, 0x47, 0xF7, 0x18, 0x76, 0x14, 0xA0, 0x41}};

static ULONG WINAPI count_reference(void *self)
{
    return 1;
}

static bool is_whole(const char *dxbc, UINT32 size)
{
    uint32_t sum[CHECKSUM_WORDS], stated = 0;

    if (!bytes_read_u32((Bytes){dxbc, size}, 24, &stated) || stated != size)
        return false;
    checksum_compute((Bytes){dxbc + 20, size - 20}, sum);
    return memcmp(sum, dxbc + 4, sizeof sum) == 0;
}

static HRESULT WINAPI convert(void *self, LPCVOID dxbc, UINT32 size, LPCWSTR options, LPVOID *dxil,
                              UINT32 *dxil_size, LPWSTR *diagnostics)
{
    static const wchar_t complaint[] = L"the double finds it damaged\n";
    static char conversions;

    *dxil = *diagnostics = NULL;
    if (!is_whole(dxbc, size)) {
        *diagnostics = wmemcpy(CoTaskMemAlloc(sizeof complaint), complaint, COUNT_OF(complaint));
        return E_INVALIDARG;
    }
    char *output = *dxil = CoTaskMemAlloc(*dxil_size = size + 1);
    output[0] = conversions++;
    memcpy(output + 1, dxbc, size);
    return S_OK;
}

__declspec(dllexport) HRESULT WINAPI DxcCreateInstance(REFCLSID wanted_class, REFIID wanted,
                                                       LPVOID *object);

HRESULT WINAPI DxcCreateInstance(REFCLSID wanted_class, REFIID wanted, LPVOID *object)
{
    static void *methods[] = {NULL, count_reference, count_reference, convert};
    static void **converter = methods;

    *object = (void *)&converter;
    return IsEqualGUID(wanted_class, &class_id) && IsEqualGUID(wanted, &interface_id)
               ? S_OK
               : E_NOINTERFACE;
}
