/* Fills, saves, loads and merges through the installed library. */
#include <stdio.h>

#include <histkit/hist.h>

int main(void) {
    const double edges[] = {0, 1, 2}, x[] = {0.5, 1, 1.5};
    double counts[2];
    hist_t *h = hist_new(edges, 3);
    bool failed = hist_fill(h, x, NULL, 3) || hist_save(h, "c.h5", "h");
    hist_t *loaded = failed ? NULL : hist_load("c.h5", "h");
    failed = !loaded || hist_merge(h, loaded) || hist_get_bins(h, counts, NULL, 2, 0);
    if (failed)
        fprintf(stderr, "%s\n", hist_last_error());
    else
        printf("histkit %s: %g %g\n", hist_version(), counts[0], counts[1]);
    hist_free(loaded);
    hist_free(h);
    return failed;
}
