/* The passes of a merge. In each, every job reads all inputs and sums its own entries; then the
 * sums are written in the order of the catalog. Workers encode their own sums, so they share the
 * compression too. They are forked anew for each pass, which gives all their memory back. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "io/merge/sums.h"
#include "io/pack.h"

typedef struct pass {
    hk_sums sums;       /* this process's job */
    hk_worker *workers; /* NULL if this process is the only job */
    size_t n_jobs;
} pass;

/* Gives each entry to the job with the least work so far, so neighbours go to different jobs and
 * every pass is shared evenly. Sets *most to the most entries that any job has. */
static hist_status share_out(hk_merge *m, size_t n_jobs, size_t *most) {
    enum { LEAST_WORK = 1024 }; /* the cost of any entry, in bytes */
    struct {
        uint64_t work;
        uint32_t n;
    } *jobs = hk_alloc(n_jobs, sizeof *jobs);
    if (!jobs)
        return HIST_ERROR_MEMORY;
    for (size_t i = 0; i < m->catalog.n; i++) {
        hk_entry *entry = &m->catalog.entries[i];
        entry->job = 0;
        for (uint32_t job = 1; job < n_jobs; job++)
            if (jobs[job].work < jobs[entry->job].work)
                entry->job = job;
        entry->place = jobs[entry->job].n++;
        jobs[entry->job].work += hk_is_summed(m, entry) ? entry->bytes + LEAST_WORK : 0;
        *most = MAX(*most, jobs[entry->job].n);
    }
    free(jobs);
    return HIST_OK;
}

/* ---- In a worker ---- */

static void send_sum(hk_worker *self, const hk_merge *m, hk_sum *sum) {
    hist_status status = hk_finish_sum(m, sum);
    hk_send_outcome(self, (hk_outcome){.status = status});
    if (status)
        return;
    hk_send(self, sum, sizeof *sum);
    hk_send(self, sum->bytes, sum->n_bytes);
    if (sum->value.h)
        hk_check_sent(hk_pack(sum->value.h, 0, 1, &(hk_byte_sink){hk_send, self}));
}

static void do_job(hk_worker *self, void *context) {
    hk_sums *s = context;
    hk_outcome outcome = hk_add_inputs(s);
    hk_send_outcome(self, outcome);
    hk_flush(self);
    /* Another job may still lower the stop. The surplus sums are then sent, but never read. */
    for (size_t i = s->start; i < s->shared->stop && s->shared->failed_input == SIZE_MAX; i++) {
        const hk_entry *entry = &s->m->catalog.entries[i];
        if (entry->job == s->job && hk_is_summed(s->m, entry)) {
            send_sum(self, s->m, &s->items[entry->place]);
            hk_clear_sum(s->m, &s->items[entry->place]);
        }
    }
}

/* ---- In the parent ---- */

static hist_status receive_sum(hk_worker *worker, hk_sum *sum) {
    hk_sum theirs;
    HK_TRY(hk_receive_outcome(worker).status);
    HK_TRY(hk_receive(worker, &theirs, sizeof theirs));
    sum->value.number = theirs.value.number;
    if (theirs.value.h) {
        sum->value.h = hk_unpack(&(hk_byte_source){hk_receive, worker, SIZE_MAX});
        return sum->value.h ? HIST_OK : hist_last_status();
    }
    sum->n_bytes = theirs.n_bytes;
    HK_TRY(hk_resize(&sum->bytes, sum->n_bytes, 1));
    return hk_receive(worker, sum->bytes, sum->n_bytes);
}

/* The first worker that has something to say, or has died; n_jobs if none has yet. */
static size_t next_to_report(const pass *p, const bool *reported) {
    struct pollfd sockets[HK_MAX_JOBS];
    for (size_t job = 0; job < p->n_jobs; job++)
        sockets[job] =
            (struct pollfd){reported[job] ? -1 : p->workers[job].socket, .events = POLLIN};
    poll(sockets, p->n_jobs, HK_POLL_MILLISECONDS);
    size_t job = 0;
    while (job < p->n_jobs && !sockets[job].revents)
        job++;
    return job;
}

/* Waits until all workers have read the inputs. Of several failures it gives the one at the
 * earliest input, which is what a single job would report. */
static hk_outcome await_workers(pass *p) {
    hk_merge *m = p->sums.m;
    hk_shared *shared = p->sums.shared;
    hk_outcome earliest = {0};
    size_t earliest_input = SIZE_MAX;
    char message[HK_MESSAGE_BYTES] = "";
    bool reported[HK_MAX_JOBS] = {0};
    for (size_t left = p->n_jobs; left > 0;) {
        if (m->progress.cancelled || hk_poll_if_due(&m->progress))
            return (hk_outcome){.status = hist_last_status()};
        size_t job = next_to_report(p, reported);
        if (job == p->n_jobs)
            continue;
        reported[job] = true;
        left--;
        hk_outcome outcome = hk_receive_outcome(&p->workers[job]);
        size_t input = MIN(shared->inputs_read[job], m->n_inputs - 1);
        if (!outcome.status || input >= earliest_input)
            continue;
        if (!p->workers[job].pid)
            hk_at(m->inputs[input].path, outcome.status);
        snprintf(message, sizeof message, "%s", hist_last_error());
        earliest = outcome;
        shared->failed_input = earliest_input = input;
    }
    if (earliest.status)
        hk_record(earliest.status, "%s", message);
    return earliest;
}

static hk_outcome add_inputs(pass *p) {
    hk_sums *s = &p->sums;
    if (!p->workers)
        return hk_add_inputs(s);
    for (s->job = 0; s->job < p->n_jobs; s->job++)
        if (hk_start_worker(&p->workers[s->job], &s->m->progress, do_job, s))
            return (hk_outcome){.status = hist_last_status()};
    return await_workers(p);
}

static hist_status put_sum(hk_merge *m, const hk_entry *entry, const hk_sum *sum) {
    hist_file_t *out = m->output;
    hk_names types;
    HK_TRY(hk_at(out->path,
                 m->own_form->put(out->handle, entry->name, sum->bytes, sum->n_bytes, &types)));
    for (const char *type = types.at; type < types.end; type += strlen(type) + 1) {
        char text[HK_MESSAGE_BYTES];
        snprintf(text, sizeof text, "each %s in %s", type, entry->name);
        HK_TRY(hk_add_entry(&m->left_out, &(hk_item){.name = text},
                            MAX(entry->first_input, m->first_given)));
    }
    return HIST_OK;
}

static hist_status write_sum(hk_merge *m, const hk_entry *entry, const hk_sum *sum) {
    if (m->own_form)
        return put_sum(m, entry, sum);
    return hk_file_write(m->output, entry->name, &sum->value, m->keeps_output ? HIST_OVERWRITE : 0);
}

static hist_status write_sums(pass *p) {
    hk_merge *m = p->sums.m;
    HK_TRY(hk_poll_caller(&m->progress));
    for (size_t i = p->sums.start; i < p->sums.shared->stop; i++) {
        const hk_entry *entry = &m->catalog.entries[i];
        if (!hk_is_summed(m, entry))
            continue;
        hk_sum received = {0}, *sum = p->workers ? &received : &p->sums.items[entry->place];
        hist_status status =
            hk_at(entry->name,
                  p->workers ? receive_sum(&p->workers[entry->job], sum) : hk_finish_sum(m, sum));
        if (!status)
            status = write_sum(m, entry, sum);
        hk_clear_sum(m, sum);
        HK_TRY(status);
        HK_TRY(hk_poll_if_due(&m->progress));
    }
    return HIST_OK;
}

static hk_outcome run_pass(pass *p) {
    hk_sums *s = &p->sums;
    s->shared->stop = s->m->catalog.n;
    s->shared->failed_input = SIZE_MAX;
    for (size_t job = 0; job < p->n_jobs; job++)
        s->shared->inputs_read[job] = 0;
    s->memory = s->largest = s->n_held = 0;
    s->m->progress.pass++;
    hk_outcome outcome = add_inputs(p);
    if (!outcome.status)
        outcome.status = write_sums(p);
    for (size_t job = 0; p->workers && job < p->n_jobs; job++)
        hk_end_worker(&p->workers[job]);
    hk_free_sums(s);
    s->start = s->shared->stop;
    return outcome;
}

static hist_status prepare(pass *p, size_t shared_bytes) {
    hk_sums *s = &p->sums;
    size_t n_places = 0;
    HK_TRY(share_out(s->m, p->n_jobs, &n_places));
    s->budget = s->m->options.memory / p->n_jobs;
    s->items = hk_alloc(n_places, sizeof *s->items);
    p->workers = hk_uses_workers(s->m) ? hk_alloc(p->n_jobs, sizeof *p->workers) : NULL;
    if (!s->items || (hk_uses_workers(s->m) && !p->workers))
        return HIST_ERROR_MEMORY;
    void *shared =
        mmap(NULL, shared_bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return hk_fail(HIST_ERROR_MEMORY, "out of memory for the jobs");
    s->shared = shared;
    s->m->progress.inputs_read = s->shared->inputs_read;
    s->m->progress.n_jobs = p->n_jobs;
    return HIST_OK;
}

hk_outcome hk_sum_in_passes(hk_merge *m) {
    pass p = {.sums.m = m, .n_jobs = MAX(MIN(m->options.jobs, m->catalog.n), 1)};
    size_t shared_bytes = sizeof(hk_shared) + p.n_jobs * sizeof(atomic_size_t);
    hk_outcome outcome = {.status = prepare(&p, shared_bytes)};
    while (!outcome.status && p.sums.start < m->catalog.n)
        outcome = run_pass(&p);
    m->progress.n_jobs = 0;
    if (p.sums.shared)
        munmap(p.sums.shared, shared_bytes);
    free(p.sums.items);
    free(p.workers);
    return outcome;
}
