/* A warp's next entries, and how to load a column for them.
 *
 * Lane l holds entries l, l + 32, l + 64 and so on, so every load is coalesced at any alignment.
 * Which type or layout a column has is decided once for all HK_ITEMS of them. Columns are loaded
 * one after another, so each load also asks L2 for the same column of the next tile. */
#pragma once

#include "kernels/cuda/device/convert.cuh"
#include "kernels/cuda/device/events.cuh"

constexpr int N = HK_ITEMS;
constexpr unsigned ALL_ITEMS = (1 << N) - 1;

struct Tile {
    const Work &work;
    uint32_t first, stop; /* this tile's first row, and the end of the warp's */
    Events events;

    /* The warps of a jagged task each have a range of their own. Others take turns. */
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
    /* Rows past the end read the last one instead, and are not live. */
    __device__ uint32_t held(uint32_t any_row) const { return min(any_row, stop - 1); }

    template <typename Stored, typename Raw>
    __device__ void stream(const hk_task_column &column, bool ahead, Raw (&raw)[N]) const {
        const Stored *start = reinterpret_cast<const Stored *>(column.data);
        const uint32_t row = afresh(first + lane());
        EACH_ITEM raw[u] = __ldcs(start + row + u * 32);
        if (!ahead || !work.task.prefetch || !is_next_full())
            return;
        start += row + row % 32 * (N - 1) + step();
        prefetch(start);
        if (sizeof(Stored) == 8)
            prefetch(start + N / 2);
    }

    template <typename Stored, typename Raw>
    static __device__ void gather(const hk_task_column &column, const uint32_t (&rows)[N],
                                  Raw (&raw)[N]) {
        EACH_ITEM raw[u] = __ldg(reinterpret_cast<const Stored *>(element(column, rows[u])));
    }

    __device__ void find_rows(bool by_event, uint32_t (&rows)[N]) const {
        const uint32_t row = afresh(first + lane());
        EACH_ITEM rows[u] = held(row + u * 32);
        if (by_event)
            events.find(work, rows);
    }

    /* LARGEST bounds the size of the column's type, unless Raw has eight bytes. */
    template <int LARGEST, typename Raw>
    __device__ void fetch(const hk_task_column &column, bool ahead, Raw (&raw)[N]) const {
        const unsigned size = LARGEST == 1 || LARGEST == 8 ? LARGEST : column.size;
        if (column.layout == HK_CONTIGUOUS && is_full())
            return size >= 4   ? stream<Raw>(column, ahead, raw)
                   : size == 2 ? stream<unsigned short>(column, ahead, raw)
                               : stream<unsigned char>(column, ahead, raw);
        uint32_t rows[N];
        find_rows(column.layout == HK_BY_EVENT, rows);
        size >= 4   ? gather<Raw>(column, rows, raw)
        : size == 2 ? gather<unsigned short>(column, rows, raw)
                    : gather<unsigned char>(column, rows, raw);
        if (column.layout == HK_BY_EVENT && ahead && events.is_marked()) {
            uint32_t event = events.last + afresh(lane()) * (events.last - events.first + 31) / 32;
            prefetch(element(column, min(event + 1, work.task.n_events - 1)));
        }
    }

    /* T is float, double or int64_t. With `ahead` it prefetches. */
    template <typename T>
    __device__ void load(const hk_task_column &column, T (&out)[N], bool ahead = true) const {
        using Native = std::conditional_t<sizeof(T) == 4, float, double>;
        constexpr unsigned NATIVE = sizeof(T) == 4 ? HIST_F32 : HIST_F64;
        if (std::is_floating_point_v<T> && column.type == NATIVE &&
            column.layout == HK_CONTIGUOUS && is_full())
            return stream<Native>(column, ahead, out);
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

    /* A bit for each item. Four bytes at a time are tested, and their bits gathered by a product.
     */
    __device__ unsigned dropped_by(const hk_task_column &mask) const {
        uint32_t bytes[N], bits = 0;
        fetch<1>(mask, true, bytes);
        for (int u = 0; u < N; u += 4) {
            uint32_t word =
                bytes[u] + (bytes[u + 1] << 8) + (bytes[u + 2] << 16) + (bytes[u + 3] << 24);
            word = (((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word) & 0x80808080;
            bits |= word * 0x00204081 >> 28 << u;
        }
        return mask.type == HIST_NOT_BOOL ? bits : bits ^ ALL_ITEMS;
    }

    /* Starts the tile. Byte r of the result has a bit for each item that region r keeps. */
    __device__ uint32_t open() {
        const hk_task &task = work.task;
        if (task.offsets.data)
            events.advance(work, first, min(stop - first, HK_WARP_TILE));
        uint32_t kept = is_full() ? ALL_ITEMS : (1U << (stop - first + 31 - lane()) / 32) - 1;
        kept *= 0x01010101U >> 8 * (HK_MOST_REGIONS - task.n_regions);
#pragma unroll 1
        for (unsigned m = 0; m < task.n_masks; m++)
            kept &= ~(dropped_by(hk_masks_of(&task)[m]) * hk_masks_of(&task)[m].regions);
        return kept;
    }
};
