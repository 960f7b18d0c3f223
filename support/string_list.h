/* A growing list that owns its strings. It starts as {}. */
#pragma once

#include "support/bytes.h"

typedef struct {
    char **items;
    size_t count;
} StringList;

void string_list_add(StringList *list, const char *text);
/* Takes over `text`, which came from malloc. */
void string_list_adopt(StringList *list, char *text);
void string_list_add_all(StringList *list, const StringList *more);
bool string_list_has(const StringList *list, const char *text);
void string_list_free(StringList *list);
