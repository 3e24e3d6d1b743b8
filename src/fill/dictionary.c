#include "src/fill/dictionary.h"

#include "src/hash_index.h"

/* A column mostly repeats a few pointers, and those are recognised without reading the text. */
enum { RECENT_BITS = 6 };

typedef struct encoder {
    const char **strings;
    size_t n, capacity;
    hk_hash_index index;
    struct {
        const char *string;
        uint32_t code;
    } recent[1 << RECENT_BITS];
} encoder;

static uint64_t hash_of_code(const void *e, size_t code) {
    return hk_hash_text(((const encoder *)e)->strings[code]);
}

static bool has_code(const void *e, size_t code, const void *string) {
    const char *known = ((const encoder *)e)->strings[code];
    return known && string ? strcmp(known, string) == 0 : known == string;
}

static hist_status make_room(encoder *e) {
    if (e->n < e->capacity)
        return HIST_OK;
    if (e->n == HK_MOST_DISTINCT)
        return hk_fail(HIST_ERROR_VALUE, "a column is past the limit of 2^28 distinct strings");
    e->capacity = e->capacity ? 2 * e->capacity : 16;
    HK_TRY(hk_resize((void *)&e->strings, e->capacity, sizeof *e->strings));
    return hk_index_reserve(&e->index, e->capacity, hash_of_code, e, e->n);
}

static hist_status find_code(encoder *e, const char *string, uint32_t *code) {
    uint64_t hash = hk_hash_text(string);
    ptrdiff_t found = hk_index_find(&e->index, hash, has_code, e, string);
    if (found < 0) {
        HK_TRY(make_room(e));
        found = (ptrdiff_t)e->n++;
        e->strings[found] = string;
        hk_index_add(&e->index, hash, (size_t)found);
    }
    *code = (uint32_t)found;
    return HIST_OK;
}

static hist_status encode(encoder *e, const hist_column *column, uint32_t *codes) {
    const hk_column plain = hk_column_of(column);
    HK_TRY(make_room(e));
    for (size_t i = 0; i < column->length; i++) {
        const char *string;
        memcpy((void *)&string, hk_element(&plain, i), sizeof string);
        uint32_t slot = hk_hash((uintptr_t)string, RECENT_BITS);
        if (!string || e->recent[slot].string != string) {
            HK_TRY(find_code(e, string, &e->recent[slot].code));
            e->recent[slot].string = string;
        }
        codes[i] = e->recent[slot].code;
    }
    return HIST_OK;
}

hist_status hk_encode_strings(const hist_column *column, uint32_t **codes,
                              hist_column *dictionary) {
    encoder e = {0};
    *codes = hk_alloc(column->length, sizeof **codes);
    hist_status status = *codes ? encode(&e, column, *codes) : HIST_ERROR_MEMORY;
    *dictionary = (hist_column){(const void *)e.strings, e.n, .type = HIST_STRING};
    free(e.index.slots);
    return status;
}

hist_status hk_merge_ranks(hk_ranks *ranks, const uint32_t *merged, size_t n) {
    uint32_t *table =
        ranks->ranks ? (uint32_t *)ranks->ranks : hk_alloc(ranks->size, sizeof *table);
    if (!table)
        return HIST_ERROR_MEMORY;
    for (uint32_t at = 0; at < ranks->size; at++) {
        uint32_t old = ranks->ranks ? table[at] : at;
        table[at] = old == HK_NO_RANK ? old : merged[old];
    }
    ranks->ranks = table;
    ranks->n = (uint32_t)n;
    return HIST_OK;
}
