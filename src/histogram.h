/* The histogram object, for the rest of the library. */
#ifndef HK_HISTOGRAM_H
#define HK_HISTOGRAM_H

#include <pthread.h>

#include "histkit/histogram.h"
#include "src/storage/storage.h"

/* How far a histogram has grown, so that a call that fails can take back the categories, the empty
 * blocks and the merged names that it added. */
typedef struct hk_growth {
    size_t nbins[HIST_MAX_AXES];
    bool has_merged_name[HIST_MAX_AXES];
    size_t n_blocks;
} hk_growth;

struct hist {
    size_t ndim;
    unsigned flags;
    hist_axis_t *axes[HIST_MAX_AXES];
    hk_storage *storage;
    uint64_t nentries;
    uint64_t nfills;
    /* Fills add to the two counts even when they are unknown, so read them with hk_entries_of. */
    bool nentries_unknown, nfills_unknown;
    uint64_t revision;
    char *title;            /* NULL stands for "" */
    const hist_attr *attrs; /* never changed, so copies share them; NULL for none */
    /* The ROOT object that it was loaded from, without the bins: bytes that only io/root reads.
     * NULL for none. */
    void *root_form;
    size_t root_form_size;
    /* For each unnamed axis, the name that it had in a histogram that was added to this one. So a
     * sum that starts from an unnamed histogram still refuses parts whose names differ. */
    char *merged_names[HIST_MAX_AXES];
    pthread_mutex_t lock;
    hk_growth when_locked; /* by hk_lock_to_change */

    /* Made by the first fill or push that needs them, so that loading and merging do not pay. */
    struct hk_tables *axis_tables;          /* one for each axis */
    struct hk_device_tables *device_tables; /* a list of their copies on GPUs */
    struct hk_pusher *pusher;               /* what pushes remember: see fill/push.c */
    hist_status (*push)(hist_t *h, const double *x, double w); /* NULL after any locking */
    bool lost; /* a device fault destroyed some sums */
};

static inline bool hk_is_profile(const hist_t *h) {
    return h->flags & HIST_PROFILE;
}

static inline bool hk_is_exact(const hist_t *h) {
    return h->flags & HIST_EXACT;
}

/* Whether its cells are hk_cell. */
static inline bool hk_is_plain_sums(const hist_t *h) {
    return !(h->flags & (HIST_PROFILE | HIST_EXACT));
}

/* Refuses a profile. `what` names the operation. */
hist_status hk_check_counts(const hist_t *h, const char *what);
/* Refuses all but a profile. Both checks accept NULL, and leave it to the locking to refuse. */
hist_status hk_check_profile(const hist_t *h);

/* An empty histogram that owns the axes, and frees them if it fails. An axis may be NULL, from a
 * constructor that failed, whose error then stands. */
hist_t *hk_adopt(hist_axis_t *const *axes, size_t ndim, unsigned flags);
/* The same, with the title, the attributes and the entry counts of `like`. Exact cells are as wide
 * as those of `like`. */
hist_t *hk_adopt_like(const hist_t *like, hist_axis_t *const *axes, size_t ndim, unsigned flags);
/* An empty copy of a locked histogram, title included. */
hist_t *hk_empty_like(const hist_t *h);
/* Returns a new histogram h if `status` is HIST_OK. Otherwise frees it and returns NULL. */
hist_t *hk_unless_failed(hist_status status, hist_t *h);

/* Frees the lookup tables of tables.h. */
void hk_drop_tables(hist_t *h);
/* Gives a locked histogram the axes, bins, entry counts and attributes of `other`, which can then
 * only be freed. */
void hk_take_contents(hist_t *h, hist_t *other);

/* hist_copy of a locked histogram, with plain or exact cells. A profile gives its weights. */
hist_t *hk_copy_as(const hist_t *h, bool exact);
/* Changes a new histogram, which no other thread knows, from plain to exact, or back. */
hist_status hk_convert(hist_t *h, bool exact);
/* Replaces h's storage by a plain or exact copy of `from`, and leaves its flags alone. */
hist_status hk_convert_cells(hist_t *h, const hk_storage *from, bool exact);

size_t hk_count_attrs(const hist_attr *attrs);
const hist_attr *hk_share_attrs(const hist_attr *attrs);
/* The attributes that both lists have, with equal values. The caller frees them. */
hist_status hk_common_attrs(const hist_attr *a, const hist_attr *b, const hist_attr **common);
/* hist_set_attr without the lock. */
hist_status hk_set_attr(hist_t *h, const hist_attr *attr);

/* Locking moves no data: GPUs may hold some of the cells and entry counts. */
void hk_lock(const hist_t *h);
void hk_unlock(const hist_t *h);
/* Fails if a device fault has lost some of h's sums. */
hist_status hk_check_whole(const hist_t *h);
/* Moves what the GPUs hold of a locked histogram to the host. */
hist_status hk_fetch(const hist_t *h);
/* For work on the host's cells: refuses NULL, locks h and fetches. On failure h is not locked. */
hist_status hk_lock_current(const hist_t *h);
/* The same, for a caller that will change h. */
hist_status hk_lock_to_change(hist_t *h);
/* Unlocks after hk_lock_to_change, and returns `status`. After a failure it first takes back the
 * categories and blocks that h has gained. */
hist_status hk_unlock_changed(hist_t *h, hist_status status);
/* hk_lock_current for two histograms, which may be one. */
hist_status hk_lock_pair(const hist_t *a, const hist_t *b);
void hk_unlock_pair(const hist_t *a, const hist_t *b);

/* Inline, so that analysers see that it refuses NULL. */
static inline hist_status hk_check_axis(const hist_t *h, size_t axis) {
    if (!h)
        return hk_fail(HIST_ERROR_VALUE, "the histogram is NULL");
    if (axis >= h->ndim)
        return hk_fail(HIST_ERROR_VALUE, "there is no axis %zu: the histogram has %zu", axis,
                       h->ndim);
    return HIST_OK;
}

/* Refuses a name that an axis other than number `self` has. */
hist_status hk_check_axis_name(hist_axis_t *const *axes, size_t n, size_t self, const char *name);
void hk_free_axes(hist_axis_t *const *axes, size_t n);

hk_growth hk_growth_of(const hist_t *h);
void hk_shrink_to(hist_t *h, const hk_growth *growth);
/* Finds a category's bin. With `may_add`, an axis that grows gains a category that it lacks. On
 * failure the caller must shrink h. */
hist_status hk_find_category(hist_t *h, size_t axis, hk_category category, bool may_add,
                             uint32_t *bin);
/* The same for merges, in which every axis gains categories. The category's type must fit. */
hist_status hk_make_category(hist_t *h, size_t axis, hk_category category, uint32_t *bin);

/* For file readers: makes the block that is listed as number i. Refuses a bad or repeated key. */
hist_status hk_make_new_block(hist_t *h, const hk_key *key, size_t i, size_t *block);

/* hist_merge, where edges may differ by `tolerance` times the narrower bin beside them. */
hist_status hk_merge_within(hist_t *into, const hist_t *from, double tolerance);

/* hist_get_entries and hist_set_entries without the lock. */
typedef struct hk_entries {
    uint64_t nentries, nfills;
} hk_entries;
hk_entries hk_entries_of(const hist_t *h);
hist_status hk_set_entries(hist_t *h, uint64_t nentries, uint64_t nfills);

#endif
