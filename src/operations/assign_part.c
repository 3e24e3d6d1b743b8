/* Replacing some bins by those of another histogram. All that can fail comes first: the checks, new
 * categories, wider cells and new blocks. Only then are the old bins emptied. */
#include "histkit/operations.h"
#include "src/operations/checks.h"
#include "src/operations/match.h"

typedef struct assignment {
    hist_t *h;
    const hist_t *part;
    hk_box target, source;      /* the cells to replace, and those of the part to take */
    size_t onto[HIST_MAX_AXES]; /* for each axis of the part, the axis of h that it lies along */
} assignment;

static bool is_single(const hist_place *place) {
    return place->single || place->string || place->integer;
}

static hist_status find_target(assignment *job, const hist_place *places) {
    hist_range ranges[HIST_MAX_AXES] = {0};
    size_t n_kept = 0;
    for (size_t a = 0; a < job->h->ndim; a++) {
        const hist_place *place = &places[a];
        ranges[a] = place->range;
        if (place->string || place->integer) {
            uint32_t bin;
            hk_category category = {place->string, place->string ? 0 : *place->integer};
            HK_TRY(hk_find_category(job->h, a, category, true, &bin));
            ranges[a].start = bin;
        }
        if (is_single(place))
            ranges[a].stop = ranges[a].start + (ranges[a].start < PTRDIFF_MAX);
        else
            job->onto[n_kept++] = a;
    }
    if (n_kept != job->part->ndim)
        return hk_fail(HIST_ERROR_MISMATCH, "%zu axes are sliced, but the part to assign has %zu",
                       n_kept, job->part->ndim);
    return hk_box_in(job->h, ranges, &job->target);
}

static hist_status match_categories(assignment *job, size_t k) {
    size_t a = job->onto[k], *stop = &job->target.stop[a];
    const hist_axis_t *ours = job->h->axes[a], *theirs = job->part->axes[k];
    bool whole = job->target.first[a] == 0 && *stop == ours->nbins;
    for (size_t i = 0; i < theirs->nbins; i++) {
        uint32_t bin;
        hk_category category = hk_category_at(theirs, i);
        HK_TRY(hk_find_category(job->h, a, category, whole, &bin));
        if (!whole && (bin < job->target.first[a] || bin >= *stop))
            return hk_fail(HIST_ERROR_NO_NAME, "the slice of %s has no category %s",
                           hk_axis_tag(ours, a).text, hk_category_tag(category).text);
    }
    *stop = whole ? ours->nbins : *stop;
    return HIST_OK;
}

static hist_status match_edges(assignment *job, size_t k) {
    size_t a = job->onto[k], first = job->target.first[a], stop = job->target.stop[a];
    const hist_axis_t *ours = job->h->axes[a], *theirs = job->part->axes[k];
    hk_tag tag = hk_axis_tag(ours, a);
    size_t under = first < stop && hk_is_flow(ours, first) && first == 0;
    size_t over = first < stop && stop > hk_underflow(ours) + ours->nbins;
    if (stop - first - under - over != theirs->nbins)
        return hk_fail(HIST_ERROR_MISMATCH, "the slice of %s has %zu bins, not %zu", tag.text,
                       stop - first - under - over, theirs->nbins);
    const double *edges = ours->edges + (first + under - hk_underflow(ours));
    for (size_t i = 0; i <= theirs->nbins; i++)
        if (edges[i] != theirs->edges[i])
            return hk_fail(HIST_ERROR_MISMATCH,
                           "the slice of %s differs: edge %zu is %s against %s", tag.text, i,
                           hk_digits(edges[i]).text, hk_digits(theirs->edges[i]).text);
    if ((first == 0 && under != hk_underflow(theirs)) ||
        (stop == hk_axis_extent(ours) && over != hk_overflow(theirs)))
        return hk_fail(HIST_ERROR_MISMATCH, "the slice of %s differs in its flow bins", tag.text);
    if (ours->bin_labels && theirs->bin_labels)
        HK_TRY(hk_check_bin_labels(ours, a, first + under - hk_underflow(ours), theirs));
    job->source.first[k] = hk_underflow(theirs) - under;
    job->source.stop[k] = job->source.first[k] + stop - first;
    return HIST_OK;
}

static hist_status match_axis(assignment *job, size_t k) {
    size_t a = job->onto[k];
    const hist_axis_t *ours = job->h->axes[a], *theirs = job->part->axes[k];
    for (size_t j = 0; theirs->name && j < job->part->ndim; j++)
        if (j != k && strcmp(theirs->name, hist_axis_name(job->h->axes[job->onto[j]])) == 0)
            return hk_fail(HIST_ERROR_MISMATCH,
                           "the order of the axes differs: \"%s\" is axis %zu against axis %zu",
                           theirs->name, j, k);
    HK_TRY(hk_check_same_name(a, ours->name, theirs->name));
    if (hk_has_categories(ours) != hk_has_categories(theirs))
        return hk_fail(HIST_ERROR_MISMATCH, "%s differs: %s", hk_axis_tag(ours, a).text,
                       ours->edges ? "edges against categories" : "categories against edges");
    return hk_has_categories(ours) ? match_categories(job, k) : match_edges(job, k);
}

/* The indices in h of the first cell of one of the part's runs. */
static void locate(const assignment *job, const hk_run *run, size_t *index) {
    memcpy(index, job->target.first, sizeof job->target.first);
    for (size_t k = 0; k < job->part->ndim; k++) {
        size_t a = job->onto[k];
        const hist_axis_t *theirs = job->part->axes[k];
        if (hk_has_categories(theirs))
            index[a] =
                (size_t)hk_category_find(job->h->axes[a], hk_category_at(theirs, run->index[k]));
        else
            index[a] += run->index[k] - job->source.first[k];
    }
}

static hist_status make_room(const assignment *job) {
    HK_TRY(hk_widen_for(job->h, job->part));
    for (hk_run run = hk_runs(job->part, &job->source); hk_next_run(&run);) {
        if (!run.starts_block)
            continue;
        size_t index[HIST_MAX_AXES];
        locate(job, &run, index);
        if (!hk_make_cell(job->h->storage, index))
            return hist_last_status();
    }
    return HIST_OK;
}

static void replace_cells(const assignment *job) {
    const hk_storage *s = job->h->storage;
    for (hk_run run = hk_runs(job->h, &job->target); hk_next_run(&run);)
        hk_clear_cells(s, run.cells, run.n);
    for (hk_run run = hk_runs(job->part, &job->source); hk_next_run(&run);) {
        size_t index[HIST_MAX_AXES], step = hk_stride(s, job->onto[run.axis]);
        locate(job, &run, index);
        hk_combine_cells(job->h, hk_find_cell(s, index), step, job->part, run.cells, run.n, false);
    }
}

static hist_status assign(hist_t *h, const hist_place *places, const hist_t *part) {
    if (hk_cells_of(h) != hk_cells_of(part))
        return hk_fail(HIST_ERROR_MISMATCH, "%s cannot be assigned to the bins of %s",
                       hk_cells_of(part), hk_cells_of(h));
    assignment job = {.h = h, .part = part, .source = hk_box_of(part, HIST_FLOW)};
    HK_TRY(find_target(&job, places));
    for (size_t k = 0; k < part->ndim; k++)
        HK_TRY(match_axis(&job, k));
    if (part == h) /* after these checks, each bin would replace itself */
        return HIST_OK;
    HK_TRY(make_room(&job));
    replace_cells(&job);
    return HIST_OK;
}

hist_status hist_assign_part(hist_t *h, const hist_place *places, const hist_t *part) {
    HK_TRY(hk_given(places));
    HK_TRY(hk_lock_pair(h, part));
    h->revision++;
    hk_growth before = hk_growth_of(h);
    hist_status status = assign(h, places, part);
    if (status)
        hk_shrink_to(h, &before);
    hk_unlock_pair(h, part);
    return status;
}
