/* A growing list of names, each of which may have a histogram. The list owns both. */
#ifndef HK_LIST_H
#define HK_LIST_H

#include "src/error.h"

typedef struct hk_list {
    char **names;
    hist_t **hists;
    size_t n, capacity;
} hk_list;

/* Copies the name. It takes over h, which may be NULL, even if it fails. */
hist_status hk_append(hk_list *list, const char *name, hist_t *h);
/* Keeps the first n. */
void hk_truncate(hk_list *list, size_t n);
/* Leaves it zeroed. */
void hk_free_list(hk_list *list);

#endif
