/* A thread's private bins for exact sums: the slots of slot.h, class after class. */
#ifndef HK_EXACT_SLOTS_H
#define HK_EXACT_SLOTS_H

#include "kernels/cpu/share.h"

/* Slots that are less than half full have room for so many more entries. */
enum { HK_SLOT_ADDS = 1 << 19 };

/* Those that the job's weights can be in, but for the extremes of the range of doubles. */
hk_classes hk_classes_of(const hk_job *job);
/* The slots, places, weights and streams are given. Weights in no class go to the job's cells. */
void hk_add_to_slots(const hk_job *job, const hk_share *share, hk_slot_adds adds);
/* Moves their sums to the job's cells: of all the slots, or of those that are half full. */
void hk_empty_slots(const hk_job *job, const hk_share *share, bool all);

#endif
