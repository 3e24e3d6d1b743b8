/* The running sum of a merge: histograms by name. */
#ifndef HK_SUM_H
#define HK_SUM_H

#include "io/file/list.h"

/* Starts zeroed, but for the tolerance. */
typedef struct hk_sum {
    double tolerance;
    hk_list histograms; /* in the order in which they first came */
    void *index;        /* a search tree of their names, and of the groups above them */
    void *others;       /* one of the names that were left out */
    struct hk_sum_node *recent;
} hk_sum;

/* Whether the histogram can be added. It changes no histogram. */
hist_status hk_check_addend(hk_sum *sum, const char *name, const hist_t *h);
/* It checks too, and takes over h. If it fails, the sum can only be freed. `source`, for
 * messages, must outlive the sum. *warning is the first warning about this name, or NULL. */
hist_status hk_add_to_sum(hk_sum *sum, const char *name, hist_t *h, const char *source,
                          const char **warning);
/* Notes a name that was left out, and sets *first if it is new. */
hist_status hk_note_other(hk_sum *sum, const char *name, bool *first);
void hk_free_sum(hk_sum *sum);

#endif
