/* Stand-ins for what DXC calls behind its interfaces' back, entered into its import table. */
#include "passes/dxc/system.h"

#include <string.h>
#include <time.h>

#include "passes/dxc/job.h"
#include "support/file.h"
#include "support/process.h"
#include "support/win32.h"

/* DXC reads one file at a time, whole. Its address serves as the handle. */
static Bytes unread;

static struct tm *(*real_localtime)(const __time64_t *when);

/* For SPIR-V debug info, DXC reads each source a second time, from the disk. */
static HANDLE WINAPI open_job_file(const wchar_t *wide_path, DWORD access, DWORD sharing,
                                   SECURITY_ATTRIBUTES *security, DWORD disposition, DWORD flags,
                                   HANDLE model)
{
    const DxcJob *job = dxc_files_job();
    char *path = job && access == GENERIC_READ ? com_narrow(wide_path) : NULL;
    bool found = path && dxc_files_read(job, path, &unread);

    free(path);
    SetLastError(found ? 0 : ERROR_FILE_NOT_FOUND);
    return found ? &unread : INVALID_HANDLE_VALUE;
}

static BOOL WINAPI measure_job_file(HANDLE file, LARGE_INTEGER *size)
{
    if (file != &unread)
        return GetFileSizeEx(file, size);
    size->QuadPart = (LONGLONG)unread.size;
    return TRUE;
}

static BOOL WINAPI read_job_file(HANDLE file, void *room, DWORD size, DWORD *count,
                                 OVERLAPPED *progress)
{
    if (file != &unread)
        return ReadFile(file, room, size, count, progress);
    *count = size < unread.size ? size : (DWORD)unread.size;
    memcpy(room, unread.data, *count);
    unread = bytes_skip(unread, *count);
    return TRUE;
}

static BOOL WINAPI close_job_file(HANDLE file)
{
    return file == &unread || CloseHandle(file);
}

/* DXC asks for the local time to expand __DATE__, __TIME__ and __TIMESTAMP__, and nothing else. */
static void note_use_of_clock(void)
{
    if (dxc_files_job())
        result_limit_sharing(dxc_files_job()->result, SHARING_NONE);
}

static struct tm *noting_localtime(const __time64_t *when)
{
    note_use_of_clock();
    return real_localtime(when);
}

/* What localtime calls in a build that has the C library linked in. */
static DWORD WINAPI noting_time_zone(TIME_ZONE_INFORMATION *zone)
{
    note_use_of_clock();
    return GetTimeZoneInformation(zone);
}

void dxc_prepare_library(void *library)
{
    const Import imports[] = {
        {"CreateFileW", open_job_file},
        {"GetFileSizeEx", measure_job_file},
        {"ReadFile", read_job_file},
        {"CloseHandle", close_job_file},
        {"_localtime64", noting_localtime, (void **)&real_localtime},
        {"GetTimeZoneInformation", noting_time_zone},
    };

    module_redirect(library, imports, COUNT_OF(imports));
    /* With none beside it, DXC would find one on the PATH later, unknown to the cache's keys. */
    LoadLibraryA(DXC_VALIDATOR_NAME);
}

/* Beside our programs, then on the PATH, where a developer's prompt has the Windows SDK. */
void dxc_list_usual_places(StringList *libraries)
{
    char *program = path_of_executable(), *directory = path_directory(program ? program : "");
    const char *search_path = environment_value("PATH");
    char *places = string_format("%s;%s", directory, search_path ? search_path : ""), *rest = NULL;

    for (char *place = strtok_r(places, ";", &rest); place; place = strtok_r(NULL, ";", &rest)) {
        char *library = string_format("%s/" DXC_LIBRARY_NAME, place);
        if (place == places || (path_root_size(place) && file_exists(library)))
            string_list_add(libraries, library);
        free(library);
    }
    free(places);
    free(directory);
    free(program);
}
