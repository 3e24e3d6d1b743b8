#include "io/merge/sum.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "io/failure.h"
#include "src/histogram.h"

typedef struct hk_sum_node {
    const char *name; /* `length` bytes of it */
    size_t length;
    hist_t *h;          /* NULL for a group */
    const char *source; /* the first file that had it */
    bool warned;
    struct hk_sum_node *next; /* what was asked for after it, the last time */
} node;

static int compare(const void *left, const void *right) {
    const node *a = left, *b = right;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->name, b->name, a->length);
}

static node *find(void *const *tree, const char *name, size_t length) {
    node *const *found = tfind(&(node){.name = name, .length = length}, tree, compare);
    return found ? *found : NULL;
}

/* Inputs mostly list the same names in the same order, so the last input's order is tried first. */
static node *find_next(hk_sum *sum, const char *name) {
    node wanted = {.name = name, .length = strlen(name)};
    node *found = sum->recent ? sum->recent->next : NULL;
    if (!found || compare(found, &wanted) != 0)
        found = find(&sum->index, name, wanted.length);
    if (sum->recent)
        sum->recent->next = found;
    return sum->recent = found;
}

/* The tree keeps its own copy of the name. */
static hist_status insert(void **tree, node wanted) {
    node *kept = hk_alloc(1, sizeof *kept + wanted.length);
    if (kept) {
        *kept = wanted;
        kept->name = memcpy(kept + 1, wanted.name, wanted.length);
    }
    if (kept && tsearch(kept, tree, compare))
        return HIST_OK;
    free(kept);
    return hk_fail(HIST_ERROR_MEMORY, "out of memory for the list of names");
}

static hist_status check_new_name(const hk_sum *sum, const char *name) {
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        const node *above = find(&sum->index, name, (size_t)(slash - name));
        if (above && above->h)
            return hk_fail(HIST_ERROR_MISMATCH, "%.*s is a group here, but a histogram in %s",
                           (int)above->length, name, above->source);
    }
    return HIST_OK;
}

/* All but the check of the axes. */
static hist_status check_place(const hk_sum *sum, const node *known, const char *name) {
    if (!known)
        return check_new_name(sum, name);
    if (!known->h)
        return hk_fail(HIST_ERROR_MISMATCH, "it is a histogram here, but a group in %s",
                       known->source);
    return HIST_OK;
}

static hist_status check_entries(const hist_t *a, const hist_t *b) {
    if (a->nfills + b->nfills > INT64_MAX)
        return hk_fail(HIST_ERROR_VALUE, "the entries would pass a file's limit of 2^63 - 1");
    return HIST_OK;
}

static hist_status merging(const node *known, hist_status status) {
    if (status)
        return hk_fail(status, "merging %s with this file: %s", known->source, hist_last_error());
    return HIST_OK;
}

static hist_status check_one(hk_sum *sum, const char *name, const hist_t *h) {
    const node *known = find_next(sum, name);
    HK_TRY(check_place(sum, known, name));
    if (!known)
        return HIST_OK;
    HK_TRY(merging(known, check_entries(known->h, h)));
    return merging(known, hk_check_merge(known->h, h, sum->tolerance));
}

hist_status hk_check_addend(hk_sum *sum, const char *name, const hist_t *h) {
    return hk_at(name, check_one(sum, name, h));
}

static hist_status add_new(hk_sum *sum, const char *name, hist_t *h, const char *source) {
    HK_TRY(hk_append(&sum->histograms, name, h));
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        if (!find(&sum->index, name, (size_t)(slash - name)))
            HK_TRY(insert(&sum->index, (node){name, (size_t)(slash - name), .source = source}));
    return insert(&sum->index, (node){name, strlen(name), h, .source = source});
}

static hist_status add_known(node *known, const hist_t *h, double tolerance, const char **warning) {
    HK_TRY(check_entries(known->h, h));
    HK_TRY(hk_merge_within(known->h, h, tolerance));
    if (!known->warned)
        *warning = hist_last_warning();
    known->warned |= *warning != NULL;
    return HIST_OK;
}

hist_status hk_add_to_sum(hk_sum *sum, const char *name, hist_t *h, const char *source,
                          const char **warning) {
    *warning = NULL;
    node *known = find_next(sum, name);
    hist_status status = check_place(sum, known, name);
    if (!status && !known)
        return hk_at(name, add_new(sum, name, h, source));
    if (!status)
        status = merging(known, add_known(known, h, sum->tolerance, warning));
    hist_free(h);
    return hk_at(name, status);
}

hist_status hk_note_other(hk_sum *sum, const char *name, bool *first) {
    *first = !find(&sum->others, name, strlen(name));
    return *first ? insert(&sum->others, (node){.name = name, .length = strlen(name)}) : HIST_OK;
}

void hk_free_sum(hk_sum *sum) {
    tdestroy(sum->index, free);
    tdestroy(sum->others, free);
    hk_free_list(&sum->histograms);
}
