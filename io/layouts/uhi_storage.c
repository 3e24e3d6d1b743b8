#include "io/layouts/uhi_storage.h"

#include "io/layouts/description.h"
#include "io/layouts/uhi_sparse.h"
#include "src/operations/checks.h"

enum { INT, DOUBLE, WEIGHTED, MEAN, WEIGHTED_MEAN, N_TYPES };

static const hk_uhi_storage TYPES[N_TYPES] = {
    {"int", 0, 1, {{"values", HK_COUNTS, HK_COUNTS}}},
    {"double", 0, 1, {{"values", HK_COUNTS, HK_COUNTS}}},
    {"weighted", 0, 2, {{"values", HK_COUNTS, HK_COUNTS}, {"variances", HK_SUMW2, HK_SUMW2}}},
    {"mean",
     HIST_PROFILE,
     3,
     {{"counts", HK_WEIGHTS, HK_WEIGHTS},
      {"values", HK_PIVOT, HK_SAMPLE_MEAN},
      {"variances", HK_SAMPLE_VARIANCE, HK_SAMPLE_VARIANCE}}},
    {"weighted_mean",
     HIST_PROFILE,
     4,
     {{"sum_of_weights", HK_WEIGHTS, HK_WEIGHTS},
      {"sum_of_weights_squared", HK_SQUARED_WEIGHTS, HK_SQUARED_WEIGHTS},
      {"values", HK_PIVOT, HK_SAMPLE_MEAN},
      {"variances", HK_SAMPLE_VARIANCE, HK_SAMPLE_VARIANCE}}}};

const hk_uhi_storage *hk_uhi_storage_named(const char *name) {
    for (size_t i = 0; name && i < N_TYPES; i++)
        if (strcmp(name, TYPES[i].type) == 0)
            return &TYPES[i];
    return NULL;
}

const hk_uhi_storage *hk_uhi_storage_for(const hist_t *h) {
    return &TYPES[hk_is_profile(h) ? WEIGHTED_MEAN : WEIGHTED];
}

static double number_in(const hist_t *h, size_t cell, hk_member member) {
    return hk_number_in(h, hk_cell_after(h->storage, hk_block_cells(h->storage, 0), cell), member);
}

static void set_number(const hk_storage *s, size_t cell, hk_member member, double number) {
    hk_write_cells(s, hk_cell_after(s, hk_block_cells(s, 0), cell), 1, member, &number, 1);
}

/* After the first array, the squared weights are set as if all weights were 1, which reading the
 * variances of "mean" relies on. After the last, they become NaN if the sums are not counts. */
void hk_complete_uhi_array(hist_t *h, const hk_uhi_storage *type, size_t i) {
    if (type == hk_uhi_storage_for(h))
        return;
    const hk_storage *s = h->storage;
    hk_member sums = type->arrays[0].read_as, squares = sums + 1;
    bool weighted = false;
    for (size_t cell = 0; cell < hk_count_stored(s); cell++) {
        double sum = number_in(h, cell, sums);
        weighted |= !hk_are_counts(&sum, 1);
        if (i == 0)
            set_number(s, cell, squares, sum);
    }
    for (size_t cell = 0; weighted && i + 1 == type->n && cell < hk_count_stored(s); cell++)
        if (!type->flags || number_in(h, cell, sums) != 0) /* an empty mean stays empty */
            set_number(s, cell, squares, NAN);
}

hist_status hk_find_uhi_storage(hk_object storage, const hk_uhi_storage **type) {
    /* The two types that we write are told by their datasets. The type's name is a variable-length
     * string, which has no checksum and lies outside the object's header. */
    size_t n;
    bool weighted, of_means, sparse;
    HK_TRY(hk_count_links(storage, &n));
    HK_TRY(hk_has_link(storage, "variances", &weighted));
    HK_TRY(hk_has_link(storage, "sum_of_weights", &of_means));
    HK_TRY(hk_has_link(storage, "index", &sparse));
    if (of_means || (weighted && n - sparse == 2)) {
        *type = &TYPES[of_means ? WEIGHTED_MEAN : WEIGHTED];
        return HIST_OK;
    }
    HK_FREED char *name = NULL;
    HK_TRY(hk_read_text(storage, "type", &name));
    *type = hk_uhi_storage_named(name);
    return *type ? HIST_OK
                 : hk_fail(HIST_ERROR_FORMAT, "histkit has no \"%.40s\" storage", name ? name : "");
}

hist_status hk_read_uhi_storage(hk_object storage, const hk_uhi_storage *type, hist_t *h,
                                const hk_cover *cover) {
    size_t n_datasets; /* with none, all bins are empty */
    bool sparse;
    HK_TRY(hk_count_links(storage, &n_datasets));
    HK_TRY(hk_has_link(storage, "index", &sparse));
    for (size_t i = 0; n_datasets && i < type->n; i++) {
        HK_ARRAY(array);
        HK_TRY(hk_open_dataset(storage, type->arrays[i].name, &array));
        hk_member member = type->arrays[i].read_as;
        HK_TRY(sparse ? hk_read_sparse(storage, &array, h, cover, member)
                      : hk_read_covered(&array, h, cover, member));
        hk_complete_uhi_array(h, type, i);
    }
    return HIST_OK;
}

hist_status hk_write_uhi_storage(hid_t group, const hist_t *h) {
    const hk_uhi_storage *type = hk_uhi_storage_for(h);
    HK_ID storage = 0;
    HK_TRY(hk_create_group(group, "storage", &storage));
    /* Some releases of uhi take only a variable-length string here. */
    HK_TRY(hk_write_word(storage, "type", type->type));
    bool dense = hk_fits_dense(h);
    if (!dense)
        HK_TRY(hk_write_sparse_index(storage, h));
    hk_cover cover = {.box = hk_box_of(h, HIST_FLOW)};
    for (size_t i = 0; i < type->n; i++) {
        const char *name = type->arrays[i].name;
        hk_member member = type->arrays[i].written_from;
        HK_TRY(dense ? hk_write_covered(storage, name, h, &cover, member)
                     : hk_write_sparse(storage, name, h, member));
    }
    return HIST_OK;
}
