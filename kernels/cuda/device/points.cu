/* Looks up the bin contents at many points.
 *
 * Idea: the tables are read at random, which is quick only from shared memory. So each block copies
 * them there once, and then takes tile after tile of the points. */
#include "kernels/cuda/device/warp.cuh"
#include "kernels/cuda/points.h"

constexpr int N = HK_THREAD_POINTS;
constexpr uint32_t WARP_POINTS = 32 * N;

/* A thread's points: their rows among the entries, and among the events. */
struct Rows {
    size_t first;      /* the warp's first point */
    uint32_t last;     /* its last, counted from the first; points past the end repeat it */
    uint32_t event[N]; /* only if some column is per event */

    __device__ uint32_t point(int u) const { return min(32 * u + lane(), last); }
    __device__ size_t in(const hk_column &column, int u) const {
        return column.per_event ? event[u] : first + point(u);
    }
};

static __device__ __noinline__ uint32_t find_event(const hk_points &p, size_t first, size_t stop,
                                                   size_t entry) {
    for (size_t n = stop - first; n > 1; n -= n / 2)
        if (read_any_integer(hk_element(&p.offsets, first + n / 2), p.offsets.type) <=
            p.first_offset + int64_t(entry))
            first += n / 2;
    return first;
}

/* Only the warp's first and last point are searched for among all events, and the rest in
 * between. */
static __device__ void find_events(const hk_points &p, Rows &rows) {
    uint32_t end = find_event(p, 0, p.n_events, rows.first + (lane() ? rows.last : 0));
    uint32_t first = __shfl_sync(ALL_LANES, end, 0), last = __shfl_sync(ALL_LANES, end, 1);
    EACH_ITEM rows.event[u] = find_event(p, first, last + 1, rows.first + rows.point(u));
}

template <typename T, typename Wide>
static __device__ void load(const hk_column &column, const Rows &rows, Wide (&x)[N]) {
    T raw[N];
    EACH_ITEM raw[u] = __ldcs(reinterpret_cast<const T *>(hk_element(&column, rows.in(column, u))));
    EACH_ITEM x[u] = raw[u];
}

static __device__ void find_numbers(const hk_point_axis &axis, const char *tables, const Rows &rows,
                                    uint32_t (&cells)[N], unsigned &outside) {
    const hk_column &column = axis.column;
    double x[N];
    if (column.type == HIST_F32)
        load<float>(column, rows, x);
    else if (column.type == HIST_F64)
        load<double>(column, rows, x);
    else
        EACH_ITEM x[u] = read_any_number(hk_element(&column, rows.in(column, u)), column.type);
    hk_visible visible = axis.visible;
    visible.lookup.edges = reinterpret_cast<const double *>(tables + axis.edges);
    auto find = [&](const char *slots) {
        visible.lookup.slots.table = reinterpret_cast<const uint32_t *>(slots);
        EACH_ITEM {
            cells[u] += hk_nearest_bin(&visible, x[u]) * axis.stride;
            outside |= hk_is_outside(&visible, x[u]) << u;
        }
    };
    if (axis.slots) /* two calls, so that a regular axis has code of its own */
        find(tables + axis.slots);
    else
        find(nullptr);
}

struct Label {
    int64_t value;
    bool whole;
};

static __device__ __noinline__ Label read_any_label(const hk_column &column, size_t row) {
    Label label;
    label.whole = hk_label_at(&column, row, &label.value);
    return label;
}

static __device__ void find_labels(const hk_point_axis &axis, const char *tables, const Rows &rows,
                                   uint32_t (&cells)[N], unsigned &outside) {
    const hk_column &column = axis.column;
    int64_t labels[N];
    if (column.type == HIST_I32)
        load<int>(column, rows, labels);
    else if (column.type == HIST_I64)
        load<long long>(column, rows, labels);
    else if (column.type == HIST_U8) /* as NanoAOD's flavours are */
        load<unsigned char>(column, rows, labels);
    else
        EACH_ITEM {
            const Label label = read_any_label(column, rows.in(column, u));
            labels[u] = label.value;
            outside |= !label.whole << u;
        }
    const hk_label_bin *known = reinterpret_cast<const hk_label_bin *>(tables + axis.labels);
    uint32_t at[N] = {};
    for (uint32_t n = axis.visible.nbins; n > 1; n -= n / 2)
        EACH_ITEM at[u] += known[at[u] + n / 2].label <= labels[u] ? n / 2 : 0;
    EACH_ITEM {
        cells[u] += uint32_t(known[at[u]].bin) * axis.stride;
        outside |= (known[at[u]].label != labels[u]) << u;
    }
}

static __device__ void look_up_warp(const hk_points &p, const char *tables, size_t first) {
    Rows rows = {first, uint32_t(min(p.n - first, size_t(WARP_POINTS))) - 1};
    if (p.offsets.data)
        find_events(p, rows);
    uint32_t cells[N] = {};
    unsigned outside = 0;
    for (size_t a = 0; a < p.n_axes; a++)
        if (p.axes[a].labels)
            find_labels(p.axes[a], tables, rows, cells, outside);
        else
            find_numbers(p.axes[a], tables, rows, cells, outside);
    EACH_ITEM {
        double count = outside >> u & 1 ? NAN : reinterpret_cast<const double *>(tables)[cells[u]];
        if (32 * u + lane() <= rows.last)
            __stcs(p.counts + first + 32 * u + lane(), count);
    }
}

template <bool SHARED>
static __global__ void __launch_bounds__(HK_POINT_THREADS, 2)
    look_up(const __grid_constant__ hk_points p) {
    if (SHARED) {
        for (size_t i = threadIdx.x; i < p.table_bytes / sizeof(uint4); i += HK_POINT_THREADS)
            reinterpret_cast<uint4 *>(shared_memory)[i] =
                reinterpret_cast<const uint4 *>(p.tables)[i];
        __syncthreads();
    }
    const size_t tile = HK_POINT_THREADS * N;
    for (size_t first = blockIdx.x * tile + warp() * WARP_POINTS; first < p.n;
         first += gridDim.x * tile)
        look_up_warp(p, SHARED ? shared_memory : p.tables, first);
}

const void *hk_points_kernel(bool shared) {
    return shared ? address_of(look_up<true>) : address_of(look_up<false>);
}
