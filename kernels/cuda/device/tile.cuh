/* A warp's next entries, and how to load a column for them.
 *
 * Idea: lane l holds entries l, l + 32, l + 64 and so on, so every load is coalesced at any
 * alignment. A column's type and layout are tested once for all HK_ITEMS of them. Columns are
 * loaded one after another, so each load also prefetches the same column of the next tile into
 * L2. */
#pragma once

#include "kernels/cuda/device/convert.cuh"
#include "kernels/cuda/device/events.cuh"

constexpr int N = HK_ITEMS;
constexpr unsigned ALL_ITEMS = (1 << N) - 1;

struct Tile {
    const Work &work;
    uint32_t first, stop; /* this tile's first row, and the end of the warp's rows */
    uint32_t lead = 0;    /* from a lane's first row to the one that it prefetches, if any */
    Events events;

    /* Each warp of a jagged task has a contiguous range of rows. In other tasks, the warps take the
     * tiles in turn. */
    __device__ Tile(const Work &block) : work(block), stop(block.stop) {
        bool jagged = work.task.offsets.data;
        uint32_t apart = work.task.warp_rows;
        first = work.first + warp() * apart;
        stop = jagged ? min(first + apart, stop) : stop;
        events.first = events.last =
            jagged && first < stop ? find_event_together(work.task, 0, first) : 0;
    }

    __device__ uint32_t step() const { return work.task.tile_step; }
    __device__ bool is_empty() const { return first >= stop; }
    __device__ bool is_full() const { return first + HK_WARP_TILE <= stop; }
    __device__ bool is_next_full() const { return first + step() + HK_WARP_TILE <= stop; }
    __device__ void next() { first += step(); }
    /* A bit for each item before the end, in a tile that is not empty. */
    __device__ unsigned present() const {
        return is_full() ? ALL_ITEMS : (1U << (stop - first + 31 - lane()) / 32) - 1;
    }
    /* Rows past the end read the last one instead, and are not live. */
    __device__ uint32_t clamped(uint32_t any_row) const { return min(any_row, stop - 1); }

    /* Reads a full tile of a contiguous column. */
    template <typename Stored, typename Raw>
    __device__ void stream(const hk_task_column &column, bool ahead, Raw (&raw)[N]) const {
        const Stored *start =
            reinterpret_cast<const Stored *>(column.data) + not_hoisted(first + lane());
        EACH_ITEM raw[u] = __ldcs(start + u * 32);
        if (!ahead || !lead)
            return;
        prefetch(start + lead);
        if (sizeof(Stored) == 8)
            prefetch(start + lead + N / 2);
    }

    /* Prefetches the warp's tile that starts at this row, if the column is contiguous. */
    __device__ void prefetch_tile(const hk_task_column &column, uint32_t row) const {
        if (column.layout == HK_CONTIGUOUS && row + HK_WARP_TILE <= stop)
            prefetch_span(column.data + uint64_t(row) * column.size, HK_WARP_TILE * column.size);
    }

    /* Reads a contiguous column with a value for each event. The prefetch assumes that the next
     * tile has as many events as this one. */
    template <typename Stored, typename Raw>
    __device__ void spread(const hk_task_column &column, bool ahead, Raw (&raw)[N]) const {
        const Stored *start = reinterpret_cast<const Stored *>(column.data) + events.first;
        const uint16_t *marks = events.own_marks(work);
        EACH_ITEM raw[u] = __ldg(start + marks[u * 32]);
        const uint32_t n = events.last - events.first + 1, next = n + not_hoisted(lane()) * n / 32;
        if (ahead && events.first + next < work.task.n_events)
            prefetch(start + next);
    }

    /* Whether stream() or spread() can read the column. */
    __device__ bool is_quick(const hk_task_column &column) const {
        return column.layout == HK_CONTIGUOUS
                   ? is_full()
                   : column.layout == HK_BY_EVENT && column.stride == column.size &&
                         events.is_marked();
    }

    template <typename Stored, typename Raw>
    __device__ void read_quickly(const hk_task_column &column, bool ahead, Raw (&raw)[N]) const {
        column.layout == HK_CONTIGUOUS ? stream<Stored>(column, ahead, raw)
                                       : spread<Stored>(column, ahead, raw);
    }

    template <typename Stored, typename Raw>
    static __device__ void gather(const hk_task_column &column, const uint32_t (&rows)[N],
                                  Raw (&raw)[N]) {
        EACH_ITEM raw[u] = __ldg(reinterpret_cast<const Stored *>(element(column, rows[u])));
    }

    __device__ void find_rows(bool by_event, uint32_t (&rows)[N]) const {
        const uint32_t row = not_hoisted(first + lane());
        EACH_ITEM rows[u] = clamped(row + u * 32);
        if (by_event)
            events.find(work, rows);
    }

    /* Loads the column's bits. LARGEST is 1 or 8 if its type has exactly that size, and 4 if it has
     * at most that size. */
    template <int LARGEST, typename Raw>
    __device__ void fetch(const hk_task_column &column, bool ahead, Raw (&raw)[N]) const {
        const unsigned size = LARGEST == 1 || LARGEST == 8 ? LARGEST : column.size;
        if (is_quick(column))
            return size >= 4   ? read_quickly<Raw>(column, ahead, raw)
                   : size == 2 ? read_quickly<unsigned short>(column, ahead, raw)
                               : read_quickly<unsigned char>(column, ahead, raw);
        uint32_t rows[N];
        find_rows(column.layout == HK_BY_EVENT, rows);
        size >= 4   ? gather<Raw>(column, rows, raw)
        : size == 2 ? gather<unsigned short>(column, rows, raw)
                    : gather<unsigned char>(column, rows, raw);
    }

    /* T is float, double or int64_t. With `ahead` it prefetches. */
    template <typename T>
    __device__ void load(const hk_task_column &column, T (&out)[N], bool ahead = true) const {
        using Native = std::conditional_t<sizeof(T) == 4, float, double>;
        constexpr unsigned NATIVE = sizeof(T) == 4 ? HIST_F32 : HIST_F64;
        if (std::is_floating_point_v<T> && column.type == NATIVE && is_quick(column))
            return read_quickly<Native>(column, ahead, out);
        if (column.size == 8) {
            unsigned long long raw[N];
            fetch<8>(column, ahead, raw);
            convert(column, raw, out);
        } else {
            uint32_t raw[N];
            fetch<4>(column, ahead, raw);
            convert(column, raw, out);
        }
    }

    /* The same for a column that may be a constant. */
    template <typename T>
    __device__ void load_weights(const hk_task_column &column, T (&out)[N]) const {
        if (column.layout == HK_CONSTANT)
            EACH_ITEM out[u] = column.constant;
        else
            load(column, out);
    }

    /* Loads the task's weights, times its factor. The plan chooses doubles whenever there is a
     * factor. */
    template <typename T>
    __device__ void weigh(T (&w)[N]) const {
        load_weights(*hk_weights_of(&work.task), w);
        if constexpr (sizeof(T) == sizeof(double))
            if (work.task.has_factor) {
                double factors[N];
                load_weights(*hk_factor_of(&work.task), factors);
                EACH_ITEM w[u] = __dmul_rn(w[u], factors[u]);
            }
    }

    /* A bit for each item that the mask drops. */
    __device__ unsigned dropped_by(const hk_task_column &mask) const {
        uint32_t bytes[N], bits = 0;
        fetch<1>(mask, true, bytes);
        EACH_ITEM set_bit_if_past(bits, u, bytes[u], 1);
        return mask.type == HIST_NOT_BOOL ? bits : bits ^ ALL_ITEMS;
    }

    /* Starts the tile. Returns a bit for each item that the masks keep. */
    __device__ uint32_t open() {
        const hk_task &task = work.task;
        lead = task.prefetch && is_next_full() ? step() + lane() * (N - 1) : 0;
        if (task.offsets.data)
            events.advance(work, first, min(stop - first, HK_WARP_TILE));
        uint32_t kept = present();
#pragma unroll 1
        for (unsigned m = 0; m < task.n_masks; m++)
            kept &= ~dropped_by(hk_masks_of(&task)[m]);
        return kept;
    }
};
