/* The loops over the table of few_labels.h, written once for every vector width. They follow
 * locate_vector.h, and the including file also defines `low_words` and `picked`. */

HK_INLINE words low_halves(const char *at, size_t size) {
    if (size == sizeof(int64_t))
        return (words)low_words(loaded(at, false), loaded(at + sizeof(reals), false));
    words values;
    return *(words *)memcpy(&values, at, sizeof values);
}

HK_INLINE ints few_slots(uint32_t factor, words low) {
    return (ints)(low * factor >> (32 - HK_FEW_BITS));
}

/* For a column of 4 bytes, the low words are enough to tell labels apart. */
HK_INLINE bool are_few_as(const hk_few_labels *table, const char *at, size_t size) {
    ints differences = {0};
    for (size_t i = 0; i < HK_CHUNK; i += LANES, at += LANES * size) {
        for (size_t line = 0; line < LANES * size; line += HK_LINE)
            hk_prefetch_to_l2(at + line + HK_AHEAD * sizeof(int64_t));
        words low = low_halves(at, size);
        ints slots = few_slots(table->factor, low);
        differences |= (ints)low ^ picked(table->low, slots);
        if (size == sizeof(int64_t))
            differences |= high_words(loaded(at, false), loaded(at + sizeof(reals), false)) ^
                           picked(table->high, slots);
    }
    return !above(differences, 0) && !above(~differences, -1);
}

static bool are_few(const hk_few_labels *table, const hk_slice *labels) {
    return labels->type == HIST_I64 ? are_few_as(table, labels->data, sizeof(int64_t))
                                    : are_few_as(table, labels->data, sizeof(int32_t));
}

HK_INLINE void place_few_as(const hk_few_starts *table, const char *at, size_t size,
                            const uint32_t *terms, uint32_t *restrict out) {
    const ints usual = (ints){0} + (int)table->usual;
    words each;
    memcpy(&each, terms, sizeof each);
    for (size_t i = 0; i < HK_CHUNK; i += LANES) {
        words low = low_halves(at + i * size, size);
        ints slots = few_slots(table->labels.factor, low);
        ints listed = (ints)low == picked(table->labels.low, slots);
        words places = (words)chosen(listed, picked(table->starts, slots), usual) + each;
        memcpy(out + i, &places, sizeof places);
    }
}

static void place_few(const hk_few_starts *table, const hk_slice *labels, const uint32_t *terms,
                      uint32_t *out) {
    if (labels->type == HIST_I64)
        place_few_as(table, labels->data, sizeof(int64_t), terms, out);
    else
        place_few_as(table, labels->data, sizeof(int32_t), terms, out);
}
