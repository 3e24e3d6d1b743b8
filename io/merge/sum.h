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
} hk_sum;

/* Whether all of a file's histograms can be added. It changes nothing. */
hist_status hk_check_addend(const hk_sum *sum, const hk_list *addend);
/* After that check. It takes histograms out of the list. If it fails, the sum can only be freed.
 * `source`, for messages, must outlive the sum. */
hist_status hk_add(hk_sum *sum, hk_list *addend, const char *source);
/* Notes a name that was left out, and sets *first if it is new. */
hist_status hk_note_other(hk_sum *sum, const char *name, bool *first);
void hk_free_sum(hk_sum *sum);

#endif
