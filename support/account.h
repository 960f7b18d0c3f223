/* Users and groups, by the name that the system gives them for good: a number, or a Windows SID. */
#pragma once

#include <string.h>

typedef struct {
    char id[192];
} Account;

Account account_current(void);

/* Takes a name or an id. False when there is none such. */
bool account_find(const char *name, bool is_group, Account *account);

/* One that could not be found out, whose id is empty, equals none. */
static inline bool account_equal(const Account *left, const Account *right)
{
    return left->id[0] && strcmp(left->id, right->id) == 0;
}

static inline bool account_is_current(const Account *account)
{
    Account current = account_current();

    return account_equal(account, &current);
}

/* Root; on Windows, the system itself or its administrators. */
bool account_is_system(const Account *account);
