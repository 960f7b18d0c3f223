/* Users and groups, by the name that the system gives them for good: a number, or a Windows SID. */
#pragma once

typedef struct {
    char id[192];
} Account;

Account account_current(void);

/* Takes a name or an id. False when there is none such. */
bool account_find(const char *name, bool is_group, Account *account);

bool account_is_current(const Account *account);
/* Root; on Windows, the system itself or its administrators. */
bool account_is_system(const Account *account);
