/* Copying storage into another kind of cell. */
#include "src/storage/exact.h"
#include "src/storage/fields.h"

enum { AT_ONCE = 256 };

void hk_cover_numbers(hk_exact_range *range, int sum, const double *numbers, size_t n,
                      size_t stride) {
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < n; i++) {
        double size = fabs(numbers[i * stride]);
        if (size > 0 && size < INFINITY) {
            least = size < least ? size : least;
            most = size > most ? size : most;
        }
    }
    hk_cover_terms(range, sum, least, most, n);
}

hk_storage *hk_convert_storage(const hk_storage *from, bool exact) {
    size_t n = hk_count_stored(from);
    hk_cell_kind kind = HK_SUMS;
    if (exact) {
        hk_exact_range range = {0};
        for (int sum = 0; n && sum < 2; sum++)
            hk_cover_numbers(&range, sum, (const double *)from->cells + sum, n, 2);
        if (hk_exact_kind(&range, &kind))
            return NULL;
    }
    hk_storage *s = hk_copy_blocks(from, &kind);
    hk_member first = from->kind.methods == HK_PROFILE.methods ? HK_WEIGHTS : HK_COUNTS;
    for (size_t done = 0; s && done < n; done += AT_ONCE) {
        size_t count = n - done < AT_ONCE ? n - done : AT_ONCE;
        memset(s->cells + done * kind.bytes, 0, count * kind.bytes);
        for (int sum = 0; sum < 2; sum++) {
            double numbers[AT_ONCE];
            hk_read_cells(from, from->cells + done * from->kind.bytes, count, first + sum, numbers,
                          1);
            hk_write_cells(s, s->cells + done * kind.bytes, count, (hk_member)sum, numbers, 1);
        }
    }
    return s;
}
