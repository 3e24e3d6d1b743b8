/* One entry at a time. */
#include "histkit/fill.h"
#include "src/fill/tables.h"

/* The general fill, which also builds the tables, grows categories and explains mistakes. */
__attribute__((noinline)) static hist_status push_slowly(hist_t *h, const double *x, double w) {
    HK_TRY(hk_check_axis(h, 0));
    HK_TRY(hk_given(x));
    hist_column coords[HIST_MAX_AXES];
    int64_t whole[HIST_MAX_AXES];
    hk_lock(h);
    for (size_t a = 0; a < h->ndim; a++) {
        bool category = hk_has_categories(h->axes[a]) && !hk_has_strings(h->axes[a]) &&
                        fabs(x[a]) < 0x1p63 && x[a] == trunc(x[a]);
        whole[a] = category ? (int64_t)x[a] : 0;
        coords[a] = category ? (hist_column){&whole[a], 1, 0, HIST_I64, HIST_PER_CALL}
                             : (hist_column){&x[a], 1, 0, HIST_F64, HIST_PER_CALL};
    }
    hk_unlock(h);
    const hist_column weight = {&w, 1, 0, HIST_F64, HIST_PER_CALL};
    const hist_column value = {&x[h->ndim], 1, 0, HIST_F64, HIST_PER_CALL};
    const hist_input input = {sizeof input,   coords,
                              h->ndim,        &weight,
                              .n_weights = 1, .value = hk_is_profile(h) ? &value : NULL};
    return hist_fill_columns(h, &input, NULL);
}

static inline void add(hist_t *h, size_t cell, bool visible, double w) {
    hk_cell *cells =
        (hk_cell *)hk_block_cells(h->storage, 0); /* with no categories, the only block */
    cells[cell].count += w;
    h->nentries += visible;
    cells[cell].sumw2 += w * w;
    h->nfills++;
}

/* False if the entry needs the general fill. */
static bool push_quickly(hist_t *h, const double *x, double w) {
    if (!h->axis_tables || h->lost || !hk_is_plain_sums(h))
        return false;
    size_t cell = 0;
    bool visible = true, dropped = false;
    for (size_t a = 0; a < h->ndim; a++) {
        const hk_tables *tables = &h->axis_tables[a];
        if (!tables->f64.edges)
            return false;
        uint32_t index = hk_index_f64(&tables->f64, x[a]);
        visible &= index - 1 < tables->nbins;
        dropped |=
            (index == 0 && tables->no_underflow) | (index > tables->nbins && tables->no_overflow);
        cell += (size_t)(index - tables->no_underflow) * hk_stride(h->storage, a);
    }
    if (dropped)
        h->nfills++;
    else
        add(h, cell, visible, w);
    return true;
}

__attribute__((noinline)) static hist_status push_any(hist_t *h, const double *x, double w) {
    return h && x && push_quickly(h, x, w) ? HIST_OK : push_slowly(h, x, w);
}

/* One regular axis is served here, where no register has to be saved. */
hist_status hist_push(hist_t *h, const double *x, double w) {
    if (!h || !x || !h->only_regular || h->lost)
        return push_any(h, x, w);
    uint32_t index = hk_regular_index_f64(&h->only_regular->f64, *x);
    add(h, index, index - 1 < h->only_regular->nbins, w);
    return HIST_OK;
}

hist_status hist_push_atomic(hist_t *h, const double *x, double w) {
    if (h && x) {
        hk_lock(h);
        bool done = push_quickly(h, x, w);
        h->revision++;
        hk_unlock(h);
        if (done)
            return HIST_OK;
    }
    return push_slowly(h, x, w);
}
