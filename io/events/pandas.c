/* pandas' table format is a compound dataset in which columns of one type share a field. The
 * attribute FIELD_kind lists their names, as a pickle in Python's text protocol. */
#include <stdio.h>

#include "io/events/column.h"

/* Returns the code point at *text, and moves past it. A pickle has Latin-1 and \uXXXX escapes. */
static unsigned long next_pickled(const char **text) {
    const char *at = *text;
    size_t digits = at[0] != '\\' ? 0 : at[1] == 'u' ? 4 : at[1] == 'U' ? 8 : 0;
    if (!digits || strlen(at) < digits + 2)
        return (unsigned char)*(*text)++;
    char hex[9] = "";
    *text += digits + 2;
    return strtoul(memcpy(hex, at + 2, digits), NULL, 16);
}

static unsigned long next_utf8(const char **text) {
    unsigned long code = (unsigned char)*(*text)++;
    if (code >= 0xc0)
        code &= code >= 0xf0 ? 0x07 : code >= 0xe0 ? 0x0f : 0x1f;
    while ((**text & 0xc0) == 0x80)
        code = code << 6 | (*(*text)++ & 0x3f);
    return code;
}

static bool is_same_name(const char *pickled, const char *name) {
    while (*pickled && *name)
        if (next_pickled(&pickled) != next_utf8(&name))
            return false;
    return !*pickled && !*name;
}

/* Each item is on a line of its own: V and a string or I and an integer, after the "a" that
 * appended the one before. */
static bool find_in_list(char *pickle, const char *name, size_t *position) {
    *position = 0;
    for (const char *line; (line = strsep(&pickle, "\n"));) {
        line += *line == 'a';
        if (*line != 'V' && *line != 'I')
            continue;
        if (is_same_name(line + 1, name))
            return true;
        ++*position;
    }
    return false;
}

static hist_status read_about(const hk_array *table, const char *field, const char *suffix,
                              char **text) {
    char name[HK_NAME_BYTES];
    snprintf(name, sizeof name, "%s_%s", field, suffix);
    return hk_read_text((hk_object){.id = table->id}, name, text);
}

hist_status hk_find_pandas_column(const hk_array *table, const char *name, char **field,
                                  size_t *position) {
    for (int i = 0; i < H5Tget_nmembers(table->type); i++) {
        char *member = H5Tget_member_name(table->type, (unsigned)i);
        HK_TRY(hk_read_ok(member ? 0 : -1, table->name));
        HK_FREED char *candidate = hk_strdup(member), *kind = NULL, *meta = NULL;
        H5free_memory(member);
        if (!candidate)
            return HIST_ERROR_MEMORY;
        HK_TRY(read_about(table, candidate, "kind", &kind));
        if (!kind || *kind != '(' || !find_in_list(kind, name, position))
            continue;
        HK_TRY(read_about(table, candidate, "meta", &meta));
        if (meta && strcmp(meta, "category") == 0)
            return hk_fail(
                HIST_ERROR_TYPE,
                "%s is categorical, so the table holds codes and not its values: save it "
                "as numbers, with astype",
                table->name);
        return hk_set_text(field, candidate);
    }
    *position = 0;
    return HIST_OK;
}
