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

/* `set` holds positions in survey->categories, counted from 1. */
static void collect(hk_survey *survey, uint32_t *set, const hk_chunk *chunk,
                    const hk_column *column, const uint8_t *kept) {
    int64_t values[HK_CHUNK];
    hk_chunk_integers(chunk, column, values);
    for (size_t i = 0; i < chunk->n; i++) {
        uint32_t at = hk_hash((uint64_t)values[i], HK_SURVEY_BITS);
        while (set[at] && survey->categories[set[at] - 1] != values[i])
            at = (at + 1) % HK_SURVEY_SIZE;
        if (!set[at] && kept[i]) {
            survey->categories[survey->count++] = values[i];
            set[at] = (uint32_t)survey->count;
        }
    }
}

bool hk_cpu_survey(const hk_job *job, hk_survey *survey) {
    uint32_t *set = survey->categories ? calloc(HK_SURVEY_SIZE, sizeof *set) : NULL;
    if (survey->categories && !set)
        return false;
    hk_chunk chunk;
    hk_chunk_start(&chunk, job, job->first);
    while (hk_chunk_next(&chunk, job, job->stop) && !(set && survey->count > HIST_MAX_CATEGORIES)) {
        uint8_t kept[HK_CHUNK];
        hk_chunk_kept(&chunk, job, kept);
        if (set)
            collect(survey, set, &chunk, &job->axes[0].column, kept);
        else
            widen_range(survey, &chunk, &job->axes[0].column, kept);
    }
    free(set);
    return true;
}

size_t hk_cpu_first_fall(const hk_column *offsets, size_t n_events) {
    size_t i = 0;
    while (i < n_events && hk_integer_at(offsets, i) <= hk_integer_at(offsets, i + 1))
        i++;
    return i;
}
