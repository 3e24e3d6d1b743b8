/* The survey of a merge's inputs: which can be read, and which names they have. It finds whatever
 * cannot be merged before the slow part starts. Unlike in a pass, the jobs share out the files. */
#include <stdlib.h>
#include <sys/param.h>

#include "io/merge/merge.h"

typedef struct survey {
    hk_merge *m;
    bool thorough;
    hk_worker *workers; /* worker i lists inputs i, i + n_workers and so on */
    size_t n_workers;
    atomic_size_t next; /* the input at hand */
    size_t n_good;      /* of the caller's inputs, so far */
    bool is_mixed; /* an input has another format than the output, so the own form will not do */
} survey;

typedef struct contents {
    const hk_format *format;
    hk_listing listing;
} contents;

static bool is_other(hk_item_kind kind) {
    return kind == HK_OTHER || kind == HK_UNSUPPORTED;
}

static bool can_merge(const hk_merge *m, hk_item_kind kind) {
    return kind != HK_TREE && !is_other(kind) && (kind != HK_NOTE || m->own_form);
}

static bool is_wanted(const hk_merge *m, const hk_item *item) {
    return item->kind == HK_SCHEMA || !m->options.wanted ||
           m->options.wanted(m->options.context, item->name);
}

/* ---- Listing one input ---- */

static hist_status try_reading(const hk_merge *m, hist_file_t *file, const hk_item *item) {
    hk_value value = {0};
    void *sum = NULL;
    hist_status status = HIST_OK;
    if (m->own_form && m->own_form == file->format->own_form)
        status = m->own_form->add(file->handle, item, &m->rules, &sum);
    else if (hk_is_value(item->kind))
        status = file->format->read(file->handle, item, &value);
    if (sum)
        m->own_form->free(sum);
    hist_free(value.h);
    return hk_at(file->path, hk_at(item->name, status));
}

static hk_outcome list_here(const survey *s, size_t input, contents *found) {
    hist_file_t *file;
    found->listing.wants_additions = true;
    hist_status status = hk_open_input(s->m, input, &file, &found->listing);
    found->format = file ? file->format : NULL;
    for (size_t i = 0; s->thorough && !status && i < found->listing.n; i++) {
        const hk_item *item = &found->listing.items[i];
        status = hk_poll_if_due(&s->m->progress);
        if (!status && can_merge(s->m, item->kind) && is_wanted(s->m, item))
            status = try_reading(s->m, file, item);
    }
    hk_outcome outcome = hk_outcome_of(status);
    hist_file_free(file);
    return outcome;
}

static void send_listings(hk_worker *self, void *context) {
    const survey *s = context;
    for (size_t input = s->next; input < s->m->n_inputs; input += s->n_workers) {
        if (s->m->inputs[input].skip_reason)
            continue;
        contents found = {0};
        hk_outcome outcome = list_here(s, input, &found);
        hk_send_outcome(self, outcome);
        if (!outcome.status) {
            hk_send(self, &found, sizeof found);
            hk_send(self, found.listing.items, found.listing.n * sizeof(hk_item));
            hk_send(self, found.listing.texts, found.listing.text_bytes);
        }
        hk_free_listing(&found.listing);
        hk_flush(self); /* so that a crash is blamed on the right input */
    }
}

/* The worker is a fork, so `format` is valid here too. The names must be repointed. */
static hist_status receive_items(hk_worker *worker, contents *found) {
    contents theirs;
    HK_TRY(hk_receive(worker, &theirs, sizeof theirs));
    *found = theirs;
    hk_listing *listing = &found->listing;
    listing->capacity = listing->n;
    listing->text_capacity = listing->text_bytes;
    listing->items = hk_alloc(listing->n, sizeof(hk_item));
    listing->texts = hk_alloc(listing->text_bytes, 1);
    if (!listing->items || !listing->texts)
        return HIST_ERROR_MEMORY;
    HK_TRY(hk_receive(worker, listing->items, listing->n * sizeof(hk_item)));
    HK_TRY(hk_receive(worker, listing->texts, listing->text_bytes));
    hk_move_texts(listing, (uintptr_t)theirs.listing.texts);
    return HIST_OK;
}

static hk_outcome receive_listing(survey *s, hk_worker *worker, contents *found) {
    hk_outcome outcome = {0};
    if (!worker->pid)
        outcome.status = hk_start_worker(worker, &s->m->progress, send_listings, s);
    if (!outcome.status)
        outcome = hk_receive_outcome(worker);
    if (!outcome.status)
        outcome.status = receive_items(worker, found);
    if (!worker->pid)
        hk_at(s->m->inputs[s->next].path, outcome.status);
    return outcome;
}

static hk_outcome list_next(survey *s, contents *found) {
    if (!s->n_workers)
        return list_here(s, s->next, found);
    hk_worker *worker = &s->workers[s->next % s->n_workers];
    hk_outcome outcome = receive_listing(s, worker, found);
    if (!worker->crashed)
        return outcome;
    /* An earlier input may have corrupted the worker, so a new one tries again. */
    hk_free_listing(&found->listing);
    return receive_listing(s, worker, found);
}

/* ---- Entering a listing in the catalog ---- */

/* For an item that is not wanted, or cannot be merged. Refuses to lose it unasked. */
static hist_status leave_out(hk_merge *m, size_t input, const hk_item *item, bool wanted) {
    unsigned permits = HIST_ONLY_HISTOGRAMS | (item->kind == HK_TREE ? HIST_NO_TREES : 0);
    const char *type = *item->type ? item->type : "histogram";
    m->inputs[input].has_left_out = true;
    if (input < m->first_given) {
        m->keeps_output = true;
        return HIST_OK;
    }
    if (m->inputs[input].is_output)
        return hk_fail(
            HIST_ERROR_VALUE,
            "this %s would be lost, since the file is also the output: write to a new file", type);
    if (wanted && !(m->options.flags & permits))
        return hk_fail(HIST_ERROR_TYPE,
                       "this %s cannot be %s; to leave out all such objects, give "
                       "--only-histograms (only_histograms=True, HIST_ONLY_HISTOGRAMS)",
                       type,
                       item->kind == HK_NOTE ? "copied unless all files are ROOT's" : "merged");
    if (!wanted || hk_find_entry(&m->left_out, item->name, NULL))
        return HIST_OK;
    return hk_add_entry(&m->left_out, item, input);
}

static const char *noun(hk_item_kind kind) {
    return kind == HK_HISTOGRAM ? "histogram"
           : kind == HK_NUMBER  ? "number"
           : kind == HK_NOTE    ? "note"
                                : "directory";
}

static hist_status enter_item(hk_merge *m, size_t input, const hk_item *item, bool wanted,
                              hk_entry **entry) {
    if (!wanted && item->kind == HK_DIRECTORY)
        return HIST_OK;
    if (!wanted || !can_merge(m, item->kind))
        return leave_out(m, input, item, wanted);
    hk_entry *known = *entry = hk_find_entry(&m->catalog, item->name, *entry);
    if (!known)
        return hk_add_entry(&m->catalog, item, input);
    if (known->kind != item->kind)
        return hk_fail(HIST_ERROR_MISMATCH, "it is a %s here, but a %s in %s", noun(item->kind),
                       noun(known->kind), m->inputs[known->first_input].path);
    if (known->holds_more && known->first_input < m->first_given)
        return hk_fail(HIST_ERROR_VALUE,
                       "in %s it has earlier cycles or another program's additions, which would be "
                       "lost: write to a new file",
                       m->inputs[known->first_input].path);
    known->in_several = true;
    known->bytes += item->bytes;
    return HIST_OK;
}

/* An empty input may come from a batch job that had nothing to save. But one that holds only
 * other things, such as events, was given by mistake. */
static hist_status check_has_values(const hk_listing *listing) {
    const char *other = NULL;
    for (size_t i = listing->n; i-- > 0;) {
        if (hk_is_value(listing->items[i].kind))
            return HIST_OK;
        other = is_other(listing->items[i].kind) ? listing->items[i].name : other;
    }
    return other
               ? hk_fail(HIST_ERROR_FORMAT, "it holds no histograms, only such things as %s", other)
               : HIST_OK;
}

/* A directory is wanted if anything in it is. Its contents follow it, so this goes backwards. */
static void choose(const hk_merge *m, const hk_listing *listing, bool *wanted) {
    const char *next_wanted = "";
    for (size_t i = listing->n; i-- > 0;) {
        const hk_item *item = &listing->items[i];
        wanted[i] = is_wanted(m, item) || hk_lies_below(next_wanted, item->name);
        next_wanted = wanted[i] ? item->name : next_wanted;
    }
}

/* A merge takes only the latest cycle of a name, so it must not rebuild a file that has others. */
static hist_status protect_old_cycles(hk_merge *m, size_t input) {
    if (input < m->first_given)
        m->keeps_output = true;
    else if (m->inputs[input].is_output)
        return hk_fail(HIST_ERROR_VALUE, "its earlier cycles would be lost, since the file is also "
                                         "the output: write to a new file");
    return HIST_OK;
}

static hist_status enter_listing(survey *s, const contents *found) {
    hk_merge *m = s->m;
    const hk_listing *listing = &found->listing;
    bool is_given = s->next >= m->first_given;
    if (is_given && !m->own_form)
        HK_TRY(check_has_values(listing));
    if (is_given && s->n_good++ == 0 && m->options.compression == HIST_AS_FIRST_INPUT &&
        found->format == m->output->format)
        m->rules.compression = listing->compression;
    bool *wanted = hk_alloc(listing->n, sizeof *wanted);
    if (!wanted)
        return HIST_ERROR_MEMORY;
    choose(m, listing, wanted);
    hk_entry *latest = NULL;
    hist_status status = HIST_OK;
    for (size_t i = 0; !status && i < listing->n; i++)
        status = hk_at(listing->items[i].name,
                       enter_item(m, s->next, &listing->items[i], wanted[i], &latest));
    free(wanted);
    return !status && listing->has_old_cycles ? protect_old_cycles(m, s->next) : status;
}

static hist_status survey_next(survey *s) {
    hk_input *input = &s->m->inputs[s->next];
    if (input->skip_reason)
        return HIST_OK;
    HK_TRY(hk_poll_if_due(&s->m->progress));
    contents found = {0};
    hk_outcome outcome = list_next(s, &found);
    s->is_mixed = !outcome.status && s->m->own_form && found.format != s->m->output->format;
    if (!outcome.status && !s->is_mixed)
        outcome.status = hk_at(input->path, enter_listing(s, &found));
    hk_free_listing(&found.listing);
    return outcome.bad_input && hk_may_skip(s->m, s->next) ? hk_skip_input(input) : outcome.status;
}

/* ---- All inputs ---- */

static hist_status survey_all(survey *s) {
    hk_merge *m = s->m;
    for (s->next = 0; s->next < s->n_workers; s->next++)
        HK_TRY(hk_start_worker(&s->workers[s->next], &m->progress, send_listings, s));
    for (s->next = 0; s->next < m->n_inputs && !s->is_mixed; s->next++)
        HK_TRY(survey_next(s));
    if (s->n_good == 0 && !s->is_mixed)
        return hk_fail(HIST_ERROR_FORMAT, "every input is bad; the last: %s",
                       m->inputs[m->n_inputs - 1].skip_reason);
    return HIST_OK;
}

/* Forgets what an earlier survey found, except which inputs are skipped. */
static void start_over(hk_merge *m, const hk_own_form *form) {
    int asked = m->options.compression;
    m->own_form = form;
    m->keeps_output = m->first_given && !m->own_form;
    m->rules =
        (hk_rules){m->options.flags & (HIST_ONLY_HISTOGRAMS | HIST_NO_TREES), m->options.tolerance,
                   asked > 0                    ? asked
                   : asked == HIST_UNCOMPRESSED ? 0
                                                : HK_DEFAULT_COMPRESSION};
    hk_free_catalog(&m->catalog);
    hk_free_catalog(&m->left_out);
}

static hist_status survey_as(hk_merge *m, const hk_own_form *form, bool thorough) {
    start_over(m, form);
    survey s = {m, thorough,
                .n_workers = hk_uses_workers(m) ? MIN(m->options.jobs, m->n_inputs) : 0};
    s.workers = hk_alloc(s.n_workers, sizeof *s.workers);
    if (!s.workers)
        return HIST_ERROR_MEMORY;
    m->progress = (hk_progress){&m->options, .inputs_read = &s.next, .n_jobs = 1};
    hist_status status = survey_all(&s);
    m->progress.n_jobs = 0;
    for (size_t i = 0; i < s.n_workers; i++)
        hk_end_worker(&s.workers[i]);
    free(s.workers);
    return s.is_mixed ? survey_as(m, NULL, thorough) : status;
}

hist_status hk_survey(hk_merge *m, bool thorough) {
    return survey_as(m, m->output->format->own_form, thorough);
}
