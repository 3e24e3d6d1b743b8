/* histkit: histograms with exact binning, filled on the CPU or a CUDA GPU. BSD-3-Clause.
 *
 * Include this header. Those that it includes are the reference.
 *
 * Rules for every function:
 * - One that returns hist_status gives HIST_OK or the kind of error. One that returns a new object
 *   gives NULL on error, and the caller frees the object. Either way hist_last_error() then says
 *   what was wrong, and histograms and files are as they were.
 * - Nothing keeps a pointer to the caller's memory, unless it says so. Text is UTF-8.
 * - Several threads may use one histogram at once, except through hist_push and hist_free.
 * - The floating-point rounding mode must be the default one.
 * - Axes and bins count from 0. Underflow is bin -1, and overflow is bin `nbins`, if they exist.
 * - A struct that starts with `size` must have it set to the struct's sizeof. Zero in any other
 *   member means the default, and so does NULL for a whole options struct. */
#ifndef HISTKIT_HIST_H
#define HISTKIT_HIST_H

#include "histkit/axis.h"
#include "histkit/base.h"
#include "histkit/binned.h"
#include "histkit/column.h"
#include "histkit/draw.h"
#include "histkit/file.h"
#include "histkit/fill.h"
#include "histkit/gpu.h"
#include "histkit/histogram.h"
#include "histkit/operations.h"
#include "histkit/push.h"
#include "histkit/root.h"
#include "histkit/statistics.h"
#include "histkit/uhi.h"

#endif
