/* The part of lookup.h that is compiled once for each precision. */

typedef struct HK_TYPED(hk_lookup) {
    hk_slots slots;
    const HK_REAL *edges;
    HK_REAL bottom, top; /* x is held between these; in clamp mode they lie in the outer bins */
    HK_REAL beyond;      /* what NaN is taken for: past the last edge, in clamp mode too */
    HK_REAL origin, scale;
} HK_TYPED(hk_lookup);

HK_SHARED HK_REAL HK_TYPED(hk_confine)(const HK_TYPED(hk_lookup) * lookup, HK_REAL x) {
    return isnan(x) ? lookup->beyond : HK_TYPED(hk_limit)(x, lookup->bottom, lookup->top);
}

/* These three take an x that hk_confine has limited. */
HK_SHARED uint32_t HK_TYPED(hk_linear_key)(const HK_TYPED(hk_lookup) * lookup, HK_REAL x) {
    return (uint32_t)(int32_t)((x - lookup->origin) * lookup->scale);
}

HK_SHARED uint32_t HK_TYPED(hk_log_key)(const HK_TYPED(hk_lookup) * lookup, HK_REAL x) {
    int32_t words[sizeof x / sizeof(int32_t)], base = lookup->slots.log_base;
    memcpy(words, &x, sizeof x);
    int32_t high = words[sizeof words / sizeof *words - 1];
    return (uint32_t)((high > base ? high : base) - base);
}

HK_SHARED uint32_t HK_TYPED(hk_key)(const HK_TYPED(hk_lookup) * lookup, HK_REAL x) {
    return lookup->slots.log_base < 0 ? HK_TYPED(hk_linear_key)(lookup, x)
                                      : HK_TYPED(hk_log_key)(lookup, x);
}

/* One round of the search inside a slot. */
HK_SHARED uint32_t HK_TYPED(hk_advance)(const HK_REAL *edges, uint32_t index, uint32_t step,
                                        HK_REAL x) {
    return index + (x >= edges[index + step - 1] ? step : 0);
}

/* The index, from the key that x has or would have on a regular axis. */
HK_SHARED uint32_t HK_TYPED(hk_settle)(const HK_TYPED(hk_lookup) * lookup, uint32_t key,
                                       HK_REAL x) {
    uint32_t index = key >> lookup->slots.shift;
    return hk_is_doubtful(&lookup->slots, key) ? HK_TYPED(hk_advance)(lookup->edges, index, 1, x)
                                               : index;
}

HK_SHARED uint32_t HK_TYPED(hk_regular_index)(const HK_TYPED(hk_lookup) * lookup, HK_REAL x) {
    x = HK_TYPED(hk_confine)(lookup, x);
    return HK_TYPED(hk_settle)(lookup, HK_TYPED(hk_linear_key)(lookup, x), x);
}

/* The whole lookup. The vector kernels run the same stages on many values at a time. */
HK_SHARED uint32_t HK_TYPED(hk_index)(const HK_TYPED(hk_lookup) * lookup, HK_REAL x) {
    const hk_slots *slots = &lookup->slots;
    if (!slots->table)
        return HK_TYPED(hk_regular_index)(lookup, x);
    x = HK_TYPED(hk_confine)(lookup, x);
    uint32_t key = HK_TYPED(hk_key)(lookup, x), entry = slots->table[key >> slots->shift];
    if (!hk_is_crowded(slots))
        return HK_TYPED(hk_settle)(lookup, key + entry, x);
    for (uint32_t step = slots->step; step; step /= 2)
        entry = HK_TYPED(hk_advance)(lookup->edges, entry, step, x);
    return entry;
}

#undef HK_REAL
#undef HK_TYPED
