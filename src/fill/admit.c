#include "src/fill/admit.h"

#include <inttypes.h>

static hk_tag tag_of(const hk_source *s) {
    return hk_axis_tag(s->h->axes[s->axis], s->axis);
}

/* Turns what the column holds into the category that it stands for. */
static hist_status decode(const hk_source *s, hk_category *category) {
    const hist_column *from = s->dictionary ? s->dictionary : s->column;
    if (s->dictionary && (uint64_t)category->integer >= from->length)
        return hk_fail(HIST_ERROR_VALUE,
                       "%s is given the code %" PRId64 ", but its dictionary has %zu categories",
                       tag_of(s).text, category->integer, from->length);
    if (s->dictionary)
        *category = hk_category_in(from, (size_t)category->integer);
    if (from->type == HIST_STRING && !category->string)
        return hk_fail(HIST_ERROR_VALUE, "a category for %s is NULL", tag_of(s).text);
    if (hk_plain_type(from->type) == HIST_U64 && category->integer < 0)
        return hk_fail(HIST_ERROR_VALUE, "the category %llu does not fit a signed 64-bit integer",
                       (unsigned long long)category->integer);
    return HIST_OK;
}

static int rising(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

hist_status hk_rank_surveyed(hk_survey *survey, hk_ranks *ranks, const void **table) {
    if (survey->count)
        qsort(survey->values, survey->count, sizeof *survey->values, rising);
    if (!hk_build_ranks(ranks, survey->values, (uint32_t)survey->count))
        return hk_fail(HIST_ERROR_MEMORY, "out of memory for the table of categories");
    *table = ranks->ranks;
    return HIST_OK;
}

/* A category that an unmasked entry has, and the rank of its value in the column. */
typedef struct used {
    hk_category category;
    uint32_t rank;
} used;

static int by_category(const void *a, const void *b) {
    const hk_category *left = &((const used *)a)->category, *right = &((const used *)b)->category;
    return left->string ? strcmp(left->string, right->string)
                        : rising(&left->integer, &right->integer);
}

/* Lists the categories in rising order, so that new ones are appended in the same order however the
 * column is encoded. */
static hist_status list_used(const hk_source *s, const hk_survey *survey, used *list) {
    for (uint32_t i = 0; i < survey->count; i++) {
        list[i] = (used){{.integer = survey->values[i]}, i};
        HK_TRY(decode(s, &list[i].category));
    }
    if (s->dictionary)
        qsort(list, survey->count, sizeof *list, by_category);
    return HIST_OK;
}

/* A dictionary may repeat a category. Its codes must share one rank, because threads that own
 * different ranks must own different blocks. `bins` is rewritten to match. */
static hist_status merge_repeats(const used *list, hk_ranks *ranks, uint32_t *bins) {
    size_t n = ranks->n, distinct = n > 0;
    for (size_t i = 1; i < n; i++)
        distinct += bins[list[i].rank] != bins[list[i - 1].rank];
    if (distinct == n)
        return HIST_OK;
    uint32_t *merged = hk_alloc(2 * n, sizeof *merged);
    if (!merged)
        return HIST_ERROR_MEMORY;
    const uint32_t *old_bins = memcpy(merged + n, bins, n * sizeof *bins);
    for (uint32_t i = 0, next = 0; i < n; i++) {
        if (!next || bins[next - 1] != old_bins[list[i].rank])
            bins[next++] = old_bins[list[i].rank];
        merged[list[i].rank] = next - 1;
    }
    hist_status status = hk_merge_ranks(ranks, merged, distinct);
    free(merged);
    return status;
}

static hist_status admit_surveyed(const hk_source *s, const hk_survey *survey, hk_ranks *ranks,
                                  uint32_t **bins) {
    *bins = hk_alloc(survey->count, sizeof **bins);
    used *list = hk_alloc(survey->count, sizeof *list);
    hist_status status = *bins && list ? list_used(s, survey, list) : HIST_ERROR_MEMORY;
    for (size_t i = 0; !status && i < survey->count; i++)
        status = hk_find_category(s->h, s->axis, list[i].category, true, &(*bins)[list[i].rank]);
    if (!status)
        status = merge_repeats(list, ranks, *bins);
    free(list);
    return status;
}

static hist_status refuse_count(const hk_source *s) {
    if (s->dictionary && s->dictionary->length <= HK_MOST_DISTINCT)
        return hk_fail(HIST_ERROR_VALUE,
                       "%s is given codes outside its dictionary, which has %zu categories",
                       tag_of(s).text, s->dictionary->length);
    return hk_fail(HIST_ERROR_VALUE, "the column for %s is past the limit of %d categories",
                   tag_of(s).text, HIST_MAX_CATEGORIES);
}

/* Adds the values of `more` to the survey's, sorted and without repeats, and frees them. */
static hist_status unite(hk_survey *survey, hk_survey *more) {
    size_t n = survey->count + more->count;
    hist_status status = hk_resize(&survey->values, n, sizeof *survey->values);
    if (!status && more->count) {
        memcpy(survey->values + survey->count, more->values, more->count * sizeof *more->values);
        qsort(survey->values, n, sizeof *survey->values, rising);
        survey->count = 1;
        for (size_t i = 1; i < n; i++)
            if (survey->values[i] != survey->values[i - 1])
                survey->values[survey->count++] = survey->values[i];
    }
    free(more->values);
    return status;
}

/* Reduces the survey to the values that occur in some region. It stops once all are found, which is
 * usually after the first region. */
static hist_status survey_regions(const hk_call *call, const hk_job *job, size_t c,
                                  hk_survey *survey) {
    uint64_t all = survey->count <= survey->limit ? survey->count : survey->limit + 1;
    survey->count = 0;
    for (size_t r = 0; r < job->n_regions && survey->count < all; r++) {
        hk_job region = hk_in_region(job, r);
        hk_survey more = {.limit = survey->limit};
        hist_status status = hk_run_survey(call, &region, c, &more);
        if (status || more.count > more.limit) {
            free(more.values);
            survey->count = more.count;
            return status;
        }
        HK_TRY(unite(survey, &more));
    }
    return HIST_OK;
}

/* For a column of integers, which are categories or codes. */
static hist_status admit_integers(const hk_call *call, const hk_source *s, hk_job *job, size_t c,
                                  const void **table, uint32_t **bins) {
    size_t n_codes = s->dictionary ? s->dictionary->length : 0;
    hk_survey survey = {.limit = HIST_MAX_CATEGORIES};
    if (n_codes > survey.limit) /* they may still name few categories */
        survey.limit = n_codes < HK_MOST_DISTINCT ? n_codes : HK_MOST_DISTINCT;
    hk_ranks *ranks = &job->axes[c].ranks;
    hist_status status = hk_run_survey(call, job, c, &survey);
    if (!status && job->regions)
        status = survey_regions(call, job, c, &survey);
    if (!status && survey.count > survey.limit)
        status = refuse_count(s);
    if (!status)
        status = hk_rank_surveyed(&survey, ranks, table);
    if (!status)
        status = admit_surveyed(s, &survey, ranks, bins);
    *table = ranks->ranks;
    free(survey.values);
    return status;
}

/* Kernels never see strings, so the column is replaced by one of ranks, whose memory is *table. */
static hist_status admit_strings(const hk_call *call, hk_source s, hk_job *job, size_t c,
                                 const void **table, uint32_t **bins) {
    hk_job_axis *axis = &job->axes[c];
    if (axis->column.place == HK_ON_DEVICE)
        return hk_fail(HIST_ERROR_TYPE,
                       "the strings for %s must be in host memory: give codes and a dictionary",
                       tag_of(&s).text);
    uint32_t *codes;
    hist_column dictionary;
    const void *code_ranks = NULL;
    hist_status status = hk_encode_strings(s.column, &codes, &dictionary);
    *table = codes;
    s.dictionary = &dictionary;
    axis->column = (hk_column){(const char *)codes, sizeof *codes, HIST_U32,
                               .per_event = axis->column.per_event};
    if (!status)
        status = admit_integers(call, &s, job, c, &code_ranks, bins);
    if (!status && code_ranks) {
        for (size_t i = 0; i < s.column->length; i++)
            codes[i] = hk_rank(&axis->ranks, codes[i]);
        axis->ranks = (hk_ranks){.size = axis->ranks.n, .n = axis->ranks.n};
    }
    free((void *)code_ranks);
    free((void *)dictionary.data);
    return status;
}

hist_status hk_admit_column(const hk_call *call, const hk_source *s, hk_job *job, size_t c,
                            const void **table, uint32_t **bins) {
    return s->column->type == HIST_STRING ? admit_strings(call, *s, job, c, table, bins)
                                          : admit_integers(call, s, job, c, table, bins);
}

hist_status hk_admit_listed(const hk_source *s, size_t k, uint32_t *bin) {
    hk_category category = hk_category_in(s->column, k);
    HK_TRY(decode(s, &category));
    return hk_find_category(s->h, s->axis, category, true, bin);
}
