/* cmocka, and the assertions that the C tests share. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "histkit/hist.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))
#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_ok(call)                                                                            \
    do {                                                                                           \
        if ((call) != HIST_OK)                                                                     \
            fail_msg("%s: %s", #call, hist_last_error());                                          \
    } while (0)

#define assert_message(kind, text)                                                                 \
    do {                                                                                           \
        assert_int_equal(hist_last_status(), kind);                                                \
        if (!strstr(hist_last_error(), text))                                                      \
            fail_msg("\"%s\" lacks \"%s\"", hist_last_error(), text);                              \
    } while (0)

/* For a call that returns a status, and one that returns an object. */
#define assert_fails(call, kind, text)                                                             \
    do {                                                                                           \
        assert_int_equal(call, kind);                                                              \
        assert_message(kind, text);                                                                \
    } while (0)
#define assert_not_made(call, kind, text)                                                          \
    do {                                                                                           \
        assert_null(call);                                                                         \
        assert_message(kind, text);                                                                \
    } while (0)

#endif
