/* Columns of codes: positions in a list of categories, which is the column's dictionary. */
#ifndef HK_DICTIONARY_H
#define HK_DICTIONARY_H

#include "histkit/fill.h"
#include "src/fill/steps.h"

/* The most distinct codes, strings or combinations of them that one fill may meet. */
#define HK_MOST_DISTINCT (HK_MOST_REACHED / 8)

/* The dictionary of axis a, or NULL if its coordinate holds the categories themselves. */
static inline const hist_column *hk_dictionary_of(const hist_input *input, size_t a) {
    return input->dictionaries && input->dictionaries[a].data ? &input->dictionaries[a] : NULL;
}

/* Gives each of a host column's strings a code, and lists the distinct ones, among which may be
 * NULL. The caller frees *codes and dictionary->data, even on failure. */
hist_status hk_encode_strings(const hist_column *column, uint32_t **codes, hist_column *dictionary);

/* Replaces each rank i by merged[i], of which n are distinct. */
hist_status hk_merge_ranks(hk_ranks *ranks, const uint32_t *merged, size_t n);

#endif
