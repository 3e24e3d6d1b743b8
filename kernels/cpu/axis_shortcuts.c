#include "kernels/cpu/axis_shortcuts.h"

#include <stdlib.h>

enum {
    ENTRIES_PER_EDGE = 8,       /* a fill needs this many to repay checking for whole edges */
    ENTRIES_PER_BIN = 64,       /* and this many to repay building a lookup, */
    ENTRIES_PER_TABLE = 1 << 15 /* plus this many for its fixed cost */
};

static bool has_whole_edges(const hk_tables *tables) {
    const double *edges = tables->f64.edges;
    for (size_t k = 0; k <= tables->nbins; k++)
        if (!(fabs(edges[k]) < 0x1p51 && edges[k] == (double)(int64_t)edges[k]))
            return false;
    return true;
}

static void free_tables(hk_tables *tables) {
    if (tables)
        hk_free_tables(tables);
    free(tables);
}

/* If memory runs out here, the fill just uses the axis's own lookup. */
static void leave_out_infinities(hk_cpu_axis *axis, const hk_tables *tables) {
    const double *edges = tables->f64.edges;
    bool below = isinf(edges[0]), above = isinf(edges[tables->nbins]);
    if (!(below || above) || tables->clamp || tables->nbins <= (uint32_t)below + above)
        return;
    hk_tables *finite = calloc(1, sizeof *finite);
    if (!finite)
        return;
    finite->nbins = tables->nbins - below - above;
    if (hk_build_f64(finite, edges + below))
        *axis = (hk_cpu_axis){.finite = finite, .open_below = below, .open_above = above};
    else
        free_tables(finite);
}

void hk_find_shortcuts(hk_cpu_axis *axes, const hk_job *job) {
    size_t entries = job->stop - job->first;
    memset(axes, 0, job->n_axes * sizeof *axes);
    for (size_t a = job->n_labels; a < job->n_axes; a++) {
        const hk_tables *tables = job->axes[a].tables;
        if (entries >= ENTRIES_PER_TABLE + (size_t)ENTRIES_PER_BIN * tables->nbins)
            leave_out_infinities(&axes[a], tables);
        if (entries >= (size_t)ENTRIES_PER_EDGE * tables->nbins)
            axes[a].whole = has_whole_edges(axes[a].finite ? axes[a].finite : tables);
    }
}

void hk_free_shortcuts(const hk_cpu_axis *axes, const hk_job *job) {
    for (size_t a = job->n_labels; a < job->n_axes; a++)
        free_tables(axes[a].finite);
}
