#include "support/account.h"

#include "support/win32.h"

#include <sddl.h>
#include <stdio.h>
#include <string.h>

Account account_of_sid(PSID sid)
{
    Account account = {};
    char *text = NULL;

    if (sid && ConvertSidToStringSidA(sid, &text))
        snprintf(account.id, sizeof account.id, "%s", text);
    LocalFree(text);
    return account;
}

Account account_of_token(HANDLE token)
{
    struct {
        TOKEN_USER user;
        char sid[SECURITY_MAX_SID_SIZE];
    } answer = {};
    DWORD size;

    GetTokenInformation(token, TokenUser, &answer, sizeof answer, &size);
    return account_of_sid(answer.user.User.Sid);
}

Account account_current(void)
{
    HANDLE token = NULL;

    OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token);
    Account account = account_of_token(token);
    CloseHandle(token);
    return account;
}

bool account_find(const char *name, bool is_group, Account *account)
{
    wchar_t *wide = wide_from_text(name), domain[256];
    alignas(SID) char found[SECURITY_MAX_SID_SIZE];
    DWORD size = sizeof found, domain_size = COUNT_OF(domain);
    PSID spelt = NULL;
    SID_NAME_USE use;

    *account = (Account){};
    if (string_starts_with(name, "S-1-") && ConvertStringSidToSidA(name, &spelt))
        *account = account_of_sid(spelt);
    else if (wide && name[0] &&
             LookupAccountNameW(NULL, wide, found, &size, domain, &domain_size, &use) &&
             use != SidTypeDomain)
        *account = account_of_sid(found);
    LocalFree(spelt);
    free(wide);
    return account->id[0] != '\0';
}

bool account_is_system(const Account *account)
{
    return strcmp(account->id, "S-1-5-18") == 0 || strcmp(account->id, "S-1-5-32-544") == 0;
}
