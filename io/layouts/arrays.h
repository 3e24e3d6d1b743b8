/* Moving bins between a histogram and a dense array in a file, a tile at a time. */
#ifndef HK_LAYOUT_ARRAYS_H
#define HK_LAYOUT_ARRAYS_H

#include "io/hdf5/tiles.h"
#include "src/storage/dense.h"

/* The part of a histogram that an array in a file covers. */
typedef struct hk_cover {
    hk_box box;    /* may reach past the axes, where the array must hold 0 */
    bool reversed; /* the first axis is the array's fastest */
} hk_cover;

/* One member of the cells, on its way to or from such an array. */
typedef struct hk_transfer {
    hist_t *h;
    const hk_cover *cover;
    hk_member member;
} hk_transfer;

/* Means and variances are read after the weights, and only into the blocks that those have made,
 * since other programs write NaN for empty bins. */
static inline bool hk_follows_weights(hk_member member) {
    return member >= HK_PIVOT;
}

/* A hk_tile_handler, whose context is a transfer. */
hist_status hk_take_tile(void *context, const hk_tile *tile);
hist_status hk_read_covered(const hk_array *array, hist_t *h, const hk_cover *cover,
                            hk_member member);
hist_status hk_write_covered(hid_t group, const char *name, const hist_t *h, const hk_cover *cover,
                             hk_member member);
/* Whether most combinations of categories are empty. */
bool hk_is_sparse(const hist_t *h);
hist_status hk_refuse_category_flow(void);

#endif
