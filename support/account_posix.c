#include "support/account.h"

#include <grp.h>
#include <pwd.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/memory.h"

enum {
    SCRATCH_SIZE = 1 << 20 /* a group's entry lists every member */
};

static Account numbered(long long number)
{
    Account account = {};

    snprintf(account.id, sizeof account.id, "%lld", number);
    return account;
}

static long long look_up(const char *name, bool is_group)
{
    char *scratch = memory_resize(NULL, SCRATCH_SIZE, 1);
    struct passwd user_entry, *user = NULL;
    struct group group_entry, *group = NULL;

    if (is_group)
        getgrnam_r(name, &group_entry, scratch, SCRATCH_SIZE, &group);
    else
        getpwnam_r(name, &user_entry, scratch, SCRATCH_SIZE, &user);
    free(scratch);
    return user ? user->pw_uid : group ? group->gr_gid : -1LL;
}

Account account_current(void)
{
    return numbered(geteuid());
}

bool account_find(const char *name, bool is_group, Account *account)
{
    char *end;
    long long number = strtoll(name, &end, 10);

    if (end == name || *end)
        number = look_up(name, is_group);
    *account = numbered(number);
    return number >= 0 && number < UINT32_MAX;
}

bool account_is_system(const Account *account)
{
    return strcmp(account->id, "0") == 0;
}
