/* A small batch analysis. Each job fills its share of the events and saves a partial file; then
 * the files are merged, and the sum is loaded and drawn.
 *
 *     demo                toy muon pairs
 *     demo FILE COLUMN    masses in GeV from an HDF5 file
 */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <histkit/hist.h>

enum { JOBS = 4, TOYS_PER_JOB = 250000 };

static char folder[] = "/tmp/histkit-demo-XXXXXX";
static char paths[JOBS + 1][sizeof folder + 16]; /* the parts, then their sum */

static void check(bool failed) {
    if (failed) {
        fprintf(stderr, "demo: %s\n", hist_last_error());
        exit(EXIT_FAILURE);
    }
}

/* The Z boson's Breit-Wigner peak, blurred by a detector, over a falling background. */
static double toy_mass(void) {
    if (drand48() < 0.2)
        return 50 - 25 * log(1 - drand48());
    double blur = 1.5 * sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
    return 91.19 + 2.5 / 2 * tan(M_PI * (drand48() - 0.5)) + blur;
}

static hist_status fill_toys(hist_t *h, size_t job, bool gpu) {
    static double masses[TOYS_PER_JOB];
    srand48((long)job);
    for (size_t i = 0; i < TOYS_PER_JOB; i++)
        masses[i] = toy_mass();
    return gpu ? hist_fill_gpu(h, masses, NULL, TOYS_PER_JOB)
               : hist_fill(h, masses, NULL, TOYS_PER_JOB);
}

static hist_status fill_file(hist_t *h, size_t job, bool gpu, const char *file,
                             const char *column) {
    hist_events events = {
        .size = sizeof events, .coords = &column, .n_coords = 1, .part = job, .n_parts = JOBS};
    hist_fill_options options = {.size = sizeof options, .device = gpu ? HIST_GPU : HIST_CPU};
    return hist_fill_file(h, file, &events, &options);
}

static void run_job(size_t job, bool gpu, const char *file, const char *column) {
    hist_axis_t *mass = hist_axis_regular(30, 60, 120);
    check(!mass || hist_axis_set_label(mass, "Dimuon mass [GeV]"));
    hist_t *h = hist_new_nd(&mass, 1, 0);
    hist_axis_free(mass);
    check(!h || (file ? fill_file(h, job, gpu, file, column) : fill_toys(h, job, gpu)));
    uint64_t events = 0;
    check(hist_save(h, paths[job], "mass") || hist_get_entries(h, NULL, &events));
    printf("Job %zu: %" PRIu64 " events, saved in %s\n", job, events, paths[job]);
    hist_free(h);
}

static void merge_and_draw(void) {
    const char *parts[JOBS];
    for (size_t job = 0; job < JOBS; job++)
        parts[job] = paths[job];
    check(hist_merge_files(paths[JOBS], parts, JOBS, NULL));
    hist_t *sum = hist_load(paths[JOBS], "mass");
    static char picture[HIST_DRAW_SIZE];
    double median = 0;
    check(!sum || hist_draw(sum, 0, picture, sizeof picture));
    printf("Merged into %s, and loaded:\n\n%s\n", paths[JOBS], picture);
    if (hist_quantile(sum, 0, 0.5, &median) == HIST_OK)
        printf("The median is %.1f GeV. The Z boson's mass is 91.2 GeV.\n", median);
    hist_free(sum);
}

static void remove_files(void) {
    for (size_t i = 0; i <= JOBS; i++)
        unlink(paths[i]);
    rmdir(folder);
}

int main(int argc, char **argv) {
    if (argc != 1 && argc != 3) {
        fputs("usage: demo [FILE COLUMN]\n", stderr);
        return 2;
    }
    if (!mkdtemp(folder)) {
        perror(folder);
        return EXIT_FAILURE;
    }
    for (size_t job = 0; job < JOBS; job++)
        snprintf(paths[job], sizeof *paths, "%s/part%zu.h5", folder, job);
    snprintf(paths[JOBS], sizeof *paths, "%s/all.h5", folder);
    atexit(remove_files);

    char name[256];
    bool gpu = hist_gpu_name(HIST_GPU, name, sizeof name) == HIST_OK;
    printf("Filling on the %s (%s)\n", gpu ? "GPU" : "CPU", gpu ? name : hist_last_error());
    for (size_t job = 0; job < JOBS; job++)
        run_job(job, gpu, argc == 3 ? argv[1] : NULL, argc == 3 ? argv[2] : NULL);
    merge_and_draw();
    return EXIT_SUCCESS;
}
