/* Failures, and the argument checks that every entry point shares. */
#ifndef HK_ERROR_H
#define HK_ERROR_H

#include "histkit/base.h"
#include "histkit/file.h"

/* Records this thread's failure. The arguments may include hist_last_error(), to add context. */
void hk_record(hist_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A macro, so that compilers and analysers see which status comes back. */
#define hk_fail(status, ...) (hk_record((status), __VA_ARGS__), (status))

#define HK_TRY(call)                                                                               \
    do {                                                                                           \
        hist_status hk_status = (call);                                                            \
        if (hk_status != HIST_OK)                                                                  \
            return hk_status;                                                                      \
    } while (0)

/* HIST_OK, or an error that names the NULL argument. */
#define hk_given(pointer)                                                                          \
    ((pointer) ? HIST_OK : hk_fail(HIST_ERROR_VALUE, "%s: %s is NULL", __func__, #pointer))

hist_status hk_check_flags(unsigned flags, unsigned allowed);

/* Copies a caller's sized struct into ours, or clears ours for NULL. A smaller size is a mistake,
 * such as the size of a pointer. A later release's is accepted if its new members are zero. */
#define hk_read_sized(type, ours, theirs) hk_copy_sized((ours), sizeof(type), (theirs), #type)
hist_status hk_copy_sized(void *ours, size_t size, const void *theirs, const char *what);

/* Zeroed memory and a copy of a string; on NULL the failure is already recorded. */
void *hk_alloc(size_t n, size_t size);
char *hk_strdup(const char *text);
/* realloc that records a failure. `pointer` is the address of the array's pointer, which stays
 * valid on failure. New items are not cleared. */
hist_status hk_resize(void *pointer, size_t n, size_t size);

/* The shortest text that reads back as x. Use it in place: hk_digits(x).text. */
typedef struct hk_number {
    char text[32];
} hk_number;
hk_number hk_digits(double x);

#endif
