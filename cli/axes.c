/* Copying out what an axis holds. */
#include "cli/cli.h"

double *edges_of(const hist_axis_t *axis) {
    size_t n = hist_axis_nbins(axis) + 1;
    double *edges = needed(calloc(n, sizeof *edges));
    hist_axis_get_edges(axis, edges, n);
    return edges;
}

categories categories_of(const hist_axis_t *axis) {
    hist_axis_kind kind = hist_axis_kind_of(axis);
    categories list = {.n = kind == HIST_AXIS_EDGES ? 0 : hist_axis_nbins(axis)};
    if (kind == HIST_AXIS_STRINGS) {
        list.strings = needed(calloc(list.n + 1, sizeof *list.strings));
        hist_axis_get_strings(axis, list.strings, list.n);
    } else if (kind == HIST_AXIS_INTEGERS) {
        list.integers = needed(calloc(list.n + 1, sizeof *list.integers));
        hist_axis_get_integers(axis, list.integers, list.n);
    }
    return list;
}

void free_categories(categories list) {
    free(list.strings);
    free(list.integers);
}
