/* Saving histograms and numbers. All that can be refused is refused before the file changes. */
#include <stdio.h>

#include "io/root/file.h"
#include "src/histogram.h"

enum { LONGEST_PATH = 2047 }; /* bytes; TDirectoryFile::Get cuts off the rest */

/* The title that tells the directory of a split histogram from one of the user's. */
static const char SPLIT_TITLE[] = "histkit: a histogram for each label";

hist_status hk_root_follow(hk_root_file *file, const char *path, size_t length, bool make,
                           hk_tdirectory **directory) {
    *directory = file->container.top;
    for (size_t at = 0, n; at < length && *directory; at += n + 1) {
        n = strcspn(path + at, "/");
        hk_tentry *entry = hk_root_find_entry(*directory, path + at, n);
        if (entry && !hk_root_is_directory(entry->keys))
            return hk_fail(HIST_ERROR_EXISTS, "%.*s is a %s, so nothing can go inside it",
                           (int)(at + n), path, entry->keys->class_name);
        if (entry)
            HK_TRY(hk_root_enter(&file->container, entry));
        if (entry || !make) {
            *directory = entry ? entry->inside : NULL;
            continue;
        }
        char name[LONGEST_PATH + 1];
        snprintf(name, sizeof name, "%.*s", (int)n, path + at);
        HK_TRY(hk_root_add_directory(&file->container, *directory, name, name, directory));
    }
    return HIST_OK;
}

/* ---- Names ---- */

/* A label as one part of a path, with what ROOT would read as syntax encoded as in a URL. Like
 * snprintf, it gives the whole length. */
static size_t escape(const char *label, char *out, size_t size) {
    bool dots = strcmp(label, ".") == 0 || strcmp(label, "..") == 0;
    size_t n = (size_t)snprintf(out, size, "%s", *label ? "" : "%");
    for (const unsigned char *c = (const unsigned char *)label; *c; c++)
        n += (size_t)snprintf(n < size ? out + n : NULL, n < size ? size - n : 0,
                              dots || *c < ' ' || strchr("%/:;", *c) ? "%%%02X" : "%c", *c);
    return n;
}

/* The most bytes that the labels of a split histogram add to its path. */
static size_t longest_labels(const hk_root_plan *plan) {
    size_t total = 0;
    for (size_t i = 0; i < plan->n_split; i++) {
        const hist_axis_t *axis = plan->h->axes[plan->split[i]];
        size_t longest = 0;
        for (size_t bin = 0; bin < axis->nbins; bin++) {
            size_t n = escape(hk_root_label(axis, bin, (char[24]){0}), NULL, 0);
            longest = n > longest ? n : longest;
        }
        total += 1 + longest;
    }
    return total;
}

static hist_status check_parts(const char *path, size_t length, size_t more_levels) {
    size_t levels = more_levels;
    for (size_t at = 0, n; at <= length; at += n + 1, levels++) {
        n = strcspn(path + at, "/");
        if (n <= 2 && strspn(path + at, ".") == n)
            return hk_fail(HIST_ERROR_VALUE, "the name has a part that is empty, \".\" or \"..\"");
        if (strcspn(path + at, ";:") < n)
            return hk_fail(HIST_ERROR_VALUE, "ROOT cannot find a name with \";\" or \":\" in it");
    }
    if (levels > HK_DEEPEST_DIRECTORY)
        return hk_fail(HIST_ERROR_VALUE, "its directories would be nested past the limit of %d",
                       HK_DEEPEST_DIRECTORY);
    return HIST_OK;
}

/* Where a histogram or a number is to be written. */
typedef struct place {
    const char *path;
    size_t length;    /* of its directories, without the last slash */
    const char *name; /* in the last of them */
    hk_tentry *taken; /* what already has that name, or NULL */
} place;

/* If the path ends with the name that the histogram was loaded under, such as dE/dx, that stays one
 * name, slashes and all. */
static bool keeps_name(const char *path, const char *old_name, place *where) {
    size_t n = strlen(path), kept = old_name ? strlen(old_name) : 0;
    if (!kept || kept > n || strcmp(path + n - kept, old_name) != 0 ||
        (kept < n && path[n - kept - 1] != '/'))
        return false;
    *where = (place){path, kept < n ? n - kept - 1 : 0, old_name, NULL};
    return true;
}

static hist_status find_place(hk_root_file *file, const char *path, const hk_root_plan *plan,
                              place *where) {
    if (strlen(path) + longest_labels(plan) > LONGEST_PATH)
        return hk_fail(HIST_ERROR_VALUE, "its path is past ROOT's limit of %d bytes", LONGEST_PATH);
    const char *slash = strrchr(path, '/');
    *where = (place){path, slash ? (size_t)(slash - path) : 0, slash ? slash + 1 : path, NULL};
    if (plan->n_split || !keeps_name(path, plan->form.key_name, where))
        HK_TRY(check_parts(path, strlen(path), plan->n_split));
    else if (where->length)
        HK_TRY(check_parts(path, where->length, 1));
    /* The file may have the rest of the path as one name, at any level. */
    for (size_t length = 0;; length += 1 + strcspn(path + length + 1, "/")) {
        hk_tdirectory *directory;
        const char *rest = length ? path + length + 1 : path;
        HK_TRY(hk_root_follow(file, path, length, false, &directory));
        where->taken = directory ? hk_root_find_name(directory, rest) : NULL;
        if (where->taken)
            *where = (place){path, length, strchr(rest, '/') ? rest : where->name, where->taken};
        if (!directory || where->taken || length >= where->length)
            return HIST_OK;
    }
}

/* ---- Replacing ---- */

/* Overwriting replaces a histogram, a number, or the directory of a histogram that was split by its
 * labels. That holds only histograms, `depth` directories down or, for SIZE_MAX, at any depth. */
static hist_status check_replaceable(hk_root_file *file, hk_tentry *entry, size_t depth,
                                     bool is_top) {
    const hk_tclass *class = hk_root_find_class(entry->keys->class_name);
    if (class && (class->kind == HK_THISTOGRAM || (is_top && class->kind == HK_TPARAMETER)) &&
        (is_top || !depth || depth == SIZE_MAX))
        return HIST_OK;
    if (is_top && strcmp(entry->keys->title, SPLIT_TITLE) == 0)
        depth = SIZE_MAX;
    if (!hk_root_is_directory(entry->keys) || !depth)
        return hk_fail(HIST_ERROR_EXISTS, "the name is taken, and not by a histogram: it has a %s",
                       entry->keys->class_name);
    HK_TRY(hk_root_enter(&file->container, entry));
    for (size_t i = 0; i < entry->inside->n; i++)
        HK_TRY(
            check_replaceable(file, entry->inside->entries[i], depth - (depth != SIZE_MAX), false));
    return HIST_OK;
}

/* ---- Writing ---- */

static hist_status write_object(hk_root_file *file, hk_tdirectory *directory, const char *name,
                                const hk_tobject *object) {
    hk_root_batch batch = {0};
    hk_tkey key = {.name = name, .title = hk_text(object->title)};
    hist_status status = hk_root_append_object(&batch, key, object, file->compression);
    if (!status)
        status = hk_root_add_batch(file, directory, hk_span_of(&batch.records),
                                   hk_span_of(&batch.classes));
    hk_root_free_batch(&batch);
    return status;
}

static hist_status write_number(hk_root_file *file, hk_tdirectory *directory, const char *name,
                                hist_number number) {
    hk_tparameter parameter = {
        {number.type == HIST_F64 ? HK_TCLASS(TDoubleParameter) : HK_TCLASS(TLong64Parameter),
         .bits = HK_CONSTANT, .name = (char *)name},
        number};
    return write_object(file, directory, name, &parameter.object);
}

/* Writes a histogram for each combination of labels on the split axes from `level` on. `bins` has
 * the labels that are already chosen, and `part` is reused for each histogram. */
static hist_status write_parts(hk_root_file *file, hk_tdirectory *directory, const char *name,
                               const hk_root_plan *plan, size_t *bins, size_t level, hk_th1 *part) {
    if (level == plan->n_split) {
        if (level || strcmp(name, hk_text(plan->form.key_name)) != 0)
            HK_TRY(hk_set_text(&part->object.name, name));
        HK_TRY(hk_root_fill_part(plan, bins, part));
        return write_object(file, directory, name, &part->object);
    }
    HK_TRY(hk_root_add_directory(&file->container, directory, name, level ? name : SPLIT_TITLE,
                                 &directory));
    const hist_axis_t *axis = plan->h->axes[plan->split[level]];
    for (bins[level] = 0; bins[level] < axis->nbins; bins[level]++) {
        char label[LONGEST_PATH + 1];
        escape(hk_root_label(axis, bins[level], (char[24]){0}), label, sizeof label);
        HK_TRY(write_parts(file, directory, label, plan, bins, level + 1, part));
    }
    return HIST_OK;
}

static hist_status write_at(hk_root_file *file, const place *where, const hk_value *value,
                            const hk_root_plan *plan, hk_th1 *shaped) {
    hk_tdirectory *directory;
    HK_TRY(hk_root_follow(file, where->path, where->length, true, &directory));
    char name[LONGEST_PATH + 1]; /* a copy, since the old key is about to be freed */
    snprintf(name, sizeof name, "%s", where->taken ? where->taken->keys->name : where->name);
    if (where->taken)
        HK_TRY(hk_root_remove(&file->container, where->taken));
    if (!value->h)
        return write_number(file, directory, name, value->number);
    return write_parts(file, directory, name, plan, (size_t[HIST_MAX_AXES]){0}, 0, shaped);
}

static hist_status check_and_write(hk_root_file *file, const char *name, const hk_value *value,
                                   unsigned flags, hk_root_plan *plan, hk_th1 **shaped) {
    place where;
    if (value->h)
        HK_TRY(hk_root_plan_for(value->h, plan));
    HK_TRY(find_place(file, name, plan, &where));
    if (where.taken)
        HK_TRY(check_replaceable(file, where.taken, plan->n_split, true));
    if (where.taken && !(flags & HIST_OVERWRITE))
        return hk_fail(HIST_ERROR_EXISTS, "the %s already exists", value->h ? "histogram" : "name");
    if (value->h)
        HK_TRY(hk_root_shape(plan, shaped));
    HK_TRY(hk_root_offer_streamers(file, plan->form.streamers));
    hist_status status = write_at(file, &where, value, plan, *shaped);
    file->container.broken |= status != HIST_OK;
    return status;
}

hist_status hk_root_write(void *handle, const char *name, const hk_value *value, unsigned flags) {
    hk_root_file *file = handle;
    HK_TRY(hk_root_check_intact(&file->container));
    hk_root_plan plan = {0};
    hk_th1 *shaped = NULL;
    hist_status status = check_and_write(file, name, value, flags, &plan, &shaped);
    hk_root_free(shaped);
    hk_root_free_form(&plan.form);
    return status;
}
