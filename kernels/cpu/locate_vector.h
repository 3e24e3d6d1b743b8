/* The first half of a fill: the stages of lookup.h on a vector of values, written once for every
 * vector width. The indices are exact, for the reason that lookup.h gives.
 *
 * The including file defines LANES (the entries in a vector), `ints` (a vector of them), `reals`
 * (half as many doubles), `lane_bits` and the primitives used below. Integer arithmetic uses the
 * compiler's vector extension. */

typedef unsigned words __attribute__((vector_size(sizeof(ints))));
typedef int64_t real_bits __attribute__((vector_size(sizeof(reals))));
typedef enum spacing { REGULAR, LINEAR_TABLE, LOG_TABLE } spacing;
/* A usual axis has both flow bins and no shortcut. A regular axis that is only whole or only
 * clamped has loops of its own. They are up to 1.3 times as fast as the loops for ANY_TRAITS, which
 * test the traits as they go. */
typedef enum traits { USUAL, WHOLE, CLAMPED, ANY_TRAITS } traits;
/* A vector of coordinates in memory. Reading them again is cheaper than holding them. */
typedef struct coordinates {
    const char *at;
    bool single, whole;
    bool clamped; /* NaN must then not go where large numbers go */
} coordinates;

HK_INLINE reals all(double value) {
    return value - (reals){0};
}

HK_INLINE reals half_of(coordinates x, size_t half) {
    size_t size = x.single ? sizeof(float) : sizeof(double);
    reals values = loaded(x.at + half * LANES / 2 * size, x.single);
    if (x.whole)
        values = rounded_down(values) + 0.5;
    return values;
}

HK_INLINE reals limited_half(const hk_lookup_f64 *lookup, coordinates x, size_t half) {
    reals values = half_of(x, half);
    if (x.clamped) /* NaN survives both limits, and then becomes `beyond` */
        return lesser(greater(all(lookup->bottom), lesser(all(lookup->top), values)),
                      all(lookup->beyond));
    return greater(lesser(values, all(lookup->top)), all(lookup->bottom));
}

HK_INLINE ints keys(const hk_lookup_f64 *lookup, spacing kind, coordinates x) {
    reals low = limited_half(lookup, x, 0), high = limited_half(lookup, x, 1);
    if (kind != LOG_TABLE)
        return truncated((low - lookup->origin) * lookup->scale,
                         (high - lookup->origin) * lookup->scale);
    ints bits = high_words(low, high);
    return (ints)((words)bits - (unsigned)lookup->slots.log_base) & (bits > lookup->slots.log_base);
}

HK_INLINE ints slot_of(const hk_slots *slots, ints key) {
    return (ints)((words)key >> ((words){0} + slots->shift));
}

HK_INLINE ints stepped(const hk_lookup_f64 *lookup, ints index, int step, coordinates x) {
    return advanced(lookup->edges, index, step, limited_half(lookup, x, 0),
                    limited_half(lookup, x, 1));
}

HK_INLINE ints indices(const hk_lookup_f64 *lookup, spacing kind, ints key, coordinates x) {
    const hk_slots *slots = &lookup->slots;
    if (kind != REGULAR && hk_is_crowded(slots)) {
        ints index = looked_up(slots->table, slot_of(slots, key));
        for (int step = (int)slots->step; step; step /= 2)
            index = stepped(lookup, index, step, x);
        return index;
    }
    if (kind != REGULAR)
        key = (ints)((words)key + (words)looked_up(slots->table, slot_of(slots, key)));
    ints fraction = key & (int)((1U << slots->shift) - 1), index = slot_of(slots, key);
    if (__builtin_expect(!above(fraction, (int)slots->sure - 1), 1))
        return index;
    if (kind != REGULAR)
        return stepped(lookup, index, 1, x);
    /* Lanes that are sure read edge 0 instead of their own, which on a long axis would miss the
     * cache. With ten million bins, a fill is 1.3 times as fast. */
    ints doubtful = fraction >= (int)slots->sure, asked = index & doubtful;
    return index + ((stepped(lookup, asked, 1, x) - asked) & doubtful);
}

HK_INLINE ints chosen(ints which, ints yes, ints no) {
    return (yes & which) | (no & ~which);
}

/* From the index among the finite edges to that among all. */
HK_INLINE ints with_infinities(ints index, const hk_cpu_axis *axis, coordinates x) {
    if (axis->open_above)
        index +=
            1 + high_words((reals)(half_of(x, 0) < INFINITY), (reals)(half_of(x, 1) < INFINITY));
    return index + (int)axis->open_below;
}

HK_INLINE ints cells_or_dropped(const hk_tables *tables, const hk_pass *p, size_t i, ints index) {
    ints before, spare;
    memcpy(&before, p->before + i, sizeof before);
    memcpy(&spare, p->dropped + i % HK_LANES, sizeof spare);
    words stored = (words)index - (unsigned)tables->no_underflow;
    ints dropped = stored >= tables->nbins + 2 - tables->no_underflow - tables->no_overflow;
    return chosen(dropped | (before == spare), spare, (ints)((words)before + stored * p->stride));
}

HK_INLINE const hk_lookup_f64 *lookup_of(const hk_tables *tables, const hk_pass *pass) {
    return &(pass->axis.finite ? pass->axis.finite : tables)->f64;
}

HK_INLINE void locate_as(const hk_tables *given, const hk_pass *pass, traits has, spacing kind,
                         bool single, hk_pass_adds to) {
    /* Copies, because the stores below could otherwise alias them. */
    const hk_tables copy = *given, *tables = &copy;
    const hk_lookup_f64 lookup = *lookup_of(given, pass);
    const hk_pass p = *pass;
    const bool drops = has == ANY_TRAITS && p.dropped;
    const size_t size = single ? sizeof(float) : sizeof(double);
    /* Shifted so that one signed comparison finds both flow bins. */
    const int last_visible = INT32_MIN + (int)tables->nbins - 1;
    lane_bits *outside = (lane_bits *)p.outside;
    coordinates x = {p.x, single, has == ANY_TRAITS ? p.axis.whole : has == WHOLE,
                     has == ANY_TRAITS ? tables->clamp : has == CLAMPED};
    ints key = keys(&lookup, kind, x);
    for (size_t i = 0; i < p.n; i += LANES) {
        /* A pass that only locates fetches its next chunk, so that memory is never idle. */
        for (size_t line = 0; !to && line < LANES * size; line += HK_LINE)
            __builtin_prefetch(x.at + HK_CHUNK * size + line);
        ints index = indices(&lookup, kind, key, x);
        if (has == ANY_TRAITS && p.axis.finite)
            index = with_infinities(index, &p.axis, x);
        x.at += LANES * size;
        /* The next keys are computed a round early, since their chain of instructions is longer
         * than the processor can look ahead. That is about 1.1 times as fast. */
        if (i + LANES < p.n)
            key = keys(&lookup, kind, x);
        words cells;
        memcpy(&cells, p.before + i, sizeof cells);
        ints shifted = (ints)((words)index + INT32_MAX);
        /* Only entries that are outside can be dropped, and with clamping those are rare. */
        if (drops || (has == CLAMPED &&
                      __builtin_expect(outside[i / LANES] | above(shifted, last_visible), 0)))
            cells = (words)cells_or_dropped(tables, &p, i, index);
        else
            cells += (words)index * p.stride;
        memcpy(p.cells + i, &cells, sizeof cells);
        outside[i / LANES] |= (lane_bits)above(shifted, last_visible);
        if (p.ahead)
            hk_prefetch_streams(p.ahead, i);
        if (to && i >= HK_LAG) {
            hk_add_in_pass(&p, i - HK_LAG, single, to);
            if (LANES > HK_ROUND)
                hk_add_in_pass(&p, i - HK_LAG + HK_ROUND, single, to);
        }
    }
    for (size_t i = p.n < HK_LAG ? 0 : p.n - HK_LAG; to && i < p.n; i += HK_ROUND)
        hk_add_in_pass(&p, i, single, to);
}

/* Each choice is made here, once, so that every loop is compiled with constants. */
HK_INLINE void choose_adds(const hk_tables *tables, const hk_pass *pass, traits has, spacing kind,
                           bool single) {
    hk_pass_adds adds = hk_adds_of(pass);
    if (adds == HK_NO_ADDS)
        locate_as(tables, pass, has, kind, single, HK_NO_ADDS);
    else if (adds == HK_ONES)
        locate_as(tables, pass, has, kind, single, HK_ONES);
    else if (adds == HK_DOUBLE_WEIGHTS)
        locate_as(tables, pass, has, kind, single, HK_DOUBLE_WEIGHTS);
    else
        locate_as(tables, pass, has, kind, single, HK_SINGLE_WEIGHTS);
}

HK_INLINE void choose_type(const hk_tables *tables, const hk_pass *pass, traits has, spacing kind) {
    if (pass->single)
        choose_adds(tables, pass, has, kind, true);
    else
        choose_adds(tables, pass, has, kind, false);
}

static spacing spacing_of(const hk_slots *slots) {
    return !slots->table ? REGULAR : slots->log_base < 0 ? LINEAR_TABLE : LOG_TABLE;
}

static traits traits_of(const hk_tables *tables, const hk_pass *pass) {
    if (pass->axis.finite)
        return ANY_TRAITS;
    if (!pass->dropped)
        return pass->axis.whole ? WHOLE : USUAL;
    return tables->clamp && !tables->no_underflow && !pass->axis.whole ? CLAMPED : ANY_TRAITS;
}

static void locate(const hk_tables *tables, const hk_pass *pass) {
    spacing kind = spacing_of(&lookup_of(tables, pass)->slots);
    traits has = traits_of(tables, pass);
    if (has == USUAL && kind == REGULAR)
        choose_type(tables, pass, USUAL, REGULAR);
    else if (has == USUAL && kind == LINEAR_TABLE)
        choose_type(tables, pass, USUAL, LINEAR_TABLE);
    else if (has == USUAL)
        choose_type(tables, pass, USUAL, LOG_TABLE);
    else if (kind != REGULAR) /* one loop for both kinds of table, to compile faster */
        choose_type(tables, pass, ANY_TRAITS, kind);
    else if (has == WHOLE)
        choose_type(tables, pass, WHOLE, REGULAR);
    else if (has == CLAMPED)
        choose_type(tables, pass, CLAMPED, REGULAR);
    else
        choose_type(tables, pass, ANY_TRAITS, REGULAR);
}
