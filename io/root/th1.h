/* ROOT's histograms by their meaning: checking, adding, and converting to and from ours. */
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

/* The index in `arrays` of the sums of w. The sums of w^2 are at the next index. */
static inline size_t hk_th1_weights(const hk_th1 *h) {
    return hk_th1_is_profile(h) ? HK_BIN_WEIGHTS : HK_CONTENTS;
}

/* An axis's bins, flow bins included; and the distance in cells between its neighbouring bins. */
size_t hk_th1_extent(const hk_th1 *h, size_t axis);
size_t hk_th1_stride(const hk_th1 *h, size_t axis);
/* Sets n_cells from the axes, unless ROOT could not store that many. */
hist_status hk_th1_count_cells(hk_th1 *h);
/* Checks that the axes and the arrays agree, which all functions below rely on. */
hist_status hk_th1_check(hk_th1 *h);
hist_status hk_th1_check_axes(hk_th1 *h);
/* Makes the sums of w^2, if it has none. */
hist_status hk_th1_keep_squares(hk_th1 *h);
/* For each index on the axis, whether any cell there is not zero. The caller frees the array. */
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
/* Call it after setting h->entries. */
hist_status hk_th1_set_visible_entries(hk_th1 *h, uint64_t n);

/* ---- stats.c ---- */

/* Takes the statistics from the bins' centres, or from their lower edges on a discrete axis. */
void hk_th1_take_stats(hk_th1 *h, const bool *discrete);
/* Takes them from the bins only if they were reset or never kept, as ROOT does on first use. */
void hk_th1_mend_stats(hk_th1 *h);

/* ---- buffer.c ---- */

/* Whether ROOT has yet to choose the range of some axis. */
bool hk_th1_lacks_range(const hk_th1 *h);
/* The number of entries that are in the buffer and not yet in the bins. */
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
/* Checks an object before it is added, and removes from its lists what the rules leave out. The
 * classes of those members are added to `left_out`, each once and with its NUL. */
hist_status hk_root_admit(hk_tobject *object, const hk_rules *rules, hk_buffer *left_out);
/* Both must have been admitted. `from` can then only be freed, and so can `into` after a failure.
 */
hist_status hk_root_add(hk_tobject *into, hk_tobject *from, const hk_rules *rules);
/* Once the last input is added. */
hist_status hk_root_finish_sum(hk_tobject *sum);
hk_item_kind hk_root_kind_of(const char *class_name);

/* ---- to_hist.c, from_hist.c and form.c ---- */

/* `from` can then only be freed. `key_name` is its name in its file. It keeps its fits only if
 * `streamers` is given, from hk_root_copy_streamers. */
hist_t *hk_th1_to_hist(hk_th1 *from, const char *key_name, hk_span streamers);
/* `number` is 0 for x, and so on. `filled` is from hk_th1_filled, or NULL if there are no labels.
 */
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
/* Stores the form in h. This frees the bins of form.was. */
hist_status hk_root_keep_form(hist_t *h, hk_root_form form);
/* form->was is NULL if h has no form, or no longer has its number of axes or kind of cell. */
hist_status hk_root_form_of(const hist_t *h, hk_root_form *form);
void hk_root_free_form(hk_root_form *form);

/* How a histogram of ours is written: as one of ROOT's, or split into a part for each combination
 * of labels. */
typedef struct hk_root_plan {
    const hist_t *h;
    hk_root_form form;
    size_t ndim, axes[HIST_MAX_AXES];     /* those that become ROOT's axes */
    size_t n_split, split[HIST_MAX_AXES]; /* those whose labels become directories and names */
    size_t n_parts, n_filled;             /* all parts, and those with entries */
    bool same_axes;                       /* as when it was loaded; set by hk_root_shape */
} hk_root_plan;

/* Refuses all that ROOT cannot hold. Free plan->form even then. */
hist_status hk_root_plan_for(const hist_t *h, hk_root_plan *plan);
/* Gives a ROOT histogram with the plan's axes and no bins yet. If the form's object can serve, it
 * is taken from the plan. */
hist_status hk_root_shape(hk_root_plan *plan, hk_th1 **shaped);
/* Fills that histogram with the part that has these bins on the split axes. */
hist_status hk_root_fill_part(const hk_root_plan *plan, const size_t *bins, hk_th1 *part);
/* A label as text, in `room` if it needs that. */
const char *hk_root_label(const hist_axis_t *axis, size_t bin, char room[24]);

#endif
