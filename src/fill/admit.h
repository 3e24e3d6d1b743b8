/* Finds the bins of the categories that one coordinate names, and adds those that are new. */
#ifndef HK_ADMIT_H
#define HK_ADMIT_H

#include "histkit/column.h"
#include "src/fill/dictionary.h"

/* The coordinate of a category axis. */
typedef struct hk_source {
    hist_t *h;
    size_t axis;
    const hist_column *column, *dictionary;
} hk_source;

/* Admits the categories in the job's column c, and gives that column its ranks. *bins gets the bin
 * of each rank, and *table the memory behind the ranks. The caller frees both, even on failure. */
hist_status hk_admit_column(const hk_call *call, const hk_source *s, hk_job *job, size_t c,
                            const void **table, uint32_t **bins);
/* Admits element k of a coordinate that is per call, weight or region. */
hist_status hk_admit_listed(const hk_source *s, size_t k, uint32_t *bin);

/* Sorts the survey's values and ranks them. The caller frees *table. */
hist_status hk_rank_surveyed(hk_survey *survey, hk_ranks *ranks, const void **table);

#endif
