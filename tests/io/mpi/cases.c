/* Runs reductions that succeed and ones that fail. For each, every rank saves its histogram in
 * RANK.h5 under the name of the case, with the status and the message as the title. */
#include <stdio.h>

#include "histkit/mpi.h"

static int rank;

/* The categories "all" and "rank N", whose cells hold 1, 2, 3... times rank + 1. */
static hist_t *part(double last_edge) {
    char own[32];
    snprintf(own, sizeof own, "rank %d", rank);
    hist_axis_t *axes[] = {hist_axis_strings((const char *[]){own, "all"}, 2, 0),
                           hist_axis_variable((double[]){0, last_edge}, 2)};
    hist_t *h = hist_new_nd(axes, 2, 0);
    hist_axis_free(axes[0]);
    hist_axis_free(axes[1]);
    hist_set_bins(h, (double[]){1, 2, 3, 4, 5, 6}, NULL, 6, HIST_FLOW);
    hist_scale(h, rank + 1);
    hist_set_entries(h, 7, 21);
    hist_set_attr(h, &(hist_attr){"era", HIST_STRING, .text = "B"});
    hist_set_attr(h, &(hist_attr){"sumw", HIST_F64, .real = rank == 4 ? 32 : 10});
    return h;
}

/* One weight for each rank, which only exact sums add up to 3; and a label for each among 2^29
 * bins. */
static hist_t *part_of_kind(unsigned flags) {
    int64_t labels[1 << 15];
    for (size_t i = 0; i < sizeof labels / sizeof *labels; i++)
        labels[i] = (int64_t)i;
    hist_axis_t *axes[] = {hist_axis_integers(labels, 1 << 15, 0),
                           hist_axis_integers(labels, 1 << 14, 0), hist_axis_integer_range(0, 1)};
    hist_axis_set_flow(axes[2], false, false);
    hist_t *h = hist_new_nd(axes, 3, flags);
    for (size_t a = 0; a < 3; a++)
        hist_axis_free(axes[a]);
    const double weights[] = {1e30, 1, -1e30, 1, 1};
    hist_push(h, (double[]){0, 0, 0, rank}, flags == HIST_EXACT ? weights[rank % 5] : 1);
    hist_push(h, (double[]){rank + 1, 7, 0, rank}, 2);
    return h;
}

static void run(const char *name, hist_t *h, bool give_null, int root) {
    char title[1100], path[32];
    hist_status status = hist_mpi_reduce(give_null ? NULL : h, root, MPI_COMM_WORLD);
    snprintf(title, sizeof title, "%d %s", status, status ? hist_last_error() : "");
    snprintf(path, sizeof path, "%d.h5", rank);
    if (hist_set_title(h, title) || hist_save(h, path, name))
        MPI_Abort(MPI_COMM_WORLD, 1);
    hist_free(h);
}

int main(int argc, char **argv) {
    if (hist_mpi_reduce(NULL, 0, MPI_COMM_WORLD) != HIST_ERROR_VALUE)
        return 1;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    run("other_edges", part(rank == 3 ? 1.5 : 1), false, 0);
    run("other_edges_at_root", part(rank == 0 ? 1.5 : 1), false, 0);
    run("null", part(1), rank == 2, 0);
    run("two_roots", part(1), false, rank % 2);
    run("no_such_root", part(1), false, 99);
    run("root_0", part(1), false, 0);
    run("root_3", part(1), false, 3);
    run("plain", part_of_kind(0), false, 0);
    run("exact", part_of_kind(HIST_EXACT), false, 0);
    run("profile", part_of_kind(HIST_PROFILE), false, 0);
    run("mixed", part_of_kind(rank == 1 ? HIST_EXACT : 0), false, 0);
    MPI_Finalize();
    return 0;
}
