#include "io/file/list.h"

#include <stdlib.h>
#include <string.h>

static hist_status grow(hk_list *list) {
    size_t capacity = 2 * list->capacity + 16;
    char **names = hk_alloc(capacity, sizeof *names);
    hist_t **hists = names ? hk_alloc(capacity, sizeof *hists) : NULL;
    if (!hists) {
        free(names);
        return HIST_ERROR_MEMORY;
    }
    if (list->n) {
        memcpy(names, list->names, list->n * sizeof *names);
        memcpy(hists, list->hists, list->n * sizeof *hists);
    }
    free(list->names);
    free(list->hists);
    list->names = names;
    list->hists = hists;
    list->capacity = capacity;
    return HIST_OK;
}

hist_status hk_append(hk_list *list, const char *name, hist_t *h) {
    char *copy = list->n < list->capacity || !grow(list) ? hk_strdup(name) : NULL;
    if (!copy) {
        hist_free(h);
        return HIST_ERROR_MEMORY;
    }
    list->names[list->n] = copy;
    list->hists[list->n++] = h;
    return HIST_OK;
}

void hk_truncate(hk_list *list, size_t n) {
    for (; list->n > n; list->n--) {
        free(list->names[list->n - 1]);
        hist_free(list->hists[list->n - 1]);
    }
}

void hk_free_list(hk_list *list) {
    hk_truncate(list, 0);
    free(list->names);
    free(list->hists);
    *list = (hk_list){0};
}
