/* Checks a caller's options and columns, without reading any array. */
#include <stdio.h>

#include "src/fill/dictionary.h"

hist_status hk_read_options(hk_call *call, const hist_fill_options *options) {
    call->on_gpu = false;
    call->checked = NULL;
    HK_TRY(hk_read_sized(hist_fill_options, &call->options, options));
    return hk_check_flags(call->options.flags, HIST_ASYNC);
}

hk_column hk_column_of(const hist_column *column) {
    ptrdiff_t stride = column->stride ? column->stride : (ptrdiff_t)hk_type_size(column->type);
    bool single = column->per == HIST_PER_CALL && column->length == 1;
    /* An empty column may have no address, but to kernels NULL means that there is no column. */
    return (hk_column){.data = column->length ? column->data : "",
                       .stride = single || stride == HIST_REPEAT ? 0 : stride,
                       .type = (uint16_t)column->type,
                       .per_event = column->per == HIST_PER_EVENT};
}

hk_category hk_category_in(const hist_column *column, size_t i) {
    hk_column plain = hk_column_of(column);
    if (column->type == HIST_STRING)
        return (hk_category){.string = *(const char *const *)hk_element(&plain, i)};
    return (hk_category){.integer = hk_integer_at(&plain, i)};
}

/* Which column a message is about. It is only put into words on failure. */
typedef struct role {
    const char *noun;
    size_t index;
    const hist_axis_t *axis;
    const hist_input *input; /* for a weight or region, whose category is per `per` */
    uint32_t per;
} role;

static bool find_category(role r, hk_category *category) {
    for (size_t a = 0; r.input && a < r.input->n_coords; a++) {
        const hist_column *codes = &r.input->coords[a], *dictionary = hk_dictionary_of(r.input, a);
        if (codes->per != r.per)
            continue;
        *category = hk_category_in(codes, r.index);
        if (dictionary && (uint64_t)category->integer >= dictionary->length)
            return false;
        if (dictionary)
            *category = hk_category_in(dictionary, (size_t)category->integer);
        return true;
    }
    return false;
}

static hk_tag named(role r) {
    hk_tag tag;
    if (r.axis)
        return hk_axis_tag(r.axis, r.index);
    hk_category category;
    if (find_category(r, &category))
        snprintf(tag.text, sizeof tag.text, "the %s %.*s", r.noun, (int)sizeof tag.text / 2,
                 hk_category_tag(category).text);
    else
        snprintf(tag.text, sizeof tag.text, r.index ? "%s %zu" : "the %s", r.noun, r.index);
    return tag;
}

/* The state of reading one input. `first` is the column that set the number of entries. */
typedef struct reading {
    const hist_input *input;
    hk_job *job;
    role first;
    bool counted;
} reading;

static hist_status check_listed(const hist_column *column, role who, size_t n, const char *what) {
    if (column->length == n && n)
        return HIST_OK;
    return hk_fail(HIST_ERROR_VALUE,
                   "%s is given %zu categories for %zu %s: a list names one for each",
                   named(who).text, column->length, n, what);
}

static hist_status check_length(reading *r, const hist_column *column, role who) {
    size_t n = column->length, n_events = r->job->stop_event;
    if (column->per == HIST_PER_ENTRY && !r->counted) {
        r->counted = true;
        r->first = who;
        r->job->stop = n;
    }
    if (column->per == HIST_PER_ENTRY && n != r->job->stop)
        return hk_fail(HIST_ERROR_VALUE, "lengths differ: %s has %zu values, but %s has %zu",
                       named(r->first).text, r->job->stop, named(who).text, n);
    if (column->per == HIST_PER_EVENT && !r->input->offsets)
        return hk_fail(HIST_ERROR_VALUE, "%s is per event, but there are no offsets",
                       named(who).text);
    if (column->per == HIST_PER_EVENT && n != n_events)
        return hk_fail(HIST_ERROR_VALUE,
                       "lengths differ: the offsets describe %zu events, but %s, which is per "
                       "event, has %zu values",
                       n_events, named(who).text, n);
    if (column->per == HIST_PER_CALL && n != 1)
        return hk_fail(HIST_ERROR_VALUE, "%s is per call, so its length must be 1, not %zu",
                       named(who).text, n);
    if (column->per == HIST_PER_WEIGHT)
        return check_listed(column, who, r->input->n_weights, "weight columns");
    if (column->per == HIST_PER_REGION)
        return check_listed(column, who, r->input->n_regions, "regions");
    return HIST_OK;
}

static hist_status check_column(const hist_column *column, role who) {
    if (hk_plain_type(column->type) > HIST_LONG_DOUBLE ||
        column->type == (HIST_STRING | HIST_BYTE_SWAPPED))
        return hk_fail(HIST_ERROR_TYPE, "%s has the unknown type %u", named(who).text,
                       column->type);
    if (column->per > HIST_PER_REGION)
        return hk_fail(HIST_ERROR_VALUE, "%s has the unknown `per` %u", named(who).text,
                       column->per);
    if (column->length && !column->data)
        return hk_fail(HIST_ERROR_VALUE, "the data of %s is NULL", named(who).text);
    if (column->length > INT64_MAX)
        return hk_fail(HIST_ERROR_VALUE, "%s has the impossible length %zu", named(who).text,
                       column->length);
    return HIST_OK;
}

static hist_status check_numbers(reading *r, const hist_column *column, role who) {
    HK_TRY(check_column(column, who));
    if (column->type == HIST_STRING)
        return hk_fail(HIST_ERROR_TYPE, "%s takes numbers, not strings", named(who).text);
    if (column->per >= HIST_PER_WEIGHT) {
        const char *what = column->per == HIST_PER_WEIGHT ? "weight" : "region";
        return hk_fail(HIST_ERROR_TYPE,
                       "%s cannot be per %s: it takes a category axis to name several %ss",
                       named(who).text, what, what);
    }
    return check_length(r, column, who);
}

/* `column` is the one that holds the categories: the coordinate or its dictionary. */
static hist_status check_category_type(const hist_column *column, role who) {
    if (!column->length)
        return HIST_OK;
    if (!hk_has_strings(who.axis) && !hk_is_integer(column->type))
        return hk_fail(HIST_ERROR_TYPE, "%s has integer categories, but is given %s",
                       named(who).text, column->type == HIST_STRING ? "strings" : "floats");
    if (hk_has_strings(who.axis) && column->type != HIST_STRING)
        return hk_fail(HIST_ERROR_TYPE, "%s has string categories, but is given numbers",
                       named(who).text);
    return HIST_OK;
}

static hist_status check_categories(reading *r, const hist_column *column, role who) {
    HK_TRY(check_column(column, who));
    HK_TRY(check_category_type(column, who));
    HK_TRY(check_length(r, column, who));
    for (size_t i = 0; column->type == HIST_STRING && !hk_is_array(column) && i < column->length;
         i++)
        if (!hk_category_in(column, i).string)
            return hk_fail(HIST_ERROR_VALUE, "category %zu for %s is NULL", i, named(who).text);
    return HIST_OK;
}

static hist_status check_codes(reading *r, const hist_column *column, const hist_column *dictionary,
                               role who) {
    HK_TRY(check_column(column, who));
    HK_TRY(check_column(dictionary, (role){.noun = "dictionary", .index = who.index}));
    if (!hk_has_categories(who.axis))
        return hk_fail(HIST_ERROR_TYPE, "%s takes numbers, not %s", named(who).text,
                       dictionary->type == HIST_STRING ? "strings" : "a dictionary");
    if (!hk_is_integer(column->type) && column->length)
        return hk_fail(HIST_ERROR_TYPE, "%s has a dictionary, so its codes must be integers",
                       named(who).text);
    HK_TRY(check_category_type(dictionary, who));
    return check_length(r, column, who);
}

/* Gives the job the array coordinates of the category axes, or of the other axes. */
static void take_columns(reading *r, const hist_t *h, bool categories) {
    for (size_t a = 0; a < h->ndim; a++)
        if (hk_has_categories(h->axes[a]) == categories && hk_is_array(&r->input->coords[a]))
            r->job->axes[r->job->n_axes++].column = hk_column_of(&r->input->coords[a]);
}

static hist_status read_coords(reading *r, const hist_t *h) {
    const hist_input *input = r->input;
    if (input->n_coords != h->ndim)
        return hk_fail(HIST_ERROR_VALUE, "the histogram has %zu ax%cs, but the fill gives %zu",
                       h->ndim, h->ndim == 1 ? 'i' : 'e', input->n_coords);
    HK_TRY(hk_given(input->coords));
    bool per_weight = false, per_region = false;
    for (size_t a = 0; a < h->ndim; a++) {
        const hist_column *column = &input->coords[a];
        role who = {.index = a, .axis = h->axes[a]};
        const hist_column *dictionary = hk_dictionary_of(input, a);
        HK_TRY(dictionary                    ? check_codes(r, column, dictionary, who)
               : hk_has_categories(who.axis) ? check_categories(r, column, who)
                                             : check_numbers(r, column, who));
        per_weight |= column->per == HIST_PER_WEIGHT;
        per_region |= column->per == HIST_PER_REGION;
    }
    take_columns(r, h, true);
    r->job->n_labels = r->job->n_axes;
    take_columns(r, h, false);
    if (input->n_weights > 1 && !per_weight)
        return hk_fail(HIST_ERROR_VALUE,
                       "%zu weight columns need a list of as many categories on one axis",
                       input->n_weights);
    if (input->n_regions && !per_region)
        return hk_fail(HIST_ERROR_VALUE,
                       "%zu regions need a list of as many categories on one axis",
                       input->n_regions);
    return HIST_OK;
}

static hist_status read_weight(reading *r, const hist_column *column, role who, hk_weight *weight) {
    HK_TRY(check_numbers(r, column, who));
    *weight = hk_is_array(column)
                  ? (hk_weight){.column = hk_column_of(column)}
                  : (hk_weight){.constant = hk_read_double(column->data, column->type)};
    return HIST_OK;
}

static hist_status read_weights(reading *r) {
    const hist_input *input = r->input;
    hk_job *job = r->job;
    job->n_weights = input->n_weights ? input->n_weights : 1;
    job->weights[0] = job->factor = (hk_weight){.constant = 1};
    for (size_t k = 0; k < input->n_weights; k++) {
        HK_TRY(hk_given(input->weights));
        HK_TRY(read_weight(r, &input->weights[k],
                           (role){"weight", k, .input = input, .per = HIST_PER_WEIGHT},
                           &job->weights[k]));
    }
    if (!input->factor)
        return HIST_OK;
    /* With no weights to multiply, the factor is the weight. */
    return read_weight(r, input->factor, (role){.noun = "factor"},
                       input->n_weights ? &job->factor : job->weights);
}

static hist_status read_mask(reading *r, const hist_column *column, role who, hk_column *mask) {
    HK_TRY(check_numbers(r, column, who));
    if (column->type != HIST_BOOL && column->type != HIST_NOT_BOOL && column->length)
        return hk_fail(HIST_ERROR_TYPE, "%s must be Boolean", named(who).text);
    *mask = hk_column_of(column);
    return HIST_OK;
}

static hist_status read_masks(reading *r) {
    const hist_input *input = r->input;
    hk_job *job = r->job;
    if (input->n_masks > HIST_MAX_MASKS)
        return hk_fail(HIST_ERROR_VALUE, "%zu masks are past the limit of %d", input->n_masks,
                       HIST_MAX_MASKS);
    job->n_masks = input->n_masks;
    for (size_t m = 0; m < input->n_masks; m++) {
        HK_TRY(hk_given(input->masks));
        HK_TRY(read_mask(r, &input->masks[m], (role){.noun = "mask", .index = m}, &job->masks[m]));
    }
    job->n_regions = input->n_regions ? input->n_regions : 1;
    for (size_t m = 0; m < input->n_regions; m++) {
        HK_TRY(hk_given(input->regions));
        HK_TRY(read_mask(r, &input->regions[m],
                         (role){"region", m, .input = input, .per = HIST_PER_REGION},
                         &job->regions[m]));
    }
    return HIST_OK;
}

static hist_status read_value(reading *r, const hist_t *h) {
    const hist_column *column = r->input->value;
    if (hk_is_profile(h) != (column != NULL))
        return hk_fail(HIST_ERROR_TYPE, column ? "only a profile takes a value to average"
                                               : "a profile needs a value to average");
    if (!column)
        return HIST_OK;
    HK_TRY(check_numbers(r, column, (role){.noun = "value"}));
    r->job->value = hk_column_of(column);
    return HIST_OK;
}

hist_status hk_read_offsets(const hist_column *offsets, hk_job *job) {
    HK_TRY(check_column(offsets, (role){.noun = "offsets column"}));
    if (!offsets->length)
        return hk_fail(HIST_ERROR_VALUE, "the offsets are empty: n events need n + 1 of them");
    if (!hk_is_integer(offsets->type) || hk_plain_type(offsets->type) >= HIST_BOOL)
        return hk_fail(HIST_ERROR_TYPE, "the offsets must be integers");
    if (offsets->length - 1 > HIST_MAX_EVENTS)
        return hk_fail(HIST_ERROR_VALUE, "%zu events are past the limit of %ld for one fill",
                       offsets->length - 1, HIST_MAX_EVENTS);
    job->offsets = hk_column_of(offsets);
    job->stop_event = offsets->length - 1;
    return HIST_OK;
}

hist_status hk_read_input(const hist_t *h, const hist_input *input, hk_job *job) {
    reading r = {.input = input, .job = job};
    job->stop = 1; /* if every column is per call */
    if (input->offsets)
        HK_TRY(hk_read_offsets(input->offsets, job));
    HK_TRY(read_coords(&r, h));
    HK_TRY(read_value(&r, h));
    HK_TRY(read_weights(&r));
    HK_TRY(read_masks(&r));
    if (input->offsets && !r.counted)
        return hk_fail(HIST_ERROR_VALUE, "there are offsets, but no column with a value per entry");
    return HIST_OK;
}
