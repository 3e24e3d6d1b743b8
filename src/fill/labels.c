/* Finds the categories and the blocks that a fill reaches, and adds those that are new. */
#include "src/fill/steps.h"

/* Up to this many cells, making a block for every combination is cheaper than finding those that
 * occur. */
enum { FEW_CELLS = 1 << 16 };

/* What the surveys of a job's columns of categories have found. */
typedef struct found {
    size_t key_part[HIST_MAX_AXES]; /* for each column, its place in a block's key */
    uint32_t *bins[HIST_MAX_AXES];  /* for each column, the bin of each rank */
    int64_t *joint_keys;            /* of each combination; NULL if they count from 0 */
} found;

static hist_status admit(hist_t *h, size_t a, const hist_column *column, hk_category category,
                         uint32_t *bin) {
    const hist_axis_t *axis = h->axes[a];
    if (hk_plain_type(column->type) == HIST_U64 && category.integer < 0)
        return hk_fail(HIST_ERROR_VALUE, "the category %llu does not fit a signed 64-bit integer",
                       (unsigned long long)category.integer);
    if (!hk_grows(axis) && hk_category_find(axis, category) < 0)
        return hk_fail(HIST_ERROR_NO_NAME, "%s has no category %s, and does not grow",
                       hk_axis_tag(axis, a).text, hk_category_tag(category).text);
    return hk_make_category(h, a, category, bin);
}

static int rising(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Sorts the survey's values. */
static hist_status rank(hk_survey *survey, hk_ranks *ranks, const void **table) {
    if (survey->count)
        qsort(survey->values, survey->count, sizeof *survey->values, rising);
    if (!hk_build_ranks(ranks, survey->values, (uint32_t)survey->count))
        return hk_fail(HIST_ERROR_MEMORY, "out of memory for the table of categories");
    *table = ranks->ranks;
    return HIST_OK;
}

static hist_status admit_surveyed(hist_t *h, size_t a, const hist_column *column,
                                  const hk_survey *survey, uint32_t **bins) {
    *bins = hk_alloc(survey->count, sizeof **bins);
    if (!*bins)
        return HIST_ERROR_MEMORY;
    for (size_t i = 0; i < survey->count; i++)
        HK_TRY(admit(h, a, column, (hk_category){.integer = survey->values[i]}, &(*bins)[i]));
    return HIST_OK;
}

static hist_status admit_columns(const hk_call *call, hist_t *h, const hist_input *input,
                                 hk_job *job, hk_reach *reach, found *f) {
    for (size_t part = 0, c = 0; c < job->n_labels; part++) {
        size_t a = h->storage.key_axes[part];
        if (!hk_is_array(&input->coords[a]))
            continue;
        hk_survey survey = {.limit = HIST_MAX_CATEGORIES};
        hist_status status = hk_run_survey(call, job, c, &survey);
        if (!status && survey.count > survey.limit)
            status =
                hk_fail(HIST_ERROR_VALUE, "the column for %s is past the limit of %d categories",
                        hk_axis_tag(h->axes[a], a).text, HIST_MAX_CATEGORIES);
        if (!status)
            status = rank(&survey, &job->axes[c].ranks, &reach->tables[c]);
        if (!status)
            status = admit_surveyed(h, a, &input->coords[a], &survey, &f->bins[c]);
        free(survey.values);
        HK_TRY(status);
        f->key_part[c++] = part;
    }
    return HIST_OK;
}

static hist_status find_combinations(const hk_call *call, hk_job *job, hk_reach *reach, found *f) {
    size_t all = job->stop > 0, varied = 0;
    for (size_t c = 0; c < job->n_labels; c++) {
        all *= job->axes[c].ranks.n;
        varied += job->axes[c].ranks.n > 1;
    }
    if (varied < 2 || all * job->block_cells * job->n_weights <= FEW_CELLS) {
        job->combinations = (hk_ranks){.size = (uint32_t)all, .n = (uint32_t)all};
        return HIST_OK;
    }
    hk_survey survey = {.limit = HK_MOST_REACHED / 8};
    hist_status status = hk_run_survey(call, job, HK_JOINT_KEY, &survey);
    f->joint_keys = survey.values;
    HK_TRY(status);
    if (survey.count > survey.limit)
        return hk_fail(HIST_ERROR_VALUE, "the columns are past the limit of 2^28 combinations of "
                                         "categories in one fill");
    return rank(&survey, &job->combinations, &reach->tables[HIST_MAX_AXES]);
}

/* Sets the parts of a key that are the same for every entry of weight k. */
static hist_status admit_listed(hist_t *h, const hist_input *input, size_t k, hk_key *key) {
    for (size_t part = 0; part < h->storage.key_length; part++) {
        size_t a = h->storage.key_axes[part];
        const hist_column *column = &input->coords[a];
        if (column->per == HIST_PER_WEIGHT || (column->per == HIST_PER_CALL && k == 0))
            HK_TRY(admit(h, a, column, hk_category_in(column, k), &key->bins[part]));
    }
    return HIST_OK;
}

/* Sets the other parts, which are those of combination j. */
static void set_combination(const hk_job *job, const found *f, size_t j, hk_key *key) {
    uint64_t digits = f->joint_keys ? (uint64_t)f->joint_keys[j] : j;
    for (size_t c = job->n_labels; c-- > 0; digits /= job->axes[c].ranks.n)
        key->bins[f->key_part[c]] = f->bins[c][digits % job->axes[c].ranks.n];
}

static hist_status make_blocks(hist_t *h, const hist_input *input, const hk_job *job,
                               const found *f, hk_reach *reach) {
    size_t n = job->n_weights * job->combinations.n;
    HK_TRY(hk_check_reach(n, job->block_cells));
    reach->blocks = n > 1 ? hk_alloc(n, sizeof *reach->blocks) : &reach->only_block;
    if (!reach->blocks)
        return HIST_ERROR_MEMORY;
    hk_key key = {0};
    for (size_t k = 0, i = 0; k < job->n_weights; k++) {
        HK_TRY(admit_listed(h, input, k, &key));
        for (size_t j = 0, block; j < job->combinations.n; j++) {
            set_combination(job, f, j, &key);
            HK_TRY(hk_make_block(&h->storage, &key, &block));
            reach->blocks[i++] = (uint32_t)block;
        }
    }
    return HIST_OK;
}

hist_status hk_find_reach(const hk_call *call, hist_t *h, const hist_input *input, hk_job *job,
                          hk_reach *reach) {
    job->block_cells = h->storage.block_cells;
    found f = {0};
    hist_status status = admit_columns(call, h, input, job, reach, &f);
    if (!status)
        status = find_combinations(call, job, reach, &f);
    if (!status)
        status = make_blocks(h, input, job, &f, reach);
    for (size_t c = 0; c < job->n_labels; c++)
        free(f.bins[c]);
    if (f.joint_keys)
        free(f.joint_keys);
    return status;
}

void hk_free_reach(hk_reach *reach) {
    if (reach->blocks != &reach->only_block)
        free(reach->blocks);
    for (size_t i = 0; i <= HIST_MAX_AXES; i++)
        if (reach->tables[i])
            free((void *)reach->tables[i]);
}
