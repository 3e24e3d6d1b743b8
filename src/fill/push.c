/* One entry at a time. A push needs only what the pusher remembers: the axes, where the cells are,
 * the block of each combination of labels, and which weights exact cells have room for.
 *
 * Any call that locks the histogram may move its cells, so locking clears h->push, and the next
 * push asks for them again. The rest is forgotten only when the revision has changed. */
#include "histkit/push.h"

#include <float.h>

#include "src/fill/steps.h"
#include "src/storage/exact.h"
#include "src/tables.h"

enum {
    EXACT_PUSHES = 4096, /* exact cells are widened for this many pushes at a time */
    FIRST_MEMO_BITS = 4
};

typedef struct memo {
    uint64_t labels;
    size_t start; /* 1 + the offset of the labels' block, in cells; 0 in an empty memo */
} memo;

typedef struct hk_pusher {
    uint64_t revision;
    char *cells;
    size_t cell_bytes;

    hk_exact_layout layout;
    double least, most; /* the magnitudes that there is room for */
    size_t room;        /* in pushes */

    size_t n_labels, label_axes[HIST_MAX_AXES];
    unsigned label_bits; /* of each label, in a memo's key */
    double label_limit;  /* labels of smaller magnitude fit those bits */
    memo *memos;         /* a hash table, at most a quarter full, stored after `edges` */
    unsigned memo_bits;
    size_t n_memos;

    size_t n_edges;
    struct edge_axis {
        size_t number, stride;
        hk_tables tables;
    } edges[];
} hk_pusher;

static hist_status push_anew(hist_t *h, const double *x, double w);

/* ---- The quick way ---- */

/* False if a label is not whole, or too large for a memo. */
static inline bool pack_labels(const hk_pusher *p, const double *x, uint64_t *labels) {
    *labels = 0;
    for (size_t k = 0; k < p->n_labels; k++) {
        double label = x[p->label_axes[k]];
        if (!(fabs(label) < p->label_limit) || (double)(int64_t)label != label)
            return false;
        *labels = (*labels << p->label_bits) + (uint64_t)(int64_t)label;
    }
    return true;
}

/* The memo for these labels, or the empty one where it belongs. */
static inline memo *memo_for(const hk_pusher *p, uint64_t labels) {
    size_t at = hk_hash(labels, p->memo_bits);
    while (p->memos[at].labels != labels && p->memos[at].start)
        at = (at + 1) & (((size_t)1 << p->memo_bits) - 1);
    return &p->memos[at];
}

static inline bool has_room(const hk_pusher *p, double w) {
    double size = fabs(w);
    return p->room && ((size >= p->least && size <= p->most) || size == 0 || !isfinite(size));
}

__attribute__((always_inline)) static inline void add(hist_t *h, size_t cell, const double *x,
                                                      double w, hk_cell_type type) {
    hk_pusher *p = h->pusher;
    bool visible = true;
    h->nfills++;
    for (const struct edge_axis *axis = p->edges; axis < p->edges + p->n_edges; axis++) {
        uint32_t index = hk_index_f64(&axis->tables.f64, x[axis->number]);
        if (index - 1 >= axis->tables.nbins) {
            if (hk_is_dropped(&axis->tables, index))
                return;
            visible = false;
        }
        cell += (index - axis->tables.no_underflow) * axis->stride;
    }
    h->nentries += visible;
    if (type == HK_SUMS_CELL) {
        hk_add((hk_cell *)p->cells + cell, (hk_cell){w, w * w});
    } else if (type == HK_PROFILE_CELL) {
        hk_add_to_profile((hk_profile_cell *)p->cells + cell, x[h->ndim], w);
    } else {
        p->room--;
        hk_add_exactly((uint32_t *)(p->cells + cell * p->cell_bytes), p->layout, w);
    }
}

__attribute__((always_inline)) static inline hist_status push(hist_t *h, const double *x, double w,
                                                              hk_cell_type type) {
    const hk_pusher *p = h->pusher;
    uint64_t labels;
    size_t start = !p->n_labels ? 1 : pack_labels(p, x, &labels) ? memo_for(p, labels)->start : 0;
    if (!start || (type == HK_EXACT_CELL && !has_room(p, w)))
        return push_anew(h, x, w);
    add(h, start - 1, x, w, type);
    return HIST_OK;
}

static hist_status push_sums(hist_t *h, const double *x, double w) {
    return push(h, x, w, HK_SUMS_CELL);
}

static hist_status push_profile(hist_t *h, const double *x, double w) {
    return push(h, x, w, HK_PROFILE_CELL);
}

static hist_status push_exact(hist_t *h, const double *x, double w) {
    return push(h, x, w, HK_EXACT_CELL);
}

/* Plain sums on one regular axis that drops nothing, in two thirds of the time. */
static hist_status push_regular(hist_t *h, const double *x, double w) {
    const hk_tables *tables = &h->pusher->edges->tables;
    uint32_t index = hk_regular_index_f64(&tables->f64, *x);
    hk_cell *cell = (hk_cell *)h->pusher->cells + index;
    /* The adds are interleaved, or the compiler pairs them in vectors, which is slower. */
    cell->count += w;
    h->nentries += index - 1 < tables->nbins;
    cell->sumw2 += w * w;
    h->nfills++;
    return HIST_OK;
}

/* ---- Remembering ---- */

/* Replaces the memos by 2^bits empty ones, which may move the pusher. */
static hist_status renew_memos(hist_t *h, unsigned bits) {
    size_t start = sizeof *h->pusher + h->ndim * sizeof *h->pusher->edges;
    HK_TRY(hk_resize(&h->pusher, start + (sizeof(memo) << bits), 1));
    hk_pusher *p = h->pusher;
    p->memos = memset((char *)p + start, 0, sizeof(memo) << bits);
    p->memo_bits = bits;
    p->n_memos = 0;
    return HIST_OK;
}

static hist_status renew_pusher(hist_t *h) {
    HK_TRY(hk_make_tables(h));
    HK_TRY(renew_memos(h, FIRST_MEMO_BITS));
    hk_pusher *p = h->pusher;
    *p = (hk_pusher){h->revision, .least = DBL_MAX, .memos = p->memos, .memo_bits = p->memo_bits};
    for (size_t a = 0; a < h->ndim; a++)
        if (hk_has_categories(h->axes[a]))
            p->label_axes[p->n_labels++] = a;
        else
            p->edges[p->n_edges++] =
                (struct edge_axis){a, hk_stride(h->storage, a), h->axis_tables[a]};
    p->label_bits = p->n_labels <= 1 ? 63 : 64 / (unsigned)p->n_labels;
    p->label_limit = ldexp(1, (int)p->label_bits - 1);
    return HIST_OK;
}

static void find_cells(hist_t *h) {
    hk_pusher *p = h->pusher;
    const hk_cell_kind *kind = hk_kind_of(h->storage);
    if (hk_count_blocks(h->storage)) /* until then, no memo leads to a cell */
        p->cells = hk_block_cells(h->storage, 0);
    p->cell_bytes = kind->bytes;
    p->layout = kind->layout;
    const hk_tables *first = &p->edges->tables;
    bool regular = h->ndim == 1 && p->n_edges && !first->f64.slots.table && !first->no_underflow &&
                   !first->no_overflow;
    h->push = hk_is_profile(h) ? push_profile
              : hk_is_exact(h) ? push_exact
              : regular        ? push_regular
                               : push_sums;
}

/* For the first push after any other call. */
__attribute__((noinline)) static hist_status resume(hist_t *h, const double *x, double w) {
    HK_TRY(hk_check_axis(h, 0));
    HK_TRY(hk_given(x));
    HK_TRY(hk_check_whole(h));
    if (!h->pusher || h->pusher->revision != h->revision)
        HK_TRY(renew_pusher(h));
    find_cells(h);
    return h->push(h, x, w);
}

/* ---- New labels and weights ---- */

static hist_status find_label(hist_t *h, size_t a, double x, uint32_t *bin) {
    const hist_axis_t *axis = h->axes[a];
    bool whole = fabs(x) < 0x1p63 && x == trunc(x);
    if (!hk_has_strings(axis) && !whole)
        return hk_fail(HIST_ERROR_TYPE, "%s has integer categories, but is given %s",
                       hk_axis_tag(axis, a).text, hk_digits(x).text);
    if (!hk_has_strings(axis))
        return hk_find_category(h, a, (hk_category){.integer = (int64_t)x}, true, bin);
    if (!whole || x < 0 || x >= (double)axis->nbins)
        return hk_fail(
            HIST_ERROR_VALUE,
            "%s has %zu string categories, and no bin %s: hist_add_string gives the bins",
            hk_axis_tag(axis, a).text, axis->nbins, hk_digits(x).text);
    *bin = (uint32_t)x;
    return HIST_OK;
}

/* Makes room for half to twice this weight, so that slowly changing weights seldom come here. */
static hist_status make_room(hist_t *h, double w) {
    hk_pusher *p = h->pusher;
    double size = fabs(w), least = p->least, most = p->most;
    if (size > 0 && isfinite(size)) {
        least = fmin(least, size / 2);
        most = fmax(most, fmin(2 * size, DBL_MAX));
    }
    hk_exact_range range = {0};
    hk_cover_weights(&range, least, most, EXACT_PUSHES);
    HK_TRY(hk_widen(h->storage, &range));
    p->least = least;
    p->most = most;
    p->room = EXACT_PUSHES;
    return HIST_OK;
}

static hist_status prepare(hist_t *h, const double *x, double w, size_t *block) {
    if (4 * h->pusher->n_memos >= (size_t)1 << h->pusher->memo_bits)
        HK_TRY(renew_memos(h, h->pusher->memo_bits + 1));
    const hk_pusher *p = h->pusher;
    hk_key key = {0};
    for (size_t k = 0; k < p->n_labels; k++)
        HK_TRY(find_label(h, p->label_axes[k], x[p->label_axes[k]], &key.bins[k]));
    HK_TRY(hk_make_block(h->storage, &key, block));
    return hk_is_exact(h) && !has_room(p, w) ? make_room(h, w) : HIST_OK;
}

__attribute__((noinline)) static hist_status push_anew(hist_t *h, const double *x, double w) {
    const hk_growth before = hk_growth_of(h);
    size_t block;
    hist_status status = prepare(h, x, w, &block);
    if (status)
        hk_shrink_to(h, &before);
    find_cells(h);
    HK_TRY(status);
    hk_pusher *p = h->pusher;
    size_t start = block * hk_cells_per_block(h->storage);
    uint64_t labels;
    if (p->n_labels && pack_labels(p, x, &labels)) {
        memo *known = memo_for(p, labels);
        p->n_memos += !known->start;
        *known = (memo){labels, start + 1};
    }
    add(h, start, x, w, hk_cell_type_of(h));
    return HIST_OK;
}

/* ---- The calls ---- */

hist_status hist_push(hist_t *h, const double *x, double w) {
    return h && x && h->push ? h->push(h, x, w) : resume(h, x, w);
}

hist_status hist_push_atomic(hist_t *h, const double *x, double w) {
    HK_TRY(hk_check_axis(h, 0));
    hk_lock(h);
    hist_status status = resume(h, x, w);
    if (!status)
        h->pusher->revision = ++h->revision;
    hk_unlock(h);
    return status;
}
