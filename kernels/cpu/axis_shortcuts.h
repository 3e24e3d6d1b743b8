/* Shortcuts for the lookup on some axes, which a long fill has time to look for. They never change
 * an index. */
#ifndef HK_AXIS_SHORTCUTS_H
#define HK_AXIS_SHORTCUTS_H

#include "kernels/job.h"

typedef struct hk_cpu_axis {
    /* The edges are whole numbers. Integer input lies right on such edges, where the lookup is
     * slow, so x is replaced by floor(x) + 0.5. That is 1.6 times as fast for an Integer axis. */
    bool whole;
    /* Infinite edges stretch an axis's slots over all doubles. If there are some, this is the
     * lookup among the finite edges alone, which are often regular: 6 times as fast. */
    hk_tables *finite;
    bool open_below, open_above;
} hk_cpu_axis;

/* `axes` has an element for each of the job's axes. */
void hk_find_shortcuts(hk_cpu_axis *axes, const hk_job *job);
void hk_free_shortcuts(const hk_cpu_axis *axes, const hk_job *job);

#endif
