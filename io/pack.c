#include "io/pack.h"

#include <sys/param.h>

#include "io/freed.h"
#include "src/histogram.h"
#include "src/storage/exact.h"

/* One more byte follows: the lowest format that holds the histogram, numbered as for files. */
static const char SIGNATURE[7] = {'h', 'i', 's', 't', 'k', 'i', 't'};
enum { FORMAT_11 = 11, FORMAT_12 = 12 };

/* ---- Packing ---- */

static hist_status put(const hk_byte_sink *sink, const void *bytes, size_t n) {
    return n ? sink->write(sink->context, bytes, n) : HIST_OK;
}

static hist_status put_count(const hk_byte_sink *sink, uint64_t number) {
    return put(sink, &number, sizeof number);
}

static hist_status put_text(const hk_byte_sink *sink, const char *text) {
    size_t length = text ? strlen(text) : 0;
    HK_TRY(put_count(sink, length));
    return put(sink, text, length);
}

static hist_status put_axis(const hk_byte_sink *sink, const hist_axis_t *axis) {
    const uint64_t numbers[] = {axis->kind, axis->flags, axis->nbins};
    HK_TRY(put(sink, numbers, sizeof numbers));
    if (axis->kind == HIST_AXIS_EDGES)
        HK_TRY(put(sink, axis->edges, (axis->nbins + 1) * sizeof *axis->edges));
    if (axis->kind == HIST_AXIS_INTEGERS)
        HK_TRY(put(sink, axis->integers, axis->nbins * sizeof *axis->integers));
    for (size_t i = 0; axis->kind == HIST_AXIS_STRINGS && i < axis->nbins; i++)
        HK_TRY(put_text(sink, axis->strings[i]));
    HK_TRY(put_text(sink, axis->name));
    return put_text(sink, axis->label);
}

static hist_status put_attrs(const hk_byte_sink *sink, const hist_attr *attrs) {
    HK_TRY(put_count(sink, hk_count_attrs(attrs)));
    for (size_t i = 0; i < hk_count_attrs(attrs); i++) {
        HK_TRY(put_text(sink, attrs[i].name));
        HK_TRY(put_count(sink, attrs[i].type));
        HK_TRY(attrs[i].type == HIST_STRING ? put_text(sink, attrs[i].text)
               : attrs[i].type == HIST_F64  ? put(sink, &attrs[i].real, sizeof attrs[i].real)
                                            : put_count(sink, (uint64_t)attrs[i].integer));
    }
    return HIST_OK;
}

/* Exact cells are packed with the fewest digits that hold them, which may be fewer than in memory.
 */
static hist_status put_narrowed(const hk_byte_sink *sink, const hk_storage *s, size_t block,
                                const hk_cell_kind *narrow) {
    for (size_t i = 0; i < hk_cells_per_block(s); i++) {
        uint32_t cell[HK_LARGEST_CELL / sizeof(uint32_t)];
        memset(cell, 0, narrow->bytes);
        hk_add_exact_cells(narrow, cell, hk_kind_of(s),
                           hk_cell_after(s, hk_block_cells(s, block), i), 1, false);
        HK_TRY(put(sink, cell, narrow->bytes));
    }
    return HIST_OK;
}

/* One of n equal shares of the blocks. Only filled ones are packed, by rising key, so that
 * equal contents give equal bytes. */
static hist_status put_bins(const hk_byte_sink *sink, const hist_t *h, size_t piece, size_t n) {
    const hk_storage *s = h->storage;
    size_t each = hk_count_blocks(s) / n, longer = hk_count_blocks(s) % n;
    const uint32_t *blocks = hk_sorted_blocks(s) + each * piece + MIN(piece, longer);
    size_t n_blocks = each + (piece < longer);
    hk_cell_kind narrow = {0};
    if (hk_is_exact(h)) {
        hk_exact_range range = hk_range_of_blocks(s, blocks, n_blocks);
        HK_TRY(hk_exact_kind(&range, &narrow));
        HK_TRY(put(sink, &narrow.layout, sizeof narrow.layout));
    }
    size_t filled = 0;
    for (size_t i = 0; i < n_blocks; i++)
        filled += !hk_is_empty_block(s, blocks[i]);
    HK_TRY(put_count(sink, filled));
    for (size_t i = 0; i < n_blocks; i++) {
        if (hk_is_empty_block(s, blocks[i]))
            continue;
        if (hk_key_length(s))
            HK_TRY(put(sink, hk_block_key(s, blocks[i]), hk_key_length(s) * sizeof(uint32_t)));
        HK_TRY(hk_is_exact(h) ? put_narrowed(sink, s, blocks[i], &narrow)
                              : put(sink, hk_block_cells(s, blocks[i]), hk_block_bytes(s)));
    }
    return HIST_OK;
}

bool hk_needs_format_12(const hist_t *h) {
    bool needs = h->nentries_unknown || h->nfills_unknown;
    for (size_t a = 0; a < h->ndim; a++)
        needs |= h->axes[a]->bin_labels != NULL;
    return needs;
}

static hist_status put_format_12(const hk_byte_sink *sink, const hist_t *h) {
    for (size_t a = 0; a < h->ndim; a++) {
        size_t n = h->axes[a]->bin_labels ? h->axes[a]->nbins : 0;
        HK_TRY(put_count(sink, n));
        for (size_t i = 0; i < n; i++)
            HK_TRY(put_text(sink, hk_bin_label(h->axes[a], i)));
    }
    HK_TRY(put_count(sink, h->root_form_size));
    return put(sink, h->root_form, h->root_form_size);
}

static hist_status put_all_but_bins(const hk_byte_sink *sink, const hist_t *h) {
    hk_entries entries = hk_entries_of(h);
    const uint64_t numbers[] = {h->ndim, h->flags, entries.nentries, entries.nfills};
    const uint8_t format = hk_needs_format_12(h) || h->root_form ? FORMAT_12 : FORMAT_11;
    HK_TRY(put(sink, SIGNATURE, sizeof SIGNATURE));
    HK_TRY(put(sink, &format, sizeof format));
    HK_TRY(put(sink, numbers, sizeof numbers));
    for (size_t a = 0; a < h->ndim; a++)
        HK_TRY(put_axis(sink, h->axes[a]));
    for (size_t a = 0; a < h->ndim; a++)
        HK_TRY(put_text(sink, h->merged_names[a]));
    HK_TRY(put_text(sink, h->title));
    HK_TRY(put_attrs(sink, h->attrs));
    return format == FORMAT_12 ? put_format_12(sink, h) : HIST_OK;
}

hist_status hk_pack(const hist_t *h, size_t piece, size_t n, const hk_byte_sink *sink) {
    if (piece == 0)
        HK_TRY(put_all_but_bins(sink, h));
    return put_bins(sink, h, piece, n);
}

/* ---- Unpacking. Every size is checked against the bytes that are left. ---- */

static hist_status check_left(const hk_byte_source *source, uint64_t n, size_t item_bytes) {
    if (n > source->left / item_bytes)
        return hk_fail(HIST_ERROR_FORMAT, "the packed histogram is cut short");
    return HIST_OK;
}

static hist_status take(hk_byte_source *source, void *bytes, size_t n) {
    HK_TRY(check_left(source, n, 1));
    source->left -= n;
    return n ? source->read(source->context, bytes, n) : HIST_OK;
}

static hist_status take_count(hk_byte_source *source, uint64_t *number) {
    return take(source, number, sizeof *number);
}

/* An empty text gives NULL. The caller frees *text, even on failure. */
static hist_status take_text(hk_byte_source *source, char **text) {
    uint64_t length;
    HK_TRY(take_count(source, &length));
    HK_TRY(check_left(source, length, 1));
    *text = length ? hk_alloc(length + 1, 1) : NULL;
    if (length && !*text)
        return HIST_ERROR_MEMORY;
    return take(source, *text, length);
}

/* Edges that do not rise leave *axis NULL, with the failure recorded. */
static hist_status take_edges(hk_byte_source *source, size_t nbins, hist_axis_t **axis) {
    *axis = hk_axis_alloc(nbins);
    if (!*axis)
        return hist_last_status();
    HK_TRY(take(source, (*axis)->edges, (nbins + 1) * sizeof(double)));
    *axis = hk_axis_checked(*axis);
    return HIST_OK;
}

static hist_status take_categories(hk_byte_source *source, bool strings, size_t n,
                                   hist_axis_t **axis) {
    *axis = strings ? hist_axis_strings(NULL, 0, 0) : hist_axis_integers(NULL, 0, 0);
    if (!*axis)
        return hist_last_status();
    for (size_t i = 0; i < n; i++) {
        HK_FREED char *text = NULL;
        int64_t integer = 0;
        HK_TRY(strings ? take_text(source, &text) : take(source, &integer, sizeof integer));
        HK_TRY(hk_category_append(*axis, (hk_category){strings && !text ? "" : text, integer}));
    }
    return HIST_OK;
}

/* It may set *axis even if it fails. */
static hist_status take_axis(hk_byte_source *source, hist_axis_t **axis) {
    struct {
        uint64_t kind, flags, nbins;
    } head;
    HK_TRY(take(source, &head, sizeof head));
    HK_TRY(check_left(source, head.nbins, sizeof(double)));
    if (head.kind == HIST_AXIS_EDGES && head.nbins)
        HK_TRY(take_edges(source, head.nbins, axis));
    else if (head.kind == HIST_AXIS_INTEGERS || head.kind == HIST_AXIS_STRINGS)
        HK_TRY(take_categories(source, head.kind == HIST_AXIS_STRINGS, head.nbins, axis));
    else
        return hk_fail(HIST_ERROR_FORMAT, "the packed histogram has an axis of an unknown kind");
    if (!*axis)
        return hist_last_status();
    HK_TRY(hk_restore_flags(*axis, (unsigned)head.flags));
    HK_TRY(take_text(source, &(*axis)->name));
    return take_text(source, &(*axis)->label);
}

static hist_status take_attrs(hk_byte_source *source, hist_t *h) {
    uint64_t n;
    HK_TRY(take_count(source, &n));
    for (; n > 0; n--) {
        HK_FREED char *name = NULL, *text = NULL;
        uint64_t type, bits = 0;
        HK_TRY(take_text(source, &name));
        HK_TRY(take_count(source, &type));
        HK_TRY(type == HIST_STRING ? take_text(source, &text) : take_count(source, &bits));
        hist_attr attr = {name, (uint32_t)type, text ? text : "", .integer = (int64_t)bits};
        memcpy(&attr.real, &bits, sizeof bits);
        HK_TRY(hk_set_attr(h, &attr));
    }
    return HIST_OK;
}

static hist_status take_bin_labels(hk_byte_source *source, hist_axis_t *axis) {
    uint64_t n;
    HK_TRY(take_count(source, &n));
    HK_TRY(check_left(source, n, sizeof n));
    if (n == 0)
        return HIST_OK;
    HK_FREED char **labels = hk_alloc(n, sizeof *labels);
    if (!labels)
        return HIST_ERROR_MEMORY;
    hist_status status = HIST_OK;
    for (size_t i = 0; !status && i < n; i++)
        status = take_text(source, &labels[i]);
    if (!status)
        status = hist_axis_set_bin_labels(axis, (const char *const *)labels, n);
    for (size_t i = 0; i < n; i++)
        free(labels[i]);
    return status;
}

static hist_status take_format_12(hk_byte_source *source, hist_t *h) {
    for (size_t a = 0; a < h->ndim; a++)
        HK_TRY(take_bin_labels(source, h->axes[a]));
    uint64_t size;
    HK_TRY(take_count(source, &size));
    HK_TRY(check_left(source, size, 1));
    HK_TRY(size ? hk_resize(&h->root_form, size, 1) : HIST_OK);
    return take(source, h->root_form, h->root_form_size = size);
}

/* Gives the empty exact cells the packed window of digits. The storage derives its window from a
 * bound on the sums, so this makes up a bound that just reaches the last digit. */
static hist_status widen_to(hk_storage *s, hk_exact_layout layout) {
    hk_exact_range range = {0};
    for (int sum = 0; sum < 2; sum++) {
        range.lowest[sum] = layout.first[sum];
        if (layout.n[sum])
            range.bound[sum] = ldexpl(1, 32 * (layout.first[sum] + layout.n[sum] - 1) - 1074);
    }
    return hk_widen(s, &range);
}

/* Once the cells are read, replaces that bound with the true one. */
static hist_status check_window(hk_storage *s) {
    hk_exact_range range = hk_range_in_use(s);
    hk_cell_kind narrow;
    HK_TRY(hk_exact_kind(&range, &narrow));
    if (memcmp(&narrow.layout, &hk_kind_of(s)->layout, sizeof narrow.layout) != 0)
        return hk_fail(HIST_ERROR_FORMAT, "the packed exact sums do not fit their digits");
    hk_set_exact_range(s, &range);
    return HIST_OK;
}

hist_status hk_take_bins(hk_byte_source *source, hist_t *h) {
    hk_storage *s = h->storage;
    hk_exact_layout layout = {0};
    uint64_t n;
    if (hk_is_exact(h))
        HK_TRY(take(source, &layout, sizeof layout));
    HK_TRY(take_count(source, &n));
    size_t cell_bytes =
        hk_is_exact(h) ? hk_exact_words(layout) * sizeof(uint32_t) : hk_kind_of(s)->bytes;
    HK_TRY(check_left(source, n, hk_cells_per_block(s) * cell_bytes));
    if (hk_is_exact(h) && n)
        HK_TRY(widen_to(s, layout));
    HK_TRY(hk_reserve_blocks(s, n));
    for (size_t i = 0, block; i < n; i++) {
        hk_key key = {0};
        HK_TRY(take(source, key.bins, hk_key_length(s) * sizeof *key.bins));
        HK_TRY(hk_make_new_block(h, &key, i, &block));
        HK_TRY(take(source, hk_block_cells(s, block), hk_block_bytes(s)));
    }
    return hk_is_exact(h) ? check_window(s) : HIST_OK;
}

static hist_status take_histogram(hk_byte_source *source, hist_t **h) {
    struct {
        char signature[sizeof SIGNATURE];
        uint8_t format;
        uint64_t ndim, flags, nentries, nfills;
    } head;
    HK_TRY(take(source, &head, sizeof head));
    if (memcmp(head.signature, SIGNATURE, sizeof SIGNATURE) != 0 ||
        (head.format != FORMAT_11 && head.format != FORMAT_12) || head.ndim > HIST_MAX_AXES)
        return hk_fail(HIST_ERROR_FORMAT,
                       "these bytes are not a histogram packed by histkit %s "
                       "or an earlier release",
                       HIST_VERSION);
    hist_axis_t *axes[HIST_MAX_AXES] = {0};
    for (size_t a = 0; a < head.ndim; a++)
        if (take_axis(source, &axes[a])) {
            hk_free_axes(axes, head.ndim);
            return hist_last_status();
        }
    *h = hk_adopt(axes, head.ndim, (unsigned)head.flags);
    if (!*h)
        return hist_last_status();
    for (size_t a = 0; a < head.ndim; a++)
        HK_TRY(take_text(source, &(*h)->merged_names[a]));
    HK_TRY(take_text(source, &(*h)->title));
    HK_TRY(hk_set_entries(*h, head.nentries, head.nfills));
    HK_TRY(take_attrs(source, *h));
    if (head.format == FORMAT_12)
        HK_TRY(take_format_12(source, *h));
    return hk_take_bins(source, *h);
}

hist_t *hk_unpack(hk_byte_source *source) {
    hist_t *h = NULL;
    hist_status status = take_histogram(source, &h);
    return hk_unless_failed(status, h);
}
