/* Each MPI rank fills its part of an event file's column, and rank 0 saves the sum.
 *
 *     mpicc reduce.c -lhistkit_mpi -lhistkit -o reduce
 *     mpirun -n 4 ./reduce events.h5 events/M mass.h5 */
#include <stdio.h>

#include <histkit/mpi.h>

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: %s EVENTS COLUMN OUT\n", argv[0]);
        return 2;
    }
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    hist_axis_t *axis = hist_axis_regular(60, 60, 120);
    hist_t *h = hist_new_nd(&axis, 1, 0);
    const char *column = argv[2];
    hist_events events = {.size = sizeof events,
                          .coords = &column,
                          .n_coords = 1,
                          .part = (size_t)rank,
                          .n_parts = (size_t)ranks};
    if (hist_fill_file(h, argv[1], &events, NULL) || hist_mpi_reduce(h, 0, MPI_COMM_WORLD) ||
        (rank == 0 && hist_save(h, argv[3], "mass"))) {
        fprintf(stderr, "%s\n", hist_last_error());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    hist_free(h);
    hist_axis_free(axis);
    MPI_Finalize();
    return 0;
}
