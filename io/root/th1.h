/* What ROOT's histograms mean. */
#ifndef HK_ROOT_TH1_H
#define HK_ROOT_TH1_H

#include "io/file/format.h"
#include "io/root/objects.h"

/* ---- th1.c ---- */

static inline size_t hk_th1_ndim(const hk_th1 *h) {
    return h->object.class->ndim;
}

static inline bool hk_th1_is_profile(const hk_th1 *h) {
    return h->object.class->is_profile;
}

/* The array with the sums of w, which that of w^2 follows. */
static inline size_t hk_th1_weights(const hk_th1 *h) {
    return hk_th1_is_profile(h) ? HK_BIN_WEIGHTS : HK_CONTENTS;
}

/* An axis's bins with its flow bins, and the cells from one to the next. */
size_t hk_th1_extent(const hk_th1 *h, size_t axis);
size_t hk_th1_stride(const hk_th1 *h, size_t axis);
/* Sets n_cells from the axes, unless ROOT could not store that many. */
hist_status hk_th1_count_cells(hk_th1 *h);
/* That the axes and the arrays agree. All that follows relies on it. */
hist_status hk_th1_check(hk_th1 *h);
hist_status hk_th1_check_axes(hk_th1 *h);
/* Makes the sums of w^2, if it has none. */
hist_status hk_th1_keep_squares(hk_th1 *h);
/* For each index on the axis, whether anything is there. The caller frees it. */
bool *hk_th1_filled(const hk_th1 *h, size_t axis);
/* Gives the axis this many bins, and adds what was at each index i to that at to[i]. */
hist_status hk_th1_move_bins(hk_th1 *h, size_t axis, size_t nbins, const size_t *to);

/* Where bin i + 1 starts, as GetBinLowEdge has it. */
double hk_taxis_edge(const hk_taxis *axis, size_t i);
/* For each index its label, or NULL. The caller frees the array. */
const char **hk_taxis_labels(const hk_taxis *axis);
hist_status hk_taxis_add_label(hk_taxis *axis, size_t bin, const char *label);

/* The number of entries in visible bins, which ROOT does not count, or HIST_UNKNOWN. */
uint64_t hk_th1_visible_entries(const hk_th1 *h);
/* Once `entries` is set. */
hist_status hk_th1_set_visible_entries(hk_th1 *h, uint64_t n);

/* ---- stats.c ---- */

/* Takes the statistics from the bins' centres, or from their lower edges on a discrete axis. */
void hk_th1_take_stats(hk_th1 *h, const bool *discrete);
/* Does that where ROOT would, because they were reset or never kept. */
void hk_th1_mend_stats(hk_th1 *h);

/* ---- buffer.c ---- */

/* Whether ROOT has yet to choose the range of some axis. */
bool hk_th1_lacks_range(const hk_th1 *h);
size_t hk_th1_waiting(const hk_th1 *h);
/* Fills the entries that wait in its buffer, as ROOT would on first use, and drops the buffer. */
hist_status hk_th1_empty_buffer(hk_th1 *h);
hist_status hk_th1_join_buffers(hk_th1 *into, const hk_th1 *from);
/* Chooses the missing ranges and empties the buffer, if more entries wait than ROOT would let. */
hist_status hk_th1_empty_if_full(hk_th1 *h);

/* ---- align.c and add.c ---- */

/* Changes both until they have the same bins on this axis. */
hist_status hk_th1_align(hk_th1 *into, hk_th1 *from, size_t axis, double tolerance);
/* Whether they have as many bins, and the same labels where both have some. */
bool hk_th1_same_bins(const hk_th1 *a, const hk_th1 *b);
/* Readies an object for a sum, and leaves out of its lists what the rules allow. */
hist_status hk_root_admit(hk_tobject *object, const hk_rules *rules);
/* Both are admitted. `from` can then only be freed, and so can `into` after a failure. */
hist_status hk_root_add(hk_tobject *into, hk_tobject *from, const hk_rules *rules);
/* Once the last input is added. */
hist_status hk_root_finish_sum(hk_tobject *sum);
hk_item_kind hk_root_kind_of(const char *class_name);

/* ---- to_hist.c, from_hist.c and form.c ---- */

/* `from` can then only be freed. `key_name` is its name in its file. It keeps its fits only if
 * `streamers` is given, from hk_root_copy_streamers. */
hist_t *hk_th1_to_hist(hk_th1 *from, const char *key_name, hk_span streamers);
/* What an axis becomes, given the indices that are filled. */
hist_axis_t *hk_taxis_to_axis(const hk_taxis *axis, size_t number, const bool *filled);

/* What a histogram was when it was loaded. */
typedef struct hk_root_form {
    hk_th1 *was; /* without its bins; NULL if it did not come from ROOT */
    char *key_name;
    uint64_t hash;     /* of its bins */
    bool had_squares;  /* the sums of w^2 */
    hk_span streamers; /* which describe the classes of its fits, if it has any; borrowed */
} hk_root_form;

uint64_t hk_th1_hash_bins(const hk_th1 *h);
/* Takes the bins from `was`. */
hist_status hk_root_keep_form(hist_t *h, hk_root_form form);
/* Gives none where h no longer has that many axes, or that kind of cell. */
hist_status hk_root_form_of(const hist_t *h, hk_root_form *form);
void hk_root_free_form(hk_root_form *form);

/* How a histogram of ours lies in ROOT's. */
typedef struct hk_root_plan {
    const hist_t *h;
    hk_root_form form;
    size_t ndim, axes[HIST_MAX_AXES];     /* those that become ROOT's axes */
    size_t n_split, split[HIST_MAX_AXES]; /* those whose labels become directories and names */
    size_t n_parts, n_filled;
    bool same_axes; /* as when it was loaded; known once it is shaped */
} hk_root_plan;

/* Refuses all that ROOT cannot hold. Free plan->form even then. */
hist_status hk_root_plan_for(const hist_t *h, hk_root_plan *plan);
/* The object with the plan's axes and no bins yet. It takes over the form's. */
hist_status hk_root_shape(hk_root_plan *plan, hk_th1 **shaped);
/* Fills it with one part, which has these bins on the axes that are split. */
hist_status hk_root_fill_part(const hk_root_plan *plan, const size_t *bins, hk_th1 *part);
/* A label as text, in `room` if it needs that. */
const char *hk_root_label(const hist_axis_t *axis, size_t bin, char room[24]);

#endif
