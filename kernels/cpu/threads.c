#include "kernels/cpu/threads.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* The nth number in a one-line file, or 0. */
static double number_in(const char *folder, const char *name, int nth) {
    char path[2 * PATH_MAX], line[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *at = fgets(line, sizeof line, file);
    fclose(file);
    double number = 0;
    for (int i = 0; at && i <= nth; i++)
        number = (double)strtoll(at, &at, 10);
    return number;
}

/* A batch system may set the quota on any ancestor of the job's group. */
static size_t quota_along(char *folder, size_t root_length, bool version_2) {
    size_t cpus = SIZE_MAX;
    for (;;) {
        double quota = number_in(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
        double period = number_in(folder, version_2 ? "cpu.max" : "cpu.cfs_period_us", version_2);
        if (quota > 0 && period > 0)
            cpus = least(cpus, (size_t)ceil(quota / period));
        char *slash = strrchr(folder + root_length, '/');
        if (!slash)
            return cpus;
        *slash = '\0';
    }
}

size_t hk_cgroup_quota(const char *membership, const char *mount) {
    size_t cpus = SIZE_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return cpus;
    /* Lines read "number:controllers:path", with no controllers in version 2. */
    for (char line[PATH_MAX], folder[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *path = line;
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (!path || (*controllers && !strstr(controllers, "cpu")))
            continue;
        int length = snprintf(folder, sizeof folder, "%s/%s", mount, controllers);
        strncat(folder, strsep(&path, "\n"), sizeof folder - strlen(folder) - 1);
        cpus = least(cpus, quota_along(folder, least(length, strlen(folder)), !*controllers));
    }
    fclose(file);
    return cpus;
}

size_t hk_allowed_threads(void) {
    cpu_set_t set;
    size_t cpus = sched_getaffinity(0, sizeof set, &set) ? HK_MAX_THREADS : CPU_COUNT(&set);
    const char *text = getenv("OMP_NUM_THREADS");
    long asked = text ? strtol(text, NULL, 10) : 0;
    if (asked > 0)
        cpus = least(cpus, (size_t)asked);
    return least(cpus, hk_cgroup_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
}

size_t hk_useful_threads(size_t adds, size_t asked) {
    size_t most = least(adds / HK_ADDS_PER_THREAD, HK_MAX_THREADS);
    return most < 2 ? 1 : least(asked ? asked : hk_allowed_threads(), most);
}

typedef struct worker {
    void (*work)(void *context, size_t i);
    void *context;
    size_t i;
    pthread_t thread;
    bool started;
} worker;

static void *run(void *argument) {
    worker *self = argument;
    self->work(self->context, self->i);
    return NULL;
}

void hk_in_parallel(size_t n, void (*work)(void *context, size_t i), void *context) {
    worker workers[HK_MAX_THREADS];
    for (size_t i = 1; i < n; i++) {
        workers[i] = (worker){.work = work, .context = context, .i = i};
        workers[i].started = pthread_create(&workers[i].thread, NULL, run, &workers[i]) == 0;
    }
    work(context, 0);
    /* A part whose thread was refused is done here, to the same result. */
    for (size_t i = 1; i < n; i++)
        if (workers[i].started)
            pthread_join(workers[i].thread, NULL);
        else
            work(context, i);
}
