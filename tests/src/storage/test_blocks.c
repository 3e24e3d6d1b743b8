/* Blocks copied out and in, and histograms packed in pieces. */
#include "check.h"

/* Categories, two cells, categories. */
static hist_t *sparse(unsigned flags) {
    hist_axis_t *axes[] = {hist_axis_strings((const char *[]){"a", "b", "c"}, 3, 0),
                           hist_axis_regular(1, 0, 1), hist_axis_integers((int64_t[]){7, 8}, 2, 0)};
    assert_ok(hist_axis_set_flow(axes[1], false, true));
    hist_t *h = hist_new_nd(axes, LENGTH(axes), flags);
    for (size_t a = 0; a < LENGTH(axes); a++)
        hist_axis_free(axes[a]);
    return h;
}

static const size_t KEYS[] = {2, 1, 0, 1, 1, 0};
static const double NUMBERS[] = {1e100, 2, 3, 4, 5, 6, 7, 1e-100, 0, 0, 0, 0};

TEST(blocks_go_in_and_come_out) {
    for (unsigned flags = 0; flags <= HIST_EXACT; flags += HIST_EXACT) {
        hist_t *h = sparse(flags);
        assert_ok(hist_set_blocks(h, KEYS, 3, NUMBERS, 12));
        size_t keys[4] = {9}, n;
        assert_ok(hist_list_blocks(h, keys, 1, &n));
        assert_true(n == 2 && keys[0] == 9);
        assert_ok(hist_list_blocks(h, keys, 2, &n));
        assert_memory_equal(keys, ((size_t[]){0, 1, 2, 1}), sizeof keys);
        double numbers[12] = {[11] = 9}, count, sumw2;
        assert_ok(hist_get_blocks(h, KEYS, 3, numbers, 12));
        assert_memory_equal(numbers, NUMBERS, sizeof numbers);
        assert_ok(hist_get_bin(h, (ptrdiff_t[]){2, 1, 1}, &count, &sumw2));
        assert_true(count == 3 && sumw2 == 4);
        assert_ok(hist_set_blocks(h, KEYS, 1, NUMBERS + 8, 4));
        assert_ok(hist_list_blocks(h, NULL, 0, &n));
        assert_int_equal(n, 1);
        hist_free(h);
    }
}

TEST(a_profile_has_five_numbers) {
    hist_t *h = sparse(HIST_PROFILE);
    assert_ok(hist_set_blocks(h, KEYS, 1, (double[10]){2, 2, 10, 6, 20}, 10));
    double mean, squared_error;
    assert_ok(hist_get_bin(h, (ptrdiff_t[]){2, 0, 1}, &mean, &squared_error));
    assert_true(mean == 13 && squared_error == 0.5);
    hist_free(h);
}

TEST(bad_requests_change_nothing) {
    hist_t *h = sparse(0);
    size_t n;
    assert_fails(hist_set_blocks(h, KEYS, 3, NUMBERS, 11), HIST_ERROR_VALUE, "of 4 numbers each");
    assert_fails(hist_set_blocks(h, (size_t[]){0, 0, 0, 2}, 2, NUMBERS, 8), HIST_ERROR_VALUE,
                 "key 1 has bin 2, but axis 2 has 2");
    assert_fails(hist_set_blocks(h, NULL, 1, NUMBERS, 4), HIST_ERROR_VALUE, "NULL");
    assert_fails(hist_get_blocks(h, KEYS, 1, NULL, 4), HIST_ERROR_VALUE, "NULL");
    assert_fails(hist_list_blocks(NULL, NULL, 0, &n), HIST_ERROR_VALUE, "NULL");
    assert_fails(hist_pack_piece(h, 2, 2, NULL, 0, &n), HIST_ERROR_VALUE, "no piece 2 of 2");
    assert_ok(hist_list_blocks(h, NULL, 0, &n));
    assert_int_equal(n, 0);
    hist_free(h);
}

static void assert_same_bytes(const hist_t *a, const hist_t *b) {
    char ours[4096], theirs[4096];
    size_t n_ours, n_theirs;
    assert_ok(hist_pack(a, ours, sizeof ours, &n_ours));
    assert_ok(hist_pack(b, theirs, sizeof theirs, &n_theirs));
    assert_true(n_ours == n_theirs && n_ours <= sizeof ours);
    assert_memory_equal(ours, theirs, n_ours);
}

static void check_pieces(const hist_t *h, size_t n) {
    char bytes[4096];
    size_t size;
    assert_ok(hist_pack_piece(h, 0, n, bytes, sizeof bytes, &size));
    hist_t *copy = hist_unpack(bytes, size);
    for (size_t piece = n; --piece;) {
        assert_ok(hist_pack_piece(h, piece, n, bytes, sizeof bytes, &size));
        assert_fails(hist_unpack_piece(copy, bytes, size - 1), HIST_ERROR_FORMAT, "cut short");
        assert_ok(hist_unpack_piece(copy, bytes, size));
    }
    if (n > 1 && hist_ndim(h) > 1)
        assert_fails(hist_unpack_piece(copy, bytes, size), HIST_ERROR_FORMAT, "already has");
    assert_same_bytes(copy, h);
    hist_free(copy);
}

TEST(pieces_make_the_whole) {
    hist_t *hists[] = {sparse(0), sparse(HIST_EXACT), hist_new((double[]){0, 1}, 2)};
    assert_ok(hist_set_blocks(hists[0], KEYS, 3, NUMBERS, 12));
    assert_ok(hist_set_blocks(hists[1], KEYS, 3, NUMBERS, 12));
    assert_ok(hist_set_blocks(hists[2], NULL, 1, NUMBERS, 6));
    for (size_t i = 0; i < LENGTH(hists); i++) {
        for (size_t n = 1; n < 5; n++)
            check_pieces(hists[i], n);
        hist_free(hists[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_go_in_and_come_out), cmocka_unit_test(a_profile_has_five_numbers),
        cmocka_unit_test(bad_requests_change_nothing), cmocka_unit_test(pieces_make_the_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
