/* Finds the categories and the blocks that a fill reaches, and adds those that are new. */
#include <inttypes.h>

#include "src/fill/dictionary.h"

/* Up to this many cells, making a block for every combination is cheaper than finding those that
 * occur. */
enum { FEW_CELLS = 1 << 16 };

/* What the surveys of a job's columns of categories have found. */
typedef struct found {
    size_t key_part[HIST_MAX_AXES]; /* for each column, its place in a block's key */
    uint32_t *bins[HIST_MAX_AXES];  /* for each column, the bin of each rank */
    int64_t *joint_keys;            /* of each combination; NULL if they count from 0 */
} found;

/* The coordinate of a category axis. */
typedef struct source {
    hist_t *h;
    size_t axis;
    const hist_column *column, *dictionary;
} source;

static hk_tag tag_of(const source *s) {
    return hk_axis_tag(s->h->axes[s->axis], s->axis);
}

/* Turns what the column holds into the category that it stands for. */
static hist_status decode(const source *s, hk_category *category) {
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

static hist_status admit(const source *s, hk_category category, uint32_t *bin) {
    const hist_axis_t *axis = s->h->axes[s->axis];
    if (!hk_grows(axis) && hk_category_find(axis, category) < 0)
        return hk_fail(HIST_ERROR_NO_NAME, "%s has no category %s, and does not grow",
                       tag_of(s).text, hk_category_tag(category).text);
    return hk_make_category(s->h, s->axis, category, bin);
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

/* In rising order of the categories, so that how a column is encoded changes nothing. */
static hist_status list_used(const source *s, const hk_survey *survey, used *list) {
    for (uint32_t i = 0; i < survey->count; i++) {
        list[i] = (used){{.integer = survey->values[i]}, i};
        HK_TRY(decode(s, &list[i].category));
    }
    if (s->dictionary)
        qsort(list, survey->count, sizeof *list, by_category);
    return HIST_OK;
}

/* Threads that own different ranks must own different blocks, so codes of one category get one
 * rank. `bins` is rewritten to match. */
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

static hist_status admit_surveyed(const source *s, const hk_survey *survey, hk_ranks *ranks,
                                  uint32_t **bins) {
    *bins = hk_alloc(survey->count, sizeof **bins);
    used *list = hk_alloc(survey->count, sizeof *list);
    hist_status status = *bins && list ? list_used(s, survey, list) : HIST_ERROR_MEMORY;
    for (size_t i = 0; !status && i < survey->count; i++)
        status = admit(s, list[i].category, &(*bins)[list[i].rank]);
    if (!status)
        status = merge_repeats(list, ranks, *bins);
    free(list);
    return status;
}

static hist_status refuse_count(const source *s) {
    if (s->dictionary && s->dictionary->length <= HK_MOST_DISTINCT)
        return hk_fail(HIST_ERROR_VALUE,
                       "%s is given codes outside its dictionary, which has %zu categories",
                       tag_of(s).text, s->dictionary->length);
    return hk_fail(HIST_ERROR_VALUE, "the column for %s is past the limit of %d categories",
                   tag_of(s).text, HIST_MAX_CATEGORIES);
}

/* Column c of the job, which holds integers: categories or codes. */
static hist_status admit_integers(const hk_call *call, const source *s, hk_job *job, size_t c,
                                  const void **table, uint32_t **bins) {
    size_t n_codes = s->dictionary ? s->dictionary->length : 0;
    hk_survey survey = {.limit = HIST_MAX_CATEGORIES};
    if (n_codes > survey.limit) /* they may still name few categories */
        survey.limit = n_codes < HK_MOST_DISTINCT ? n_codes : HK_MOST_DISTINCT;
    hk_ranks *ranks = &job->axes[c].ranks;
    hist_status status = hk_run_survey(call, job, c, &survey);
    if (!status && survey.count > survey.limit)
        status = refuse_count(s);
    if (!status)
        status = rank(&survey, ranks, table);
    if (!status)
        status = admit_surveyed(s, &survey, ranks, bins);
    *table = ranks->ranks;
    free(survey.values);
    return status;
}

/* Kernels never see strings: they get a column of ranks, which is then *table. */
static hist_status admit_strings(const hk_call *call, source s, hk_job *job, size_t c,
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

static source source_of(hist_t *h, const hist_input *input, size_t part) {
    size_t a = h->storage.key_axes[part];
    return (source){h, a, &input->coords[a], hk_dictionary_of(input, a)};
}

static hist_status admit_columns(const hk_call *call, hist_t *h, const hist_input *input,
                                 hk_job *job, hk_reach *reach, found *f) {
    for (size_t part = 0, c = 0; c < job->n_labels; part++) {
        source s = source_of(h, input, part);
        if (!hk_is_array(s.column))
            continue;
        HK_TRY(s.column->type == HIST_STRING
                   ? admit_strings(call, s, job, c, &reach->tables[c], &f->bins[c])
                   : admit_integers(call, &s, job, c, &reach->tables[c], &f->bins[c]));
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
    hk_survey survey = {.limit = HK_MOST_DISTINCT};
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
        source s = source_of(h, input, part);
        if (hk_is_array(s.column) || (s.column->per == HIST_PER_CALL && k > 0))
            continue;
        hk_category category = hk_category_in(s.column, k);
        HK_TRY(decode(&s, &category));
        HK_TRY(admit(&s, category, &key->bins[part]));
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
