/* Builds the tables behind lookup.h. */
#ifndef HK_TABLES_H
#define HK_TABLES_H

#include "kernels/lookup/lookup.h"

/* Everything that turns a coordinate into an index along one axis. */
typedef struct hk_tables {
    uint32_t nbins;
    bool clamp;
    /* The flow bins that the axis lacks. The lookup still gives 0 and nbins + 1, and such entries
     * are dropped. With no underflow bin, an index in storage is one less than the lookup's. In
     * clamp mode only NaN reaches the overflow, and is dropped too. */
    bool no_underflow, no_overflow;
    bool small_edges;  /* all finite edges are within 2^24 of 0; set by hk_build_f32 */
    hk_lookup_f64 f64; /* no edges on a category axis */
    hk_lookup_f32 f32; /* no edges until a GPU asks, or if floats cannot tell them apart */
} hk_tables;

static inline bool hk_is_dropped(const hk_tables *tables, size_t index) {
    return (index == 0 && tables->no_underflow) || (index > tables->nbins && tables->no_overflow);
}

/* These return false when out of memory. The float lookup is made from the double one. */
bool hk_build_f64(hk_tables *tables, const double *edges);
bool hk_build_f32(hk_tables *tables);
void hk_free_tables(hk_tables *tables);

#endif
