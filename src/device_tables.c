/* The copies of a histogram's lookup tables on GPUs. */
#include "src/storage/device.h"
#include "src/tables.h"

typedef struct hk_device_tables {
    struct hk_device_tables *next;
    int device;
    void *memory;
    hk_tables axes[]; /* which point into it */
} hk_device_tables;

/* Places tables one after another in device memory. While `memory` is NULL, it only adds up their
 * size. */
typedef struct layout {
    const hk_gpu_scope *scope;
    hk_copies *uploads;
    char *memory;
    size_t size;
    hk_gpu_error error;
} layout;

static const void *put(layout *l, const void *table, size_t bytes) {
    if (!table)
        return NULL;
    char *at = l->memory ? l->memory + l->size : NULL;
    l->size += (bytes + 15) / 16 * 16;
    if (at && !l->error)
        l->error = hk_gpu_gather(l->scope, l->uploads, (hk_copy){at, table, bytes});
    return at;
}

static hk_tables put_tables(layout *l, hk_tables t) {
    t.f64.edges = put(l, t.f64.edges, t.f64.slots.n_edges * sizeof(double));
    t.f32.edges = put(l, t.f32.edges, t.f32.slots.n_edges * sizeof(float));
    t.f64.slots.table = put(l, t.f64.slots.table, t.f64.slots.n_slots * sizeof(uint32_t));
    t.f32.slots.table = put(l, t.f32.slots.table, t.f32.slots.n_slots * sizeof(uint32_t));
    return t;
}

static hist_status copy_tables(hist_t *h, layout l, hk_device_tables *copy) {
    HK_TRY(hk_make_tables(h));
    for (size_t a = 0; a < h->ndim; a++) {
        if (!hk_build_f32(&h->axis_tables[a]))
            return hk_fail(HIST_ERROR_MEMORY, "out of memory for the lookup tables");
        put_tables(&l, h->axis_tables[a]);
    }
    HK_TRY(hk_from_gpu(hk_gpu_alloc(&copy->memory, l.size)));
    l.memory = copy->memory;
    l.size = 0;
    for (size_t a = 0; a < h->ndim; a++)
        copy->axes[a] = put_tables(&l, h->axis_tables[a]);
    return hk_from_gpu(l.error);
}

hist_status hk_tables_on(hist_t *h, const hk_gpu_scope *scope, hk_copies *uploads,
                         const hk_tables **tables) {
    hk_device_tables *copy = h->device_tables;
    while (copy && copy->device != scope->device)
        copy = copy->next;
    if (!copy) {
        copy = hk_alloc(1, sizeof *copy + h->ndim * sizeof *copy->axes);
        if (!copy)
            return HIST_ERROR_MEMORY;
        *copy = (hk_device_tables){h->device_tables, .device = scope->device};
        h->device_tables = copy;
        HK_TRY(copy_tables(h, (layout){scope, .uploads = uploads}, copy));
    }
    *tables = copy->axes;
    return HIST_OK;
}

void hk_drop_device_tables(hist_t *h) {
    while (h->device_tables) {
        hk_device_tables *copy = h->device_tables;
        h->device_tables = copy->next;
        hk_gpu_free(copy->memory);
        free(copy);
    }
}
