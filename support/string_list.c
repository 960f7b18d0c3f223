#include "support/string_list.h"

#include <string.h>

void string_list_adopt(StringList *list, char *text)
{
    list->items = memory_extend(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = text;
}

void string_list_add(StringList *list, const char *text)
{
    string_list_adopt(list, string_copy(text));
}

void string_list_add_all(StringList *list, const StringList *more)
{
    for (size_t i = 0; i < more->count; i++)
        string_list_add(list, more->items[i]);
}

bool string_list_has(const StringList *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

void string_list_free(StringList *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (StringList){};
}
