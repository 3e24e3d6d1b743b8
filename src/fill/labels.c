/* Finds the categories that a fill names, and adds those that are new or refuses them. */
#include <stdlib.h>

#include "src/fill/steps.h"

/* Appends to *longer, a copy of the axis that is made when the first new category shows up. */
static hist_status append(const hist_t *h, size_t a, hist_axis_t **longer, const hk_category *more,
                          size_t n) {
    const hist_axis_t *axis = h->axes[a];
    if (!(axis->flags & HIST_GROW))
        return hk_fail(HIST_ERROR_NO_NAME, "%s has no category %s, and does not grow",
                       hk_axis_tag(axis, a).text, hk_category_tag(more[0]).text);
    hist_axis_t *made = hk_category_append(*longer ? *longer : axis, more, n);
    if (!made)
        return hist_last_status();
    hist_axis_free(*longer);
    *longer = made;
    return HIST_OK;
}

static hist_status check_fits(const hist_column *column, int64_t category) {
    if (hk_plain_type(column->type) == HIST_U64 && category < 0)
        return hk_fail(HIST_ERROR_VALUE, "the category %llu does not fit a signed 64-bit integer",
                       (unsigned long long)category);
    return HIST_OK;
}

static hist_status admit_listed(const hist_t *h, size_t a, const hist_column *column,
                                hist_axis_t **longer) {
    for (size_t i = 0; i < column->length; i++) {
        hk_category category = hk_category_in(column, i);
        HK_TRY(check_fits(column, category.integer));
        if (hk_category_find(*longer ? *longer : h->axes[a], category) < 0)
            HK_TRY(append(h, a, longer, &category, 1));
    }
    return HIST_OK;
}

static int rising(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static hist_status admit_surveyed(const hist_t *h, size_t a, const hist_column *column,
                                  const hk_survey *survey, hist_axis_t **longer) {
    if (survey->count > HIST_MAX_CATEGORIES)
        return hk_fail(HIST_ERROR_VALUE, "the column for %s is past the limit of %d categories",
                       hk_axis_tag(h->axes[a], a).text, HIST_MAX_CATEGORIES);
    if (!survey->count)
        return HIST_OK;
    qsort(survey->categories, survey->count, sizeof *survey->categories, rising);
    HK_TRY(check_fits(column, survey->categories[0]));
    hk_category *more = hk_alloc(survey->count, sizeof *more);
    if (!more)
        return HIST_ERROR_MEMORY;
    size_t n = 0;
    for (size_t i = 0; i < survey->count; i++) {
        more[n].integer = survey->categories[i];
        n += hk_category_find(h->axes[a], more[n]) < 0;
    }
    hist_status status = n ? append(h, a, longer, more, n) : HIST_OK;
    free(more);
    return status;
}

static hist_status find_new(const hk_call *call, const hist_t *h, const hist_input *input,
                            const hk_job *job, hist_axis_t **longer) {
    for (size_t a = 0, job_axis = 0; a < h->ndim; job_axis += hk_is_array(&input->coords[a++])) {
        const hist_column *column = &input->coords[a];
        if (h->axes[a]->kind == HIST_AXIS_EDGES)
            continue;
        if (!hk_is_array(column)) {
            HK_TRY(admit_listed(h, a, column, &longer[a]));
            continue;
        }
        /* Not cleared, so that only the pages in use are touched. */
        hk_survey survey = {.categories = malloc(HK_SURVEY_SIZE * sizeof(int64_t))};
        hist_status status = survey.categories
                                 ? hk_run_survey(call, job, job_axis, &survey)
                                 : hk_fail(HIST_ERROR_MEMORY, "out of memory for the categories");
        if (!status)
            status = admit_surveyed(h, a, column, &survey, &longer[a]);
        free(survey.categories);
        HK_TRY(status);
    }
    return HIST_OK;
}

hist_status hk_admit_categories(const hk_call *call, hist_t *h, const hist_input *input,
                                const hk_job *job, hist_t **before) {
    hist_axis_t *longer[HIST_MAX_AXES] = {0};
    hist_status status = find_new(call, h, input, job, longer);
    if (!status)
        status = hk_grow(h, longer, before);
    hk_free_axes(longer, h->ndim);
    return status;
}
