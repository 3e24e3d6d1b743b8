/* The library's allocator, as the linker's --wrap hands it to test_allocation.c. */
#ifndef TESTS_FAILING_MALLOC_H
#define TESTS_FAILING_MALLOC_H

#include <stdbool.h>
#include <stddef.h>

/* Lets n allocations succeed, in this process and its children together, and fails the next. */
void fail_allocation(long n);
/* Ends that, and says whether one was failed. */
bool stop_failing(void);
/* The blocks that were allocated and not yet freed. */
size_t live_blocks(void);

#endif
