#include "src/error.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MESSAGE_SIZE = 2048,
    LARGEST_CACHED = 1024, /* bytes, of the blocks that malloc caches */
    LARGEST_STRUCT = 1024  /* a `size` beyond this was never set */
};

static _Thread_local char last_message[MESSAGE_SIZE];
static _Thread_local hist_status last_status;

const char *hist_last_error(void) {
    return last_message;
}

hist_status hist_last_status(void) {
    return last_status;
}

const char *hist_version(void) {
    return HIST_VERSION;
}

void hk_record(hist_status status, const char *format, ...) {
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_message, message, strlen(message) + 1);
    last_status = status;
}

hist_status hk_check_flags(unsigned flags, unsigned allowed) {
    if (flags & ~allowed)
        return hk_fail(HIST_ERROR_VALUE, "this call does not take the flags 0x%x",
                       flags & ~allowed);
    return HIST_OK;
}

hist_status hk_copy_sized(void *ours, size_t size, const void *theirs, const char *what) {
    memset(ours, 0, size);
    if (!theirs)
        return HIST_OK;
    size_t their_size = *(const size_t *)theirs;
    if (their_size < size || their_size > LARGEST_STRUCT || their_size % sizeof(size_t))
        return hk_fail(HIST_ERROR_VALUE, "%s.size is %zu: set it to sizeof(%s)", what, their_size,
                       what);
    for (size_t i = size; i < their_size; i++)
        if (((const char *)theirs)[i])
            return hk_fail(HIST_ERROR_VALUE, "%s sets a member that histkit %s does not know", what,
                           HIST_VERSION);
    memcpy(ours, theirs, size);
    return HIST_OK;
}

/* glibc's malloc keeps small blocks in a cache for each thread, which calloc does not use.
 * Compilers would turn malloc and memset back into calloc, hence explicit_bzero. */
static void *alloc_small(size_t bytes) {
    void *memory = malloc(bytes);
    if (memory)
        explicit_bzero(memory, bytes);
    return memory;
}

void *hk_alloc(size_t n, size_t size) {
    size_t bytes;
    bool small = !__builtin_mul_overflow(n ? n : 1, size, &bytes) && bytes <= LARGEST_CACHED;
    void *memory = small ? alloc_small(bytes) : calloc(n ? n : 1, size);
    if (!memory)
        hk_record(HIST_ERROR_MEMORY, "out of memory for %zu items of %zu bytes", n, size);
    return memory;
}

hist_status hk_resize(void *pointer, size_t n, size_t size) {
    void *array;
    memcpy(&array, pointer, sizeof array);
    size_t bytes;
    array = __builtin_mul_overflow(n, size, &bytes) ? NULL : realloc(array, bytes ? bytes : 1);
    if (!array)
        return hk_fail(HIST_ERROR_MEMORY, "out of memory for %zu items of %zu bytes", n, size);
    memcpy(pointer, &array, sizeof array);
    return HIST_OK;
}

char *hk_strdup(const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = hk_alloc(size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

hk_number hk_digits(double x) {
    hk_number number = {"nan"}; /* whatever its sign */
    for (int digits = 15; !isnan(x) && digits <= 17; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, x);
        if (strtod(number.text, NULL) == x)
            break;
    }
    return number;
}
