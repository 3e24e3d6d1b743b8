/* Telling the layouts apart, and what a file can hold. */
#include "io/layouts/layout.h"

#include <inttypes.h>

/* Whether it has such a link, to something other than a group: an ordinary group may hold a
 * histogram that is called "weights". */
static hist_status has_data(hk_object group, const char *name, bool *has) {
    HK_OBJECT(child);
    HK_TRY(hk_has_link(group, name, has));
    hist_status status = *has ? hk_open_group(group, name, &child) : HIST_OK;
    *has = status != HIST_OK;
    return status == HIST_ERROR_MEMORY ? status : HIST_OK;
}

hist_status hk_detect_layout(hk_object object, const hk_layout **layout) {
    *layout = NULL;
    if (!hk_is_group(object))
        return HIST_OK;
    bool fhist, uhi = false;
    HK_TRY(hk_has_attribute(object, "_h5hist_version", &fhist));
    if (!fhist)
        HK_TRY(hk_has_attribute(object, "uhi_schema", &uhi));
    if (!fhist && !uhi) {
        /* Early FHist releases wrote no version, and people who use h5py leave it out. */
        HK_TRY(has_data(object, "edges_1", &fhist));
        if (fhist)
            HK_TRY(has_data(object, "weights", &fhist));
    }
    *layout = fhist ? &hk_fhist_layout : uhi ? &hk_uhi_layout : NULL;
    return HIST_OK;
}

/* Not fnmatch, which is too slow for every name in every histogram of a merge. */
static bool matches(const char *pattern, const char *name) {
    for (; *pattern && *pattern != '*'; pattern++, name++)
        if (*pattern == '#' ? *name < '0' || *name > '9' : *name != *pattern)
            return false;
    return *pattern == '*' || !*name;
}

bool hk_is_among(const char *const *names, const char *name) {
    for (; *names; names++)
        if (matches(*names, name))
            return true;
    return false;
}

hist_status hk_read_histogram(hk_object group, hist_t **h) {
    const hk_layout *layout;
    *h = NULL;
    HK_TRY(hk_detect_layout(group, &layout));
    hist_status status =
        layout ? layout->read(group, h) : hk_fail(HIST_ERROR_FORMAT, "it is not a histogram");
    *h = hk_unless_failed(status, *h);
    if (!status || status == HIST_ERROR_MEMORY)
        return status;
    /* A bad value here is the file's fault, not the caller's. */
    return hk_fail(HIST_ERROR_FORMAT, "%s", hist_last_error());
}

static hist_status check_text(const char *text, const char *what) {
    if (text && strlen(text) > HK_HEADER_BYTES)
        return hk_fail(HIST_ERROR_VALUE, "%s of %zu bytes is past the limit of %d in a file", what,
                       strlen(text), HK_HEADER_BYTES);
    return HIST_OK;
}

hist_status hk_check_storable(const hist_t *h) {
    if (h->nfills > INT64_MAX)
        return hk_fail(HIST_ERROR_VALUE,
                       "%" PRIu64 " entries are past the limit of 2^63 - 1 in a file", h->nfills);
    HK_TRY(check_text(h->title, "a title"));
    for (size_t i = 0; i < hk_count_attrs(h->attrs); i++)
        HK_TRY(check_text(h->attrs[i].text, "an attribute"));
    for (size_t a = 0; a < h->ndim; a++) {
        const hist_axis_t *axis = h->axes[a];
        HK_TRY(check_text(axis->name, "an axis name"));
        HK_TRY(check_text(axis->label, "an axis label"));
        for (size_t i = 0; axis->strings && i < axis->nbins; i++)
            HK_TRY(check_text(axis->strings[i], "a category"));
        for (size_t i = 0; axis->bin_labels && i < axis->nbins; i++)
            HK_TRY(check_text(hk_bin_label(axis, i), "a bin's label"));
    }
    return HIST_OK;
}
