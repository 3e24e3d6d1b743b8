#include "io/merge/sums.h"

#include <stdlib.h>
#include <sys/param.h>

#include "src/histogram.h"

bool hk_is_summed(const hk_merge *m, const hk_entry *entry) {
    bool stays = m->keeps_output && entry->first_input == 0 && !entry->in_several;
    return !stays && (m->own_form || hk_is_value(entry->kind));
}

/* ---- Histograms and numbers ---- */

static double real_of(hist_number number) {
    return number.type == HIST_I64 ? (double)number.integer : number.real;
}

static hist_status add_numbers(hist_number *sum, hist_number part) {
    if (sum->type != HIST_I64 || part.type != HIST_I64)
        *sum = (hist_number){.type = HIST_F64, .real = real_of(*sum) + real_of(part)};
    else if (__builtin_add_overflow(sum->integer, part.integer, &sum->integer))
        return hk_fail(HIST_ERROR_VALUE, "the sum does not fit in 64 bits");
    return HIST_OK;
}

static hist_status add_values(hk_value *sum, const hk_value *part, double tolerance) {
    if (sum->no_sum || part->no_sum)
        return hk_fail(HIST_ERROR_TYPE, "%s", sum->no_sum ? sum->no_sum : part->no_sum);
    if (!sum->h)
        return add_numbers(&sum->number, part->number);
    if (sum->h->nfills + part->h->nfills > INT64_MAX)
        return hk_fail(HIST_ERROR_VALUE, "the entries would pass a file's limit of 2^63 - 1");
    return hk_merge_within(sum->h, part->h, tolerance);
}

/* An estimate, in bytes. */
static size_t memory_of(const hist_t *h) {
    enum { DESCRIPTION_BYTES = 1024, BLOCK_KEY_BYTES = 48, CATEGORY_BYTES = 64 };
    if (!h)
        return 0;
    size_t bytes = hk_count_blocks(h->storage) * (hk_block_bytes(h->storage) + BLOCK_KEY_BYTES);
    for (size_t a = 0; a < h->ndim; a++)
        bytes +=
            h->axes[a]->nbins * (hk_has_categories(h->axes[a]) ? CATEGORY_BYTES : sizeof(double));
    return bytes + DESCRIPTION_BYTES;
}

static hist_status add_as_value(const hk_merge *m, hist_file_t *file, const hk_item *item,
                                hk_sum *sum, bool first) {
    hk_value part = {0};
    hist_status status = file->format->read(file->handle, item, first ? &sum->value : &part);
    if (!status && !first)
        status = add_values(&sum->value, &part, m->rules.tolerance);
    hist_free(part.h);
    sum->memory = memory_of(sum->value.h);
    return status;
}

/* ---- A format's own form ---- */

static hist_status add_as_stored(const hk_merge *m, hist_file_t *file, const hk_item *item,
                                 hk_sum *sum, bool is_output) {
    const hk_own_form *form = m->own_form;
    hk_rules rules = m->rules;
    if (is_output)
        rules.flags = 0; /* nothing may be left out of its lists, since it would be lost */
    HK_TRY(sum->entry->in_several
               ? form->add(file->handle, item, &rules, &sum->own)
               : form->copy(file->handle, item, &rules, &sum->bytes, &sum->n_bytes));
    sum->memory = sum->own ? form->memory(sum->own) : sum->n_bytes;
    return HIST_OK;
}

hist_status hk_finish_sum(const hk_merge *m, hk_sum *sum) {
    if (!sum->entry)
        return hk_fail(HIST_ERROR_IO, "it vanished from the inputs during the merge");
    return sum->own ? m->own_form->encode(sum->own, &m->rules, &sum->bytes, &sum->n_bytes)
                    : HIST_OK;
}

void hk_clear_sum(const hk_merge *m, hk_sum *sum) {
    if (sum->own)
        m->own_form->free(sum->own);
    free(sum->bytes);
    hist_free(sum->value.h);
    *sum = (hk_sum){0};
}

/* ---- Keeping within the budget ---- */

static void lower(atomic_size_t *limit, size_t value) {
    for (size_t now = *limit; value < now && !atomic_compare_exchange_weak(limit, &now, value);)
        continue;
}

/* Drops the last sums until the rest fit, and ends the pass before them. Room for two more copies
 * of the largest is kept, to read it and to encode it. */
static void make_room(hk_sums *s) {
    size_t room = s->budget - MIN(2 * s->largest, s->budget / 2);
    while (s->memory > room && s->n_held > 1) {
        hk_sum *last = &s->items[--s->n_places];
        if (!last->entry)
            continue;
        lower(&s->shared->stop, (size_t)(last->entry - s->m->catalog.entries));
        s->memory -= last->memory;
        s->n_held--;
        hk_clear_sum(s->m, last);
    }
}

static hist_status add_item(hk_sums *s, hist_file_t *file, const hk_item *item,
                            const hk_entry *entry) {
    const hk_merge *m = s->m;
    hk_sum *sum = &s->items[entry->place];
    bool first = !sum->entry, is_output = m->inputs[s->shared->inputs_read[s->job]].is_output;
    size_t before = sum->memory;
    sum->entry = entry;
    s->n_held += first;
    s->n_places = MAX(s->n_places, entry->place + (size_t)1);
    hist_status status = m->own_form ? add_as_stored(m, file, item, sum, is_output)
                                     : add_as_value(m, file, item, sum, first);
    if (status && !first && !hk_outcome_of(status).bad_input)
        return hk_fail(status, "merging %s with this file: %s", m->inputs[entry->first_input].path,
                       hist_last_error());
    HK_TRY(status);
    s->memory += sum->memory - before;
    s->largest = MAX(s->largest, sum->memory);
    make_room(s);
    return hk_poll_if_due(&s->m->progress);
}

static hist_status add_listed(hk_sums *s, hist_file_t *file, const hk_listing *listing) {
    const hk_catalog *catalog = &s->m->catalog;
    const hk_entry *entry = NULL;
    for (const hk_item *item = listing->items; item < listing->items + listing->n; item++) {
        entry = hk_find_entry(catalog, item->name, entry);
        if (!entry || entry->job != s->job || entry->kind != item->kind)
            continue;
        size_t number = (size_t)(entry - catalog->entries);
        if (number >= s->start && number < s->shared->stop && hk_is_summed(s->m, entry))
            HK_TRY(hk_at(file->path, hk_at(item->name, add_item(s, file, item, entry))));
    }
    return HIST_OK;
}

/* The survey has seen the kind of each object, so a pass need not read it again just to list it. */
typedef struct cursor {
    const hk_catalog *catalog;
    const hk_entry *latest;
} cursor;

static bool is_known_histogram(void *context, const char *name) {
    cursor *c = context;
    c->latest = hk_find_entry(c->catalog, name, c->latest);
    return c->latest && c->latest->kind == HK_HISTOGRAM;
}

static hk_outcome add_input(hk_sums *s, size_t input) {
    hist_file_t *file;
    hk_listing listing = {.context = &(cursor){&s->m->catalog, NULL}};
    if (!s->m->inputs[input].has_left_out)
        listing.is_known_histogram = is_known_histogram;
    hist_status status = hk_open_input(s->m, input, &file, &listing);
    hk_outcome outcome = hk_outcome_of(status ? status : add_listed(s, file, &listing));
    hk_free_listing(&listing);
    hist_file_free(file);
    return outcome;
}

hk_outcome hk_add_inputs(hk_sums *s) {
    atomic_size_t *input = &s->shared->inputs_read[s->job];
    for (; *input < s->m->n_inputs && *input <= s->shared->failed_input; ++*input) {
        hk_outcome outcome =
            s->m->inputs[*input].skip_reason ? (hk_outcome){0} : add_input(s, *input);
        if (outcome.status) {
            lower(&s->shared->failed_input, *input);
            return outcome;
        }
    }
    return (hk_outcome){0};
}

void hk_free_sums(hk_sums *s) {
    while (s->n_places)
        hk_clear_sum(s->m, &s->items[--s->n_places]);
}
