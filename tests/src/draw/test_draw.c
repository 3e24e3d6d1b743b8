/* Drawing into the caller's buffer. */
#include "examples.h"

TEST(drawing_stays_inside_the_buffer) {
    hist_t *h = twelve_bins();
    static char text[HIST_DRAW_SIZE];
    assert_ok(hist_set_title(h, "a\033[2J\xc2\x9b\xff\xe2\x96"));
    assert_ok(hist_draw(h, 0, text, sizeof text));
    assert_memory_equal(text, "a?[2J?????\n", 11);
    size_t length = strlen(text);
    assert_ok(hist_draw(h, 0, text, length + 1));
    text[length] = '#';
    assert_fails(hist_draw(h, 0, text, length), HIST_ERROR_VALUE, "needs");
    assert_int_equal(text[length], '#');
    assert_fails(hist_draw(h, 10, text, sizeof text), HIST_ERROR_VALUE, "at least 48");
    assert_ok(hist_plain_text("p_{T}(#mu)", text, 8));
    assert_string_equal(text, "p_T(μ)");
    assert_fails(hist_plain_text("p_{T}(#mu)", text, 7), HIST_ERROR_VALUE, "needs 8 bytes");
    hist_free(h);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drawing_stays_inside_the_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
