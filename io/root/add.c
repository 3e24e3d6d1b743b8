/* Adding ROOT's objects as hadd does, except where that would lose or mix up entries. */
#include <xxhash.h>

#include "io/failure.h"
#include "io/root/th1.h"

static bool is_one_of(const char *name, const char *const *names) {
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names;
}

hk_item_kind hk_root_kind_of(const char *class_name) {
    static const char *const DIRECTORIES[] = {"TDirectory", "TDirectoryFile", NULL};
    static const char *const NOTES[] = {"TNamed", "TObjString", "TF1", "TF2",
                                        "TF3",    "TCanvas",    NULL};
    static const char *const TREES[] = {"TTree", "TNtuple", "TNtupleD", "TChain", NULL};
    const hk_tclass *class = hk_root_find_class(class_name);
    hk_tkind kind = class ? class->kind : HK_TOPAQUE;
    if (kind == HK_THISTOGRAM || kind == HK_TEFFICIENCY || kind == HK_TLIST)
        return HK_HISTOGRAM;
    if (kind == HK_TPARAMETER)
        return HK_NUMBER;
    return is_one_of(class_name, DIRECTORIES) ? HK_DIRECTORY
           : is_one_of(class_name, NOTES)     ? HK_NOTE
           : is_one_of(class_name, TREES)     ? HK_TREE
                                              : HK_OTHER;
}

static hist_status other_class(const hk_tobject *into, const hk_tobject *from) {
    return hk_fail(HIST_ERROR_MISMATCH, "a %s does not add to a %s", hk_root_class_name(from),
                   hk_root_class_name(into));
}

/* ---- Histograms ---- */

static void add_numbers(double *restrict to, const double *restrict from, size_t n) {
    for (size_t i = 0; i < n; i++)
        to[i] += from[i];
}

/* Gives h, whose entries wait for a range, the other's ranges, and then bins those entries. */
static hist_status take_range(hk_th1 *h, const hk_th1 *other) {
    for (size_t a = 0; a < hk_th1_ndim(h); a++) {
        hk_taxis *axis = &h->axes[a];
        const hk_taxis *theirs = &other->axes[a];
        if (axis->lo < axis->hi)
            continue;
        axis->nbins = theirs->nbins;
        axis->lo = theirs->lo;
        axis->hi = theirs->hi;
        axis->traits |= theirs->traits & HK_CAN_EXTEND;
        hk_root_clear_array(&axis->edges);
    }
    HK_TRY(hk_th1_count_cells(h));
    for (hk_tarray *array = h->arrays; array < h->arrays + HK_N_TARRAYS; array++)
        if (array->n)
            HK_TRY(hk_root_set_zeros(array, (size_t)h->n_cells));
    return hk_th1_empty_buffer(h);
}

/* A histogram with no range whose bins were set by hand does not wait: it is added bin by bin. */
static bool awaits_range(const hk_th1 *h) {
    for (size_t i = 0; hk_th1_lacks_range(h) && i < h->arrays[HK_CONTENTS].n; i++)
        if (h->arrays[HK_CONTENTS].at[i] != 0)
            return false;
    return hk_th1_lacks_range(h);
}

static hist_status add_histograms(hk_th1 *into, hk_th1 *from, double tolerance) {
    if (hk_th1_ndim(into) != hk_th1_ndim(from) ||
        hk_th1_is_profile(into) != hk_th1_is_profile(from))
        return other_class(&into->object, &from->object);
    if ((into->object.bits | from->object.bits) & HK_IS_AVERAGE)
        return hk_fail(HIST_ERROR_VALUE, "it is marked kIsAverage, so its bins must not be added");
    if (awaits_range(into) && awaits_range(from))
        return hk_th1_join_buffers(into, from);
    if (awaits_range(into) || awaits_range(from))
        HK_TRY(awaits_range(into) ? take_range(into, from) : take_range(from, into));
    HK_TRY(hk_th1_empty_buffer(into));
    HK_TRY(hk_th1_empty_buffer(from));
    hk_th1_mend_stats(into);
    hk_th1_mend_stats(from);
    for (size_t a = 0; a < hk_th1_ndim(into); a++)
        HK_TRY(hk_th1_align(into, from, a, tolerance));
    size_t squares = hk_th1_weights(into) + 1;
    if (into->arrays[squares].n != from->arrays[squares].n)
        HK_TRY(hk_th1_keep_squares(into->arrays[squares].n ? from : into));
    for (size_t i = 0; i <= squares; i++)
        add_numbers(into->arrays[i].at, from->arrays[i].at, into->arrays[i].n);
    add_numbers((double *)&into->stats, (double *)&from->stats,
                sizeof into->stats / sizeof(double));
    uint64_t ours = hk_th1_visible_entries(into), theirs = hk_th1_visible_entries(from);
    into->entries += from->entries;
    return hk_th1_set_visible_entries(
        into, ours == HIST_UNKNOWN || theirs == HIST_UNKNOWN ? HIST_UNKNOWN : ours + theirs);
}

static hist_status add_efficiencies(hk_tefficiency *into, hk_tefficiency *from, double tolerance) {
    HK_TRY(add_histograms(into->passed, from->passed, tolerance));
    HK_TRY(add_histograms(into->total, from->total, tolerance));
    if (!hk_th1_same_bins(into->passed, into->total))
        return hk_fail(HIST_ERROR_MISMATCH, "the labels of a TEfficiency differ between inputs");
    into->object.bits |= from->object.bits & HK_USES_WEIGHTS;
    /* As in TEfficiency's own sum, the inverse weights add. */
    into->weight = into->weight * from->weight / (into->weight + from->weight);
    return HIST_OK;
}

/* ---- Numbers ---- */

static double real_of(hist_number number) {
    return number.type == HIST_F64 ? number.real : (double)number.integer;
}

static hist_status combine(hist_number *into, hist_number from, bool multiply) {
    if (into->type == HIST_F64) {
        into->real = multiply ? into->real * real_of(from) : into->real + real_of(from);
        return HIST_OK;
    }
    if (multiply ? __builtin_mul_overflow(into->integer, from.integer, &into->integer)
                 : __builtin_add_overflow(into->integer, from.integer, &into->integer))
        return hk_fail(HIST_ERROR_VALUE, "the sum would overflow its 64-bit integer");
    return HIST_OK;
}

static hist_status add_parameters(hk_tparameter *into, const hk_tparameter *from) {
    hist_number *ours = &into->value, theirs = from->value;
    bool is_bool = into->object.class->element == HK_T_BOOL;
    if (is_bool != (from->object.class->element == HK_T_BOOL))
        return other_class(&into->object, &from->object);
    if (ours->type == HIST_I64 && theirs.type == HIST_F64) {
        into->object.class = HK_TCLASS(TDoubleParameter);
        *ours = (hist_number){HIST_F64, .real = real_of(*ours)};
    }
    if (ours->type == HIST_F64)
        theirs = (hist_number){HIST_F64, .real = real_of(theirs)};
    bool below = theirs.integer < ours->integer || theirs.real < ours->real;
    bool above = theirs.integer > ours->integer || theirs.real > ours->real;
    uint32_t mode = into->object.bits & HK_NOT_ADDED;
    if (below || above)
        into->object.bits &= ~(uint32_t)HK_CONSTANT;
    if (!mode || mode & HK_MULTIPLY)
        HK_TRY(combine(ours, theirs, mode));
    else if (mode & HK_MAXIMUM ? above : mode & HK_MINIMUM ? below : mode & HK_LAST)
        *ours = theirs;
    if (is_bool)
        ours->integer = ours->integer != 0;
    return HIST_OK;
}

/* ---- Lists ---- */

static bool is_note(const hk_tobject *object) {
    return hk_root_kind_of(hk_root_class_name(object)) == HK_NOTE;
}

static uint64_t hash_of(const hk_tobject *object) {
    const hk_buffer *bytes = &((const hk_topaque *)object)->bytes;
    if (object->class->kind == HK_TOPAQUE)
        return XXH3_64bits(bytes->bytes, bytes->n);
    return XXH3_64bits(hk_text(object->name), strlen(hk_text(object->name)));
}

/* Members that add up are matched by name, and notes by their whole contents. */
static bool is_partner(const hk_tobject *a, const hk_tobject *b) {
    if (strcmp(hk_text(a->name), hk_text(b->name)) != 0 || is_note(a) != is_note(b))
        return false;
    if (!is_note(a) || a->class != b->class)
        return !is_note(a);
    if (a->class->kind != HK_TOPAQUE)
        return strcmp(hk_text(a->title), hk_text(b->title)) == 0;
    const hk_buffer *x = &((const hk_topaque *)a)->bytes, *y = &((const hk_topaque *)b)->bytes;
    return x->n == y->n && memcmp(x->bytes, y->bytes, x->n) == 0;
}

/* A hash table of the sum's members that have no partner yet. Each chain keeps the list's order, so
 * members with one name pair up in turn, and a pair is found in constant time. */
typedef struct unpaired {
    const hk_tlist *list;
    size_t mask;
    size_t *first, *next; /* a position plus 1, or 0 */
} unpaired;

static hk_tobject *take_partner(unpaired *table, const hk_tobject *object) {
    for (size_t *link = &table->first[hash_of(object) & table->mask]; *link;
         link = &table->next[*link - 1]) {
        hk_tobject *candidate = table->list->links[*link - 1].object;
        if (is_partner(candidate, object)) {
            *link = table->next[*link - 1];
            return candidate;
        }
    }
    return NULL;
}

/* A member that the sum lacks keeps its position if that is empty in the sum, since programs read a
 * TObjArray by position. Otherwise it goes last. */
static hist_status add_members(hk_tlist *into, hk_tlist *from, unpaired *table,
                               const hk_rules *rules) {
    for (size_t i = 0; i < from->n; i++) {
        hk_tobject *object = from->links[i].object,
                   *partner = object ? take_partner(table, object) : NULL;
        if (partner && !is_note(object))
            HK_TRY(hk_at(hk_text(object->name), hk_root_add(partner, object, rules)));
        if (partner || !object)
            continue;
        while (into->n <= i)
            HK_TRY(hk_root_link(into, NULL));
        if (into->links[i].object)
            HK_TRY(hk_root_link(into, NULL));
        hk_tlink *slot = &into->links[into->links[i].object ? into->n - 1 : i], empty = *slot;
        *slot = from->links[i];
        from->links[i] = empty;
    }
    return HIST_OK;
}

static hist_status add_lists(hk_tlist *into, hk_tlist *from, const hk_rules *rules) {
    unpaired table = {.list = into};
    while (table.mask < into->n)
        table.mask = 2 * table.mask + 1;
    table.first = hk_alloc(table.mask + 1 + into->n, sizeof *table.first);
    if (!table.first)
        return HIST_ERROR_MEMORY;
    table.next = table.first + table.mask + 1;
    for (size_t i = into->n; i-- > 0;) {
        size_t *first = into->links[i].object
                            ? &table.first[hash_of(into->links[i].object) & table.mask]
                            : NULL;
        if (first) {
            table.next[i] = *first;
            *first = i + 1;
        }
    }
    hist_status status = add_members(into, from, &table, rules);
    free(table.first);
    return status;
}

static hist_status add_once(hk_buffer *names, const char *name) {
    for (size_t at = 0; at < names->n; at += strlen((char *)names->bytes + at) + 1)
        if (strcmp((char *)names->bytes + at, name) == 0)
            return HIST_OK;
    hk_append_name(names, name);
    return hk_buffer_status(names);
}

static hist_status admit_members(hk_tlist *list, const hk_rules *rules, hk_buffer *left_out) {
    for (hk_tlink *link = list->links; link < list->links + list->n; link++) {
        if (!link->object)
            continue;
        const char *class_name = hk_root_class_name(link->object);
        hk_item_kind kind = hk_root_kind_of(class_name);
        if (kind == HK_HISTOGRAM || kind == HK_NUMBER || kind == HK_NOTE) {
            HK_TRY(
                hk_at(hk_text(link->object->name), hk_root_admit(link->object, rules, left_out)));
            continue;
        }
        if (!(rules->flags & (HIST_ONLY_HISTOGRAMS | (kind == HK_TREE ? HIST_NO_TREES : 0))))
            return hk_fail(HIST_ERROR_TYPE,
                           "it holds a %s, which cannot be merged: --only-histograms "
                           "(only_histograms=True) leaves that out",
                           class_name);
        HK_TRY(add_once(left_out, class_name));
        hk_root_free(link->object);
        link->object = NULL;
    }
    return HIST_OK;
}

hist_status hk_root_admit(hk_tobject *object, const hk_rules *rules, hk_buffer *left_out) {
    hk_tefficiency *efficiency = (hk_tefficiency *)object;
    switch (object->class->kind) {
    case HK_THISTOGRAM:
        return hk_th1_check((hk_th1 *)object);
    case HK_TEFFICIENCY:
        HK_TRY(hk_th1_check(efficiency->passed));
        return hk_th1_check(efficiency->total);
    case HK_TLIST:
        return admit_members((hk_tlist *)object, rules, left_out);
    default:
        return HIST_OK;
    }
}

hist_status hk_root_add(hk_tobject *into, hk_tobject *from, const hk_rules *rules) {
    switch (into->class->kind == from->class->kind ? into->class->kind : HK_TOPAQUE) {
    case HK_THISTOGRAM:
        return add_histograms((hk_th1 *)into, (hk_th1 *)from, rules->tolerance);
    case HK_TEFFICIENCY:
        return add_efficiencies((hk_tefficiency *)into, (hk_tefficiency *)from, rules->tolerance);
    case HK_TPARAMETER:
        return add_parameters((hk_tparameter *)into, (hk_tparameter *)from);
    case HK_TLIST:
        return add_lists((hk_tlist *)into, (hk_tlist *)from, rules);
    default:
        return other_class(into, from);
    }
}

hist_status hk_root_finish_sum(hk_tobject *sum) {
    const hk_tlist *list = (const hk_tlist *)sum;
    for (size_t i = 0; sum->class->kind == HK_TLIST && i < list->n; i++)
        if (list->links[i].object)
            HK_TRY(hk_root_finish_sum(list->links[i].object));
    return sum->class->kind == HK_THISTOGRAM ? hk_th1_empty_if_full((hk_th1 *)sum) : HIST_OK;
}
