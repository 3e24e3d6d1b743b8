/* UHI's types of storage, and the cells that they stand for. */
#include "io/layouts/layout.h"

enum { INT, DOUBLE, WEIGHTED, MEAN, WEIGHTED_MEAN, N_TYPES };

static const hk_uhi_storage TYPES[N_TYPES] = {
    {"int", 0, 1, {{"values", HK_COUNTS, HK_COUNTS}}},
    {"double", 0, 1, {{"values", HK_COUNTS, HK_COUNTS}}},
    {"weighted", 0, 2, {{"values", HK_COUNTS, HK_COUNTS}, {"variances", HK_SUMW2, HK_SUMW2}}},
    {"mean",
     HIST_PROFILE,
     4,
     {{"counts", HK_WEIGHTS, HK_WEIGHTS},
      {"counts", HK_SQUARED_WEIGHTS, HK_WEIGHTS},
      {"values", HK_PIVOT, HK_COUNTS},
      {"variances", HK_SAMPLE_VARIANCE, HK_SAMPLE_VARIANCE}}},
    {"weighted_mean",
     HIST_PROFILE,
     4,
     {{"sum_of_weights", HK_WEIGHTS, HK_WEIGHTS},
      {"sum_of_weights_squared", HK_SQUARED_WEIGHTS, HK_SQUARED_WEIGHTS},
      {"values", HK_PIVOT, HK_COUNTS},
      {"variances", HK_SAMPLE_VARIANCE, HK_SAMPLE_VARIANCE}}}};

/* The two types that we write are told by their datasets. The type's name is a variable-length
 * string, which has no checksum. */
static hist_status recognise(hk_object storage, const hk_uhi_storage **type) {
    size_t n;
    bool weighted, of_means, sparse;
    HK_TRY(hk_count_links(storage, &n));
    HK_TRY(hk_has_link(storage, "variances", &weighted));
    HK_TRY(hk_has_link(storage, "sum_of_weights", &of_means));
    HK_TRY(hk_has_link(storage, "index", &sparse));
    *type = of_means                      ? &TYPES[WEIGHTED_MEAN]
            : weighted && n - sparse == 2 ? &TYPES[WEIGHTED]
                                          : NULL;
    return HIST_OK;
}

hist_status hk_find_uhi_storage(hk_object storage, const hk_uhi_storage **type) {
    HK_TRY(recognise(storage, type));
    if (*type)
        return HIST_OK;
    char *name = NULL;
    hist_status status = hk_read_text(storage, "type", &name);
    for (size_t i = 0; name && i < N_TYPES; i++)
        *type = strcmp(name, TYPES[i].type) == 0 ? &TYPES[i] : *type;
    if (!status && !*type)
        status = hk_fail(HIST_ERROR_FORMAT, "histkit has no \"%.40s\" storage", name ? name : "");
    free(name);
    return status;
}

typedef struct moments {
    hist_t *h;
    const hk_cover *cover;
    hk_member member;
} moments;

/* Means and variances count only where there are weights: others write NaN elsewhere. */
static hist_status take_moments(void *context, const hk_tile *tile) {
    const moments *m = context;
    for (size_t i = 0; i < tile->n; i++) {
        size_t index[HIST_MAX_AXES] = {0};
        bool beyond = false;
        for (size_t a = m->h->ndim, rest = i; a--; rest /= tile->count[a]) {
            index[a] = m->cover->box.first[a] + tile->start[a] + rest % tile->count[a];
            beyond |= index[a] >= hk_axis_extent(m->h->axes[a]);
        }
        void *cell = beyond ? NULL : hk_find_cell(m->h->storage, index);
        if (cell)
            hk_write_cells(m->h->storage, cell, 1, m->member, (double *)tile->numbers + i, 1);
    }
    return HIST_OK;
}

/* The weights have been read, so their shape is known to be within the limits. */
static hist_status read_moments(const hk_array *array, moments m) {
    hsize_t shape[HIST_MAX_AXES];
    for (size_t a = 0; a < m.h->ndim; a++)
        shape[a] = m.cover->box.stop[a] - m.cover->box.first[a];
    HK_TRY(hk_check_shape(array, (int)m.h->ndim, shape));
    return hk_read_tiles(array, H5T_NATIVE_DOUBLE, take_moments, &m);
}

static hist_status read_member(hk_object storage, const char *name, hist_t *h,
                               const hk_cover *cover, hk_member member) {
    bool sparse;
    HK_TRY(hk_has_link(storage, "index", &sparse));
    HK_ARRAY(array);
    HK_TRY(hk_open_dataset(storage, name, &array));
    if (sparse)
        return hk_read_sparse(storage, &array, h, cover, member);
    return member >= HK_PIVOT ? read_moments(&array, (moments){h, cover, member})
                              : hk_read_covered(&array, h, cover, member);
}

hist_status hk_read_uhi_storage(hk_object storage, const hk_uhi_storage *type, hist_t *h,
                                const hk_cover *cover) {
    size_t n_datasets;
    HK_TRY(hk_count_links(storage, &n_datasets));
    for (size_t i = 0; n_datasets && i < type->n; i++)
        HK_TRY(read_member(storage, type->arrays[i].name, h, cover, type->arrays[i].read_as));
    hk_box all = hk_box_of(h, HIST_FLOW);
    if (n_datasets && type->n == 1)
        hk_take_sumw2_from_counts(h, &all);
    return HIST_OK;
}

hist_status hk_write_uhi_storage(hid_t group, const hist_t *h) {
    const hk_uhi_storage *type = &TYPES[hk_is_profile(h) ? WEIGHTED_MEAN : WEIGHTED];
    HK_ID storage = 0;
    HK_TRY(hk_create_group(group, "storage", &storage));
    /* Some releases of uhi take only a variable-length string here. */
    HK_ID text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, H5T_VARIABLE);
    H5Tset_cset(text, H5T_CSET_UTF8);
    HK_TRY(hk_write_attribute(storage, "type", text, 0, NULL, &type->type));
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
