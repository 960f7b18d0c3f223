#include "support/list.h"

static void insert_between(List *list, Link *link, void *item, Link *previous, Link *next)
{
    *link = (Link){previous, next, list, item};
    *(previous ? &previous->next : &list->first) = link;
    *(next ? &next->previous : &list->last) = link;
    list->count++;
}

void list_append(List *list, Link *link, void *item)
{
    list_remove(link);
    insert_between(list, link, item, list->last, NULL);
}

void list_prepend(List *list, Link *link, void *item)
{
    list_remove(link);
    insert_between(list, link, item, NULL, list->first);
}

void list_remove(Link *link)
{
    List *list = link->list;

    if (!list)
        return;
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
    list->count--;
    *link = (Link){};
}

void *list_first(const List *list)
{
    return list->first ? list->first->item : NULL;
}

void *list_pop(List *list)
{
    void *item = list_first(list);

    if (item)
        list_remove(list->first);
    return item;
}
