/* Looks at the input before a fill: its range, its categories, its offsets. */
#include <stdlib.h>

#include "kernels/cpu/chunk.h"
#include "kernels/cpu/cpu.h"

static void widen_range(hk_survey *survey, const hk_chunk *chunk, const hk_column *column,
                        const uint8_t *kept) {
    double x[HK_CHUNK];
    hk_chunk_doubles(chunk, column, x);
    for (size_t i = 0; i < chunk->n; i++)
        if (kept[i] && isfinite(x[i])) {
            survey->min = x[i] < survey->min ? x[i] : survey->min;
            survey->max = x[i] > survey->max ? x[i] : survey->max;
            survey->count++;
        }
}

/* A hash set of the survey's values. A slot holds a position among them, counted from 1. */
typedef struct value_set {
    uint32_t *slots;
    uint32_t size;
} value_set;

static uint32_t *slot_for(value_set set, const int64_t *values, int64_t value) {
    uint32_t at = hk_home_slot(value, set.size);
    while (set.slots[at] && values[set.slots[at] - 1] != value)
        at = (at + 1) & (set.size - 1);
    return &set.slots[at];
}

/* Keeps the set at most half full, even if a whole chunk is new. */
static bool make_room(value_set *set, hk_survey *survey) {
    if (survey->count + HK_CHUNK <= set->size / 2)
        return true;
    free(set->slots);
    set->size = set->size ? 2 * set->size : 4 * HK_CHUNK;
    set->slots = calloc(set->size, sizeof *set->slots);
    int64_t *values = set->slots ? realloc(survey->values, set->size / 2 * sizeof *values) : NULL;
    if (!values)
        return false;
    survey->values = values;
    for (uint32_t i = 0; i < survey->count; i++)
        *slot_for(*set, values, values[i]) = i + 1;
    return true;
}

static bool collect(hk_survey *survey, value_set *set, const hk_chunk *chunk, const hk_job *job,
                    const uint8_t *kept) {
    if (!make_room(set, survey))
        return false;
    int64_t values[HK_CHUNK], spare[HK_CHUNK];
    if (job->n_labels)
        hk_chunk_joint_keys(chunk, job, spare, values);
    else
        hk_chunk_integers(chunk, &job->axes[0].column, values);
    for (size_t i = 0; i < chunk->n; i++) {
        uint32_t *slot = slot_for(*set, survey->values, values[i]);
        if (!*slot && kept[i]) {
            survey->values[survey->count++] = values[i];
            *slot = (uint32_t)survey->count;
        }
    }
    return true;
}

bool hk_cpu_survey(const hk_job *job, hk_survey *survey) {
    value_set set = {0};
    bool fits = true;
    hk_chunk chunk;
    hk_chunk_start(&chunk, job, job->first);
    while (fits && hk_chunk_next(&chunk, job, job->stop) &&
           !(survey->limit && survey->count > survey->limit)) {
        uint8_t kept[HK_CHUNK];
        hk_chunk_kept(&chunk, job, kept);
        if (survey->limit)
            fits = collect(survey, &set, &chunk, job, kept);
        else
            widen_range(survey, &chunk, &job->axes[0].column, kept);
    }
    free(set.slots);
    return fits;
}

size_t hk_cpu_first_fall(const hk_column *offsets, size_t n_events) {
    size_t i = 0;
    while (i < n_events && hk_integer_at(offsets, i) <= hk_integer_at(offsets, i + 1))
        i++;
    return i;
}
