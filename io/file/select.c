/* Finding a file's histograms and numbers by name, directory or pattern. */
#include <fnmatch.h>
#include <stdlib.h>

#include "io/file/file.h"

void hk_drop_selection(hist_file_t *file) {
    hk_free_listing(&file->selected);
    free(file->names);
    file->names = NULL;
    file->is_list = false;
}

/* An unsupported histogram is listed too, so that nobody takes the rest for the whole file. */
static bool is_listed(hk_item_kind kind) {
    return hk_is_value(kind) || kind == HK_UNSUPPORTED;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const hk_item *)a)->name, ((const hk_item *)b)->name);
}

hist_status hk_file_find(hist_file_t *file, const char *name, hk_item *item) {
    HK_TRY(hk_check_open(file));
    const hk_listing *known = &file->selected;
    *item = (hk_item){.name = name};
    const hk_item *found =
        known->n ? bsearch(item, known->items, known->n, sizeof *item, compare_names) : NULL;
    if (found)
        *item = *found;
    return found ? HIST_OK : file->format->find(file->handle, name, item);
}

static hist_status find_kind(hist_file_t *file, const char *name, hist_item_kind *kind) {
    hk_item item;
    HK_TRY(hk_file_find(file, name, &item));
    *kind = item.kind == HK_DIRECTORY     ? HIST_ITEM_DIRECTORY
            : item.kind == HK_NUMBER      ? HIST_ITEM_NUMBER
            : item.kind == HK_UNSUPPORTED ? HIST_ITEM_UNSUPPORTED
                                          : HIST_ITEM_HISTOGRAM;
    if (item.kind == HK_DIRECTORY || is_listed(item.kind))
        return HIST_OK;
    return file->format->read(file->handle, &item, &(hk_value){0}); /* fails, and says what it is */
}

hist_status hist_file_find(hist_file_t *file, const char *name, hist_item_kind *kind) {
    HK_TRY(hk_given(file));
    HK_TRY(hk_given(kind));
    HK_TRY(hk_at(file->path, hk_take_name(&name)));
    return hk_at(file->path, hk_at(name, find_kind(file, name, kind)));
}

static const char *after_part(const char *name) {
    const char *slash = strchr(name, '/');
    return slash ? slash + 1 : NULL;
}

/* Whether the pattern matches the name, or a directory above it. It goes part by part, since
 * fnmatch has no "**". */
static bool matches(char *pattern, const char *name) {
    enum { FLAGS = FNM_PATHNAME | FNM_LEADING_DIR | FNM_NOESCAPE };
    if (strncmp(pattern, "**/", 3) == 0) {
        while (name && !matches(pattern + 3, name))
            name = after_part(name);
        return name;
    }
    char *slash = strchr(pattern, '/');
    if (!slash)
        return fnmatch(pattern, name, FLAGS) == 0;
    *slash = '\0';
    bool first_matches = fnmatch(pattern, name, FLAGS) == 0;
    *slash = '/';
    return first_matches && after_part(name) && matches(slash + 1, after_part(name));
}

/* Adds the values below a directory. A NULL pattern takes them all. */
static hist_status select_below(hist_file_t *file, const char *directory, char *pattern,
                                hk_listing *chosen) {
    hk_listing all = {0};
    hist_status status = file->format->list(file->handle, directory, HK_AS_VALUES, &all);
    for (size_t i = 0; !status && i < all.n; i++)
        if (is_listed(all.items[i].kind) && (!pattern || matches(pattern, all.items[i].name)))
            status = hk_list_item(chosen, all.items[i]);
    hk_free_listing(&all);
    return status;
}

/* Only the directory before the first wildcard is listed. */
static hist_status select_matching(hist_file_t *file, char *pattern, hk_listing *chosen) {
    char directory[HK_LONGEST_NAME + 1];
    size_t length = strcspn(pattern, "*?[");
    while (length > 0 && pattern[length] != '/')
        length--;
    *(char *)mempcpy(directory, pattern, length) = '\0';
    hk_item item = {.kind = HK_DIRECTORY};
    hist_status status = length ? hk_file_find(file, directory, &item) : HIST_OK;
    if (status == HIST_ERROR_NO_NAME || (!status && item.kind != HK_DIRECTORY))
        return HIST_OK;
    return status ? status : select_below(file, directory, pattern, chosen);
}

static hist_status select_named(hist_file_t *file, char *name, hk_listing *chosen) {
    hk_item item;
    size_t before = chosen->n;
    hist_status status = hk_file_find(file, name, &item);
    if (status == HIST_ERROR_NO_NAME && strpbrk(name, "*?[")) {
        HK_TRY(select_matching(file, name, chosen));
        return chosen->n > before ? HIST_OK : hk_fail(HIST_ERROR_NO_NAME, "nothing matches it");
    }
    HK_TRY(status);
    if (item.kind != HK_DIRECTORY) {
        HK_TRY(find_kind(file, name, &(hist_item_kind){0}));
        return hk_list_item(chosen, item);
    }
    HK_TRY(select_below(file, name, NULL, chosen));
    return chosen->n > before ? HIST_OK : hk_fail(HIST_ERROR_NO_NAME, "it holds no histograms");
}

static hist_status select_pattern(hist_file_t *file, const char *pattern, hk_listing *chosen) {
    HK_TRY(hk_given(pattern));
    if (strcmp(pattern, "/") == 0)
        return select_below(file, "", NULL, chosen);
    char *copy = hk_strdup(pattern);
    if (!copy)
        return HIST_ERROR_MEMORY;
    if (*copy && copy[strlen(copy) - 1] == '/')
        copy[strlen(copy) - 1] = '\0';
    const char *name = copy;
    hist_status status = hk_take_name(&name);
    if (!status)
        status = hk_at(pattern, select_named(file, (char *)name, chosen));
    free(copy);
    return status;
}

/* Sorts the items, and drops repeats and, unless they are wanted, numbers. */
static void tidy(hk_listing *list, bool with_numbers) {
    if (list->n)
        qsort(list->items, list->n, sizeof *list->items, compare_names);
    size_t kept = 0;
    for (size_t i = 0; i < list->n; i++)
        if ((with_numbers || list->items[i].kind != HK_NUMBER) &&
            (!kept || compare_names(&list->items[i], &list->items[kept - 1]) != 0))
            list->items[kept++] = list->items[i];
    list->n = kept;
}

static hist_status make_selection(hist_file_t *file, const char *const *patterns, size_t n,
                                  bool is_list) {
    HK_TRY(hk_check_open(file));
    if (is_list && file->is_list) /* the names of an earlier call stay valid */
        return HIST_OK;
    hk_listing chosen = {0};
    hist_status status = n ? hk_given(patterns) : select_below(file, "", NULL, &chosen);
    for (size_t i = 0; !status && i < n; i++)
        status = select_pattern(file, patterns[i], &chosen);
    tidy(&chosen, !is_list);
    hk_drop_selection(file); /* last, since the patterns may point into it */
    file->selected = chosen;
    HK_TRY(status);
    file->names = hk_alloc(chosen.n, sizeof *file->names);
    if (!file->names)
        return HIST_ERROR_MEMORY;
    for (size_t i = 0; i < chosen.n; i++)
        file->names[i] = chosen.items[i].name;
    file->is_list = is_list;
    return HIST_OK;
}

static hist_status select_names(hist_file_t *file, const char *const *patterns, size_t n_patterns,
                                bool is_list, const char *const **names, size_t *n) {
    HK_TRY(hk_given(file));
    HK_TRY(hk_given(names));
    HK_TRY(hk_given(n));
    *n = 0;
    HK_TRY(hk_at(file->path, make_selection(file, patterns, n_patterns, is_list)));
    *names = file->names;
    *n = file->selected.n;
    return HIST_OK;
}

hist_status hist_file_select(hist_file_t *file, const char *const *patterns, size_t n_patterns,
                             const char *const **names, size_t *n) {
    return select_names(file, patterns, n_patterns, false, names, n);
}

hist_status hist_file_list(hist_file_t *file, const char *const **names, size_t *n) {
    return select_names(file, NULL, 0, true, names, n);
}
