#include "io/layouts/remainders.h"

#include "kernels/profile.h"
#include "src/storage/exact.h"

static const char *const TABLES[] = {"weights_remainders", "sumw2_remainders"};
static const char *const FIRST_DIGITS[] = {"weights_first_digit", "sumw2_first_digit"};
enum { PIVOT_COLUMNS = 3 };

typedef struct table {
    hk_storage *s;
    uint32_t *blocks; /* whose cells are the rows */
    size_t rows;
    int sum;   /* 0 for the sum of w, 1 for that of w^2 */
    int first; /* the digit that column 0 holds */
} table;

static void free_table(table *t) {
    free(t->blocks);
}
#define TABLE(variable) __attribute__((cleanup(free_table))) table variable = {0}

static hist_status start_table(table *t, const hist_t *h) {
    t->s = (hk_storage *)h->storage;
    t->blocks = hk_list_filled_blocks(t->s, &t->rows);
    t->rows *= hk_cells_per_block(t->s);
    return t->blocks ? HIST_OK : HIST_ERROR_MEMORY;
}

static void *cell_of(const table *t, size_t row) {
    return hk_cell_after(t->s, hk_block_cells(t->s, t->blocks[row / hk_cells_per_block(t->s)]),
                         row % hk_cells_per_block(t->s));
}

/* ---- Exact sums ---- */

/* The sum less its rounded value. A sum too large for a double is all remainder. */
static void find_remainder(const table *t, size_t row, int64_t *digits) {
    hk_exact_layout layout = hk_kind_of(t->s)->layout;
    uint32_t cell[HK_LARGEST_CELL / sizeof(uint32_t)];
    memcpy(cell, cell_of(t, row), hk_kind_of(t->s)->bytes);
    double rounded = hk_round_exact(cell, layout, t->sum);
    if (isfinite(rounded))
        hk_add_term(cell, layout, t->sum, -rounded);
    hk_signed_digits(cell, layout, t->sum, digits);
}

/* Sets t->first to the lowest digit that any remainder has, and returns the number of columns. */
static size_t find_columns(table *t) {
    hk_exact_layout layout = hk_kind_of(t->s)->layout;
    int low = layout.n[t->sum], high = -1;
    for (size_t row = 0; row < t->rows; row++) {
        int64_t digits[HK_ALL_DIGITS];
        find_remainder(t, row, digits);
        for (int d = 0; d < layout.n[t->sum]; d++) {
            low = digits[d] && d < low ? d : low;
            high = digits[d] && d > high ? d : high;
        }
    }
    t->first = layout.first[t->sum] + low;
    return high < low ? 0 : (size_t)(high - low + 1);
}

static hist_status make_remainders(void *context, const hk_tile *tile) {
    const table *t = context;
    for (size_t i = 0; i < tile->count[0]; i++) {
        int64_t digits[HK_ALL_DIGITS];
        find_remainder(t, tile->start[0] + i, digits);
        memcpy((int64_t *)tile->numbers + i * tile->count[1],
               digits + t->first - hk_kind_of(t->s)->layout.first[t->sum],
               tile->count[1] * sizeof *digits);
    }
    return HIST_OK;
}

hist_status hk_write_remainders(hid_t group, const hist_t *h) {
    TABLE(t);
    HK_TRY(start_table(&t, h));
    for (t.sum = 0; t.sum < 2; t.sum++) {
        size_t columns = find_columns(&t);
        hk_tiling tiling = hk_row_tiling(2, (hsize_t[]){t.rows, columns});
        HK_TRY(hk_write_count(group, FIRST_DIGITS[t.sum], columns ? (uint64_t)t.first : 0));
        HK_TRY(
            hk_write_tiles(group, TABLES[t.sum], H5T_NATIVE_INT64, &tiling, make_remainders, &t));
    }
    return HIST_OK;
}

static hist_status take_remainders(void *context, const hk_tile *tile) {
    const table *t = context;
    const int64_t *digits = tile->numbers;
    for (size_t i = 0; i < tile->n; i++)
        if (digits[i] > UINT32_MAX || digits[i] < -(int64_t)UINT32_MAX)
            return hk_fail(HIST_ERROR_FORMAT, "%s has a digit of more than 32 bits",
                           TABLES[t->sum]);
    int first = t->first + (int)tile->start[1], n = (int)tile->count[1];
    hk_exact_range range = {0};
    for (size_t i = 0; i < tile->count[0]; i++)
        hk_cover_digits(&range, t->sum, first, digits + i * tile->count[1], n);
    HK_TRY(hk_widen(t->s, &range));
    for (size_t i = 0; i < tile->count[0]; i++, digits += n) {
        uint32_t *cell = cell_of(t, tile->start[0] + i);
        if (hk_is_zeros(digits, tile->count[1] * sizeof *digits))
            continue;
        /* An infinite value that has a remainder stands for a finite sum too large for a double. */
        *cell &= ~((uint32_t)(HK_PLUS_INFINITY | HK_MINUS_INFINITY) << 2 * t->sum);
        hk_add_digits(cell, hk_kind_of(t->s)->layout, t->sum, first, digits, n);
    }
    return HIST_OK;
}

static hist_status read_table(hk_object group, table *t) {
    uint64_t first = 0;
    HK_TRY(hk_read_count(group, FIRST_DIGITS[t->sum], &first));
    HK_ARRAY(array);
    HK_TRY(hk_open_dataset(group, TABLES[t->sum], &array));
    HK_TRY(hk_check_shape(&array, 2, (hsize_t[]){t->rows, array.shape[1]}));
    if (first > HK_ALL_DIGITS || array.shape[1] > HK_ALL_DIGITS - first)
        return hk_fail(HIST_ERROR_FORMAT, "%s reaches past digit %d", array.name,
                       HK_ALL_DIGITS - 1);
    t->first = (int)first;
    return hk_read_tiles(&array, H5T_NATIVE_INT64, take_remainders, t);
}

hist_status hk_read_remainders(hk_object group, hist_t *h) {
    HK_TRY(hk_convert(h, true));
    TABLE(t);
    HK_TRY(start_table(&t, h));
    for (t.sum = 0; t.sum < 2; t.sum++)
        HK_TRY(read_table(group, &t));
    return HIST_OK;
}

/* ---- Profiles ---- */

static bool has_weights(const hk_storage *s, size_t block) {
    const hk_profile_cell *cells = hk_block_cells(s, block);
    for (size_t i = 0; i < hk_cells_per_block(s); i++)
        if (!hk_is_zeros(&cells[i], offsetof(hk_profile_cell, pivot)))
            return true;
    return false;
}

/* Leaves out the blocks with no weights: reading the weights does not make those blocks, and their
 * pivots mean nothing. */
static hist_status start_pivots(table *t, const hist_t *h) {
    HK_TRY(start_table(t, h));
    size_t kept = 0;
    for (size_t i = 0; i < t->rows / hk_cells_per_block(t->s); i++)
        if (has_weights(t->s, t->blocks[i]))
            t->blocks[kept++] = t->blocks[i];
    t->rows = kept * hk_cells_per_block(t->s);
    return HIST_OK;
}

static double *pivot_member(const table *t, const hk_tile *tile, size_t i) {
    hk_profile_cell *cell = cell_of(t, tile->start[0] + i / tile->count[1]);
    double *members[PIVOT_COLUMNS] = {&cell->pivot, &cell->sumwd, &cell->sumwd2};
    return members[tile->start[1] + i % tile->count[1]];
}

static hist_status make_pivots(void *t, const hk_tile *tile) {
    for (size_t i = 0; i < tile->n; i++)
        ((double *)tile->numbers)[i] = *pivot_member(t, tile, i);
    return HIST_OK;
}

static hist_status take_pivots(void *t, const hk_tile *tile) {
    for (size_t i = 0; i < tile->n; i++)
        *pivot_member(t, tile, i) = ((const double *)tile->numbers)[i];
    return HIST_OK;
}

hist_status hk_write_pivots(hid_t group, const hist_t *h) {
    TABLE(t);
    HK_TRY(start_pivots(&t, h));
    hk_tiling tiling = hk_row_tiling(2, (hsize_t[]){t.rows, PIVOT_COLUMNS});
    return hk_write_tiles(group, "pivots", H5T_NATIVE_DOUBLE, &tiling, make_pivots, &t);
}

hist_status hk_read_pivots(hk_object group, hist_t *h) {
    TABLE(t);
    HK_TRY(start_pivots(&t, h));
    HK_ARRAY(array);
    HK_TRY(hk_open_dataset(group, "pivots", &array));
    HK_TRY(hk_check_shape(&array, 2, (hsize_t[]){t.rows, PIVOT_COLUMNS}));
    return hk_read_tiles(&array, H5T_NATIVE_DOUBLE, take_pivots, &t);
}
