/* An intrusive doubly linked list. Lists and links both start as {}, and a link knows its list,
 * so an item can always be taken out of whichever list holds it. */
#pragma once

#include <stddef.h>

typedef struct List List;

typedef struct Link {
    struct Link *previous, *next;
    List *list;
    void *item;
} Link;

struct List {
    Link *first, *last;
    size_t count;
};

/* The body must not remove any item. */
#define LIST_FOR_EACH(link, list) for (Link * (link) = (list)->first; (link); (link) = (link)->next)

/* Both first take the link out of any list that holds it. */
void list_append(List *list, Link *link, void *item);
void list_prepend(List *list, Link *link, void *item);

/* Does nothing to a link that is in no list. */
void list_remove(Link *link);

/* Both return NULL for an empty list. */
void *list_first(const List *list);
void *list_pop(List *list);
