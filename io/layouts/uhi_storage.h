/* UHI's types of storage, and the cells that they stand for. */
#ifndef HK_LAYOUT_UHI_STORAGE_H
#define HK_LAYOUT_UHI_STORAGE_H

#include "io/layouts/arrays.h"

/* One of UHI's types of storage: the datasets that it has, in the order to read them in. */
typedef struct hk_uhi_storage {
    const char *type;
    unsigned flags; /* HIST_PROFILE or 0 */
    size_t n;
    struct {
        const char *name;
        hk_member read_as, written_from;
    } arrays[4];
} hk_uhi_storage;

/* NULL if there is none. */
const hk_uhi_storage *hk_uhi_storage_named(const char *name);
/* The one that h is written as. */
const hk_uhi_storage *hk_uhi_storage_for(const hist_t *h);
/* Call it after reading each array i. It supplies the squared weights that some types lack. */
void hk_complete_uhi_array(hist_t *h, const hk_uhi_storage *type, size_t i);
hist_status hk_find_uhi_storage(hk_object storage, const hk_uhi_storage **type);
hist_status hk_read_uhi_storage(hk_object storage, const hk_uhi_storage *type, hist_t *h,
                                const hk_cover *cover);
hist_status hk_write_uhi_storage(hid_t group, const hist_t *h);

#endif
