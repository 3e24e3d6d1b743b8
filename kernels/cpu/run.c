/* Plans and runs the jobs of one call: plain ones each by itself, and the others in groups. They
 * take turns with one piece of scratch memory. */
#include <stdlib.h>
#include <sys/param.h>

#include "kernels/cpu/cpu.h"
#include "kernels/cpu/group.h"
#include "kernels/cpu/plain.h"

typedef struct step {
    const hk_job *job; /* NULL if the step is a group */
    hk_plain_plan plan;
    hk_group group;
} step;

struct hk_cpu_work {
    const hk_path *path;
    hk_group_member *members; /* of all the groups */
    void *scratch;
    size_t n_steps;
    step steps[];
};

static bool is_plain(const hk_job *job) {
    return job->n_weights == 1 && !job->regions && hk_is_one(&job->factor);
}

static bool needs_group(const hk_job *job, const hk_path *path) {
    return path != &HK_REFERENCE && job->first < job->stop && !is_plain(job);
}

void hk_cpu_free(hk_cpu_work *work) {
    if (!work)
        return;
    free(work->members);
    free(work->scratch);
    free(work);
}

static void join_group(hk_cpu_work *work, hk_group_member *member) {
    for (step *s = work->steps; s < work->steps + work->n_steps; s++)
        if (!s->job && hk_join_group(&s->group, member))
            return;
    work->steps[work->n_steps++] =
        (step){.group = {.path = work->path, .first = member, .last = member}};
}

static bool make_steps(hk_cpu_work *work, const hk_job *jobs, size_t n) {
    size_t n_members = 0;
    for (size_t i = 0; i < n; i++)
        n_members += needs_group(&jobs[i], work->path);
    work->members = n_members ? malloc(n_members * sizeof *work->members) : NULL;
    if (n_members && !work->members)
        return false;
    hk_group_member *member = work->members;
    for (const hk_job *job = jobs; job < jobs + n; job++) {
        if (needs_group(job, work->path)) {
            hk_start_member(member, job);
            join_group(work, member++);
        } else if (job->first < job->stop) {
            work->steps[work->n_steps++].job = job;
        }
    }
    return true;
}

static bool plan_steps(hk_cpu_work *work, size_t threads) {
    size_t most = 0;
    for (step *s = work->steps; work->path != &HK_REFERENCE && s < work->steps + work->n_steps;
         s++) {
        if (s->job)
            s->plan = hk_plan_plain(s->job, work->path, threads);
        else
            hk_plan_group(&s->group, threads);
        most = MAX(most, s->job ? s->plan.scratch_bytes : s->group.scratch_bytes);
    }
    /* Not calloc: each thread clears its own part, which puts those pages on its NUMA node. */
    return !most || (work->scratch = malloc(most));
}

hk_cpu_work *hk_cpu_prepare(const hk_job *jobs, size_t n, const hk_path *path, size_t threads) {
    hk_cpu_work *work = malloc(sizeof *work + n * sizeof *work->steps);
    if (!work)
        return NULL;
    *work = (hk_cpu_work){.path = path};
    if (make_steps(work, jobs, n) && plan_steps(work, threads))
        return work;
    hk_cpu_free(work);
    return NULL;
}

void hk_cpu_run(const hk_cpu_work *work) {
    for (const step *s = work->steps; s < work->steps + work->n_steps; s++) {
        if (work->path == &HK_REFERENCE)
            hk_reference_fill(s->job);
        else if (s->job)
            hk_fill_plain(s->job, &s->plan, work->scratch);
        else
            hk_fill_group(&s->group, work->scratch);
    }
}
