/* Looks at the input before a fill: its range, its categories, its offsets. */
#include <stdlib.h>
#include <sys/param.h>

#include "kernels/cpu/chunk.h"
#include "kernels/cpu/cpu.h"

enum {
    FIRST_SLOTS = 1024, /* of the hash set: 8 KiB, which holds 64 values sparsely */
    /* A small set is kept sparse, so that its probes are predictable. A large one is kept half
     * empty, for the sake of the cache. */
    SPARSE_SLOTS_PER_VALUE = 16,
    LARGE_SET = 1 << 16
};

static void widen_range(hk_survey *survey, const hk_chunk *chunk, const hk_column *column,
                        const uint8_t *kept) {
    _Alignas(64) double room[HK_ROOM];
    const double *x = hk_chunk_doubles(chunk, column, room);
    for (size_t i = 0; i < chunk->n; i++)
        if ((!kept || kept[i]) && isfinite(x[i])) {
            survey->min = x[i] < survey->min ? x[i] : survey->min;
            survey->max = x[i] > survey->max ? x[i] : survey->max;
            survey->count++;
        }
}

/* A hash set of the survey's values. The first value also marks the empty slots. */
typedef struct value_set {
    hk_few_labels few; /* the first n_few values, if they are few */
    uint64_t n_few;
    int64_t *slots;
    uint32_t size;
    /* While the values span less than 64, there is also a bit for each, which vector code can test.
     * That makes a fill with 40 labels 1.3 times as fast. */
    int64_t lowest, highest;
    uint64_t bits;
} value_set;

HK_INLINE int64_t *slot_for(int64_t *slots, uint32_t size, int64_t empty, int64_t value) {
    uint32_t at = hk_home_slot(value, size);
    while (__builtin_expect(slots[at] != value, 0) && slots[at] != empty)
        at = (at + 1) & (size - 1);
    return &slots[at];
}

static bool grow(value_set *set, hk_survey *survey, int64_t empty) {
    free(set->slots);
    set->size = set->size ? 2 * set->size : FIRST_SLOTS;
    set->slots = malloc(set->size * sizeof *set->slots);
    int64_t *values = set->slots ? realloc(survey->values, set->size / 2 * sizeof *values) : NULL;
    if (!values)
        return false;
    survey->values = values;
    for (uint32_t i = 0; i < set->size; i++)
        set->slots[i] = empty;
    for (uint32_t i = 0; i < survey->count; i++)
        *slot_for(set->slots, set->size, empty, values[i]) = values[i];
    return true;
}

static void note_bit(value_set *set, int64_t value) {
    int64_t lowest = MIN(set->lowest, value);
    set->highest = MAX(set->highest, value);
    if ((uint64_t)set->highest - (uint64_t)lowest < 64)
        set->bits = set->bits << (set->lowest - lowest) | (uint64_t)1 << (value - lowest);
    else
        set->bits = 0;
    set->lowest = lowest;
}

static bool insert(value_set *set, hk_survey *survey, int64_t value) {
    int64_t empty = survey->count ? survey->values[0] : value;
    if (!survey->count)
        set->lowest = set->highest = value;
    size_t room = set->size / (set->size < LARGE_SET ? SPARSE_SLOTS_PER_VALUE : 2);
    if (survey->count >= room && !grow(set, survey, empty))
        return false;
    *slot_for(set->slots, set->size, empty, value) = survey->values[survey->count++] = value;
    note_bit(set, value);
    return true;
}

/* The first value from i on that is kept and not in the set, or n. */
static size_t find_new(const value_set *set, const hk_survey *survey, const int64_t *values,
                       const uint8_t *kept, size_t i, size_t n) {
    if (!set->slots) {
        while (i < n && kept && !kept[i])
            i++;
        return i;
    }
    int64_t *slots = set->slots, empty = survey->values[0];
    for (uint32_t size = set->size; i < n; i++) {
        if (__builtin_expect(*slot_for(slots, size, empty, values[i]) != values[i], 0) &&
            values[i] != empty && (!kept || kept[i]))
            break;
    }
    return i;
}

static bool collect(hk_survey *survey, value_set *set, const hk_chunk *chunk, const hk_job *job,
                    const uint8_t *kept) {
    _Alignas(64) int64_t room[HK_ROOM];
    const int64_t *values = room;
    size_t n = chunk->n;
    if (job->n_labels)
        hk_chunk_joint_keys(chunk, job, room);
    else
        values = hk_chunk_integers(chunk, &job->axes->column, room);
    if (set->bits && chunk->path->are_among(set->bits, set->lowest, values, kept, n))
        return true;
    for (size_t i = 0; (i = find_new(set, survey, values, kept, i, n)) < n; i++)
        if (!insert(set, survey, values[i]))
            return false;
    return true;
}

/* True if the labels seen so far are few, and the chunk has no other. This test makes a fill with
 * nine particle codes 1.35 times as fast. */
static bool has_no_new_label(value_set *set, const hk_survey *survey, const hk_chunk *chunk,
                             const hk_job *job) {
    if (!survey->limit || job->n_labels || !chunk->path->are_few || chunk->n < HK_CHUNK ||
        job->stop - job->first < HK_FEW_REPAID)
        return false;
    if (set->n_few != survey->count)
        hk_hash_few_labels(&set->few, survey->values, set->n_few = survey->count);
    if (!set->few.factor)
        return false;
    _Alignas(64) int64_t room[HK_ROOM];
    hk_slice labels = hk_label_words(chunk, &job->axes->column, room);
    return chunk->path->are_few(&set->few, &labels);
}

static bool has_seen_enough(const hk_survey *survey, const hk_job *job) {
    bool is_boolean = !job->n_labels && job->axes->column.type == HIST_BOOL;
    return survey->limit && (survey->count > survey->limit || (is_boolean && survey->count == 2));
}

bool hk_cpu_survey(const hk_job *job, hk_survey *survey) {
    value_set set = {0};
    bool fits = true;
    uint8_t room[HK_CHUNK], *kept = job->n_masks ? room : NULL;
    hk_chunk chunk;
    hk_chunk_start(&chunk, job, hk_path_for_reading(), job->first);
    while (fits && !has_seen_enough(survey, job) && hk_chunk_next(&chunk, job, job->stop)) {
        if (has_no_new_label(&set, survey, &chunk, job))
            continue;
        if (kept)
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
    const hk_path *path = hk_path_for_reading();
    size_t i = 0;
    for (int64_t room[HK_CHUNK + 1]; i < n_events; i += HK_CHUNK) {
        hk_slice slice = hk_rows_of(offsets, i, MIN(HK_CHUNK, n_events - i) + 1);
        if (path->falls(hk_integers(path, &slice, room), slice.n))
            break;
    }
    while (i < n_events && hk_integer_at(offsets, i) <= hk_integer_at(offsets, i + 1))
        i++;
    return MIN(i, n_events);
}
