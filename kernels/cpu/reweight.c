/* Sums weights whose cells are known. Sorted weights lie in runs, which are summed in registers;
 * others are added to their stored cells one by one.
 *
 * The entries are cut into parts by their number alone, and the parts' sums are added in order, so
 * no bit of the result depends on the threads. */
#include <stdlib.h>
#include <sys/param.h>

#include "kernels/cpu/binned.h"
#include "kernels/cpu/chunk.h"
#include "kernels/cpu/threads.h"

enum {
    MOST_PARTS = 64,    /* and so the most threads; each part has cells to clear and sum */
    ADDS_PER_CELL = 16, /* fewer do not repay clearing and summing a part's own cells */
    COPIES = 4,         /* of few cells, so that adds to one cell need not wait for each other */
    FEW_CELLS = 512     /* whose copies fit in L1 */
};

typedef struct work {
    const hk_binned *b;
    const hk_path *path;
    hk_column weight;
    bool ordered;
    size_t n, parts, threads;
    size_t copies, stride; /* the sets of cells for each part, and the cells in a set */
    hk_cell *cells;
    /* Parts of sorted weights share one set of cells. Only the cell in which a part begins can have
     * two writers, so the part sums that one here. */
    struct {
        size_t cell;
        hk_cell sum;
    } heads[MOST_PARTS];
} work;

/* Reads n weights as contiguous floats or doubles: in place, or into `room`. */
static hk_column read_weights(const work *w, size_t first, size_t n, double *room) {
    hk_slice slice = hk_rows_of(&w->weight, w->weight.per_event ? 0 : first, n);
    slice.rows = w->weight.per_event ? w->b->events + first : NULL;
    if (hk_is_array_of(&slice, HIST_F32))
        return (hk_column){slice.data, sizeof(float), .type = HIST_F32};
    return (hk_column){(const char *)hk_doubles(w->path, &slice, room), sizeof(double),
                       .type = HIST_F64};
}

static void sum_runs(work *w, size_t part, size_t first, size_t stop) {
    const uint32_t *starts = w->b->starts;
    const hk_column as_offsets = {(const char *)starts, sizeof *starts, .type = HIST_U32};
    const size_t head = hk_find_event(&as_offsets, 0, w->b->n_cells, (int64_t)first);
    hk_cell head_sum = {0};
    _Alignas(64) double room[HK_ROOM];
    for (size_t cell = head; first < stop; first += HK_CHUNK) {
        size_t end = MIN(first + HK_CHUNK, stop);
        const hk_column weights = read_weights(w, first, end - first, room);
        for (size_t at = first, next; at < end; at = next) {
            while (starts[cell + 1] <= at)
                cell++;
            next = MIN(starts[cell + 1], end);
            hk_add(cell == head ? &head_sum : &w->cells[cell],
                   w->path->sum_run(hk_element(&weights, at - first), weights.type == HIST_F32,
                                    next - at));
        }
    }
    w->heads[part].cell = head;
    w->heads[part].sum = head_sum;
}

static void scatter(const work *w, size_t part, size_t first, size_t stop) {
    _Alignas(64) double room[HK_ROOM];
    _Alignas(64) uint32_t copies[HK_CHUNK], places[HK_ROOM];
    for (size_t i = 0; i < HK_CHUNK; i++)
        copies[i] = (uint32_t)(2 * w->stride * (i & (w->copies - 1)));
    for (; first < stop; first += HK_CHUNK) {
        const size_t n = MIN(HK_CHUNK, stop - first);
        const hk_column weights = read_weights(w, first, n, room);
        const uint32_t *cells = w->b->cells + first;
        const hk_streams ahead = {2,
                                  {{hk_element(&weights, HK_CHUNK), HK_ROUND * weights.stride},
                                   {(const char *)(cells + HK_CHUNK), HK_ROUND * sizeof *cells}}};
        w->path->scale_and_add(cells, 2, copies, n, places);
        hk_slice slice = hk_rows_of(&weights, 0, n);
        const hk_adds adds = {places, hk_doubles(w->path, &slice, room), .n = n, .ahead = &ahead};
        w->path->add_weights(&adds, w->cells + part * w->copies * w->stride);
    }
}

static void sum_parts(void *context, size_t thread) {
    work *w = context;
    for (size_t part = thread; part < w->parts; part += w->threads) {
        size_t first = w->n * part / w->parts, stop = w->n * (part + 1) / w->parts;
        if (w->ordered)
            sum_runs(w, part, first, stop);
        else
            scatter(w, part, first, stop);
    }
}

static void write_sums(const work *w, size_t sets, const hk_reweighting *r) {
    for (size_t part = 0; w->ordered && part < w->parts; part++)
        hk_add(&w->cells[w->heads[part].cell], w->heads[part].sum);
    for (size_t cell = 0; cell < w->b->n_cells; cell++) {
        size_t to = r->flow ? cell : w->b->visible[cell];
        if (to == HK_NOWHERE)
            continue;
        hk_cell sum = w->cells[cell];
        for (size_t set = 1; set < sets; set++)
            hk_add(&sum, w->cells[set * w->stride + cell]);
        r->sumw[to] = sum.count;
        r->sumw2[to] = sum.sumw2;
    }
}

bool hk_cpu_reweight(const hk_binned *b, const hk_reweighting *r, size_t threads) {
    work w = {b, hk_path_for_reading(), r->weight, r->ordered,
              .n = r->ordered ? b->starts[b->n_cells] : b->n_entries};
    if (!w.weight.data)
        w.weight = (hk_column){.data = (const char *)&r->constant, .type = HIST_F64};
    /* A set ends with a cell for the entries that do not count, and a cache line's gap. */
    w.stride = b->n_cells + 1 + HK_LINE / sizeof(hk_cell);
    w.copies = b->n_cells <= FEW_CELLS ? COPIES : 1;
    size_t least = MAX(HK_ADDS_PER_THREAD, w.ordered ? 0 : ADDS_PER_CELL * b->n_cells);
    w.parts = MAX(1, MIN(w.n / least, MOST_PARTS));
    w.threads = hk_useful_threads(w.parts * HK_ADDS_PER_THREAD, threads);
    size_t sets = w.ordered ? 1 : w.parts * w.copies;
    w.cells = calloc(sets * w.stride, sizeof *w.cells);
    if (!w.cells)
        return false;
    hk_in_parallel(w.threads, sum_parts, &w);
    write_sums(&w, sets, r);
    free(w.cells);
    return true;
}
