/* Finds the categories and the blocks that a fill reaches, and adds those that are new. */
#include "src/fill/admit.h"

/* Up to this many cells, making a block for every combination is cheaper than finding those that
 * occur. */
enum { FEW_CELLS = 1 << 16 };

/* What the surveys of a job's columns of categories have found. */
typedef struct found {
    size_t key_part[HIST_MAX_AXES]; /* for each column, its place in a block's key */
    uint32_t *bins[HIST_MAX_AXES];  /* for each column, the bin of each rank */
    int64_t *joint_keys;            /* of each combination; NULL if they count from 0 */
} found;

static hk_source source_of(hist_t *h, const hist_input *input, size_t part) {
    size_t a = hk_key_axis(h->storage, part);
    return (hk_source){h, a, &input->coords[a], hk_dictionary_of(input, a)};
}

static hist_status admit_columns(const hk_call *call, hist_t *h, const hist_input *input,
                                 hk_job *job, hk_reach *reach, found *f) {
    for (size_t part = 0, c = 0; c < job->n_labels; part++) {
        hk_source s = source_of(h, input, part);
        if (!hk_is_array(s.column))
            continue;
        HK_TRY(hk_admit_column(call, &s, job, c, &reach->tables[c], &f->bins[c]));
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
    if (varied < 2 || all * job->block_cells * hk_count_layers(job) <= FEW_CELLS) {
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
    return hk_rank_surveyed(&survey, &job->combinations, &reach->tables[HIST_MAX_AXES]);
}

/* Admits the categories of the coordinates that are `per` call, weight or region. keys[i] gets the
 * bins of their element i, and its other parts stay 0. */
static hist_status admit_listed(hist_t *h, const hist_input *input, uint32_t per, hk_key *keys,
                                size_t n) {
    for (size_t part = 0; part < hk_key_length(h->storage); part++) {
        hk_source s = source_of(h, input, part);
        for (size_t i = 0; s.column->per == per && i < n; i++)
            HK_TRY(hk_admit_listed(&s, i, &keys[i].bins[part]));
    }
    return HIST_OK;
}

/* Refuses two weights or regions with the same key. Keys mostly rise, since new categories are
 * appended, and then one pass is enough. */
static hist_status check_distinct(const hist_t *h, const hist_input *input, uint32_t per,
                                  const hk_key *keys, size_t n) {
    size_t part = 0, rising = 1;
    while (n > 1 && input->coords[hk_key_axis(h->storage, part)].per != per)
        part++;
    while (rising < n && keys[rising].bins[part] > keys[rising - 1].bins[part])
        rising++;
    for (size_t i = rising; i < n; i++)
        for (size_t j = 0; j < i; j++)
            if (keys[i].bins[part] == keys[j].bins[part] &&
                !memcmp(keys + i, keys + j, sizeof *keys))
                return hk_fail(
                    HIST_ERROR_VALUE, "%s %zu and %zu both have the category %s",
                    per == HIST_PER_WEIGHT ? "weights" : "regions", j, i,
                    hk_category_tag(
                        hk_category_at(h->axes[hk_key_axis(h->storage, part)], keys[i].bins[part]))
                        .text);
    return HIST_OK;
}

/* Sets the parts of the key that come from columns to those of combination j. */
static void set_combination(const hk_job *job, const found *f, size_t j, hk_key *key) {
    uint64_t digits = f->joint_keys ? (uint64_t)f->joint_keys[j] : j;
    for (size_t c = job->n_labels; c-- > 0; digits /= job->axes[c].ranks.n)
        key->bins[f->key_part[c]] = f->bins[c][digits % job->axes[c].ranks.n];
}

/* `keys` is scratch: one key for the call, then one for each region and one for each weight. */
static hist_status make_keyed_blocks(hist_t *h, const hist_input *input, const hk_job *job,
                                     const found *f, hk_key *keys, uint32_t *blocks) {
    hk_key *regions = keys + 1, *weights = regions + job->n_regions;
    HK_TRY(admit_listed(h, input, HIST_PER_CALL, keys, 1));
    HK_TRY(admit_listed(h, input, HIST_PER_REGION, regions, job->n_regions));
    HK_TRY(admit_listed(h, input, HIST_PER_WEIGHT, weights, job->n_weights));
    HK_TRY(check_distinct(h, input, HIST_PER_REGION, regions, job->n_regions));
    HK_TRY(check_distinct(h, input, HIST_PER_WEIGHT, weights, job->n_weights));
    size_t block = SIZE_MAX;
    for (const hk_key *region = regions; region < regions + job->n_regions; region++)
        for (const hk_key *weight = weights; weight < weights + job->n_weights; weight++) {
            hk_key key;
            for (size_t part = 0; part < HIST_MAX_AXES; part++)
                key.bins[part] = keys->bins[part] | region->bins[part] | weight->bins[part];
            for (size_t j = 0; j < job->combinations.n; j++) {
                set_combination(job, f, j, &key);
                HK_TRY(hk_make_next_block(h->storage, &key, &block));
                *blocks++ = (uint32_t)block;
            }
        }
    return HIST_OK;
}

static hist_status make_blocks(hist_t *h, const hist_input *input, const hk_job *job,
                               const found *f, hk_reach *reach) {
    size_t layers = hk_count_layers(job), n = layers * job->combinations.n;
    HK_TRY(hk_check_reach(n, job->block_cells));
    hk_key few[3] = {0};
    hk_key *keys = layers > 1 ? hk_alloc(1 + job->n_regions + job->n_weights, sizeof *keys) : few;
    reach->blocks = n > 1 ? hk_alloc(n, sizeof *reach->blocks) : &reach->only_block;
    hist_status status = keys && reach->blocks
                             ? make_keyed_blocks(h, input, job, f, keys, reach->blocks)
                             : HIST_ERROR_MEMORY;
    if (keys != few)
        free(keys);
    return status;
}

hist_status hk_find_reach(const hk_call *call, hist_t *h, const hist_input *input, hk_job *job,
                          hk_reach *reach) {
    job->block_cells = hk_cells_per_block(h->storage);
    found f = {0};
    hist_status status = admit_columns(call, h, input, job, reach, &f);
    if (!status)
        status = find_combinations(call, job, reach, &f);
    if (!status)
        status = make_blocks(h, input, job, &f, reach);
    for (size_t c = 0; c < job->n_labels; c++)
        free(f.bins[c]);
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
