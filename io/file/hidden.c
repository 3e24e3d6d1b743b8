#include "io/file/hidden.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "histkit/file.h"

enum { STEM_BYTES = 200 /* of the file's name in a hidden name, which must fit NAME_MAX */ };

/* Entries are reused and never unmapped, so a signal handler can walk the list with no lock. */
static _Atomic(hk_hidden *) entries;

static hk_hidden *take_entry(void) {
    for (hk_hidden *entry = entries; entry; entry = entry->next)
        if (atomic_compare_exchange_strong(&entry->owner, &(pid_t){0}, getpid()))
            return entry;
    hk_hidden *entry =
        mmap(NULL, sizeof *entry, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (entry == MAP_FAILED)
        return NULL;
    entry->owner = getpid();
    while (!atomic_compare_exchange_weak(&entries, &entry->next, entry))
        continue;
    return entry;
}

hist_status hk_name_hidden(const char *path, hk_hidden **hidden) {
    /* Not mkstemp, whose file would ignore the umask. */
    uint64_t unique;
    *hidden = getentropy(&unique, sizeof unique) == 0 ? take_entry() : NULL;
    if (!*hidden)
        return hk_system_error("cannot name a temporary file");
    const char *name = basename(path);
    int folder = (int)(name - path);
    snprintf((*hidden)->lock, PATH_MAX, "%.*s.%.*s.lock", folder, path, STEM_BYTES, name);
    snprintf((*hidden)->link, PATH_MAX, "%.*s.%.*s.lock.owner", folder, path, STEM_BYTES, name);
    if (snprintf((*hidden)->temporary, PATH_MAX, "%.*s.%.*s.%016" PRIx64 ".tmp", folder, path,
                 STEM_BYTES, name, unique) >= PATH_MAX)
        return hk_fail(HIST_ERROR_IO, "cannot write in its folder: %s", strerror(ENAMETOOLONG));
    return HIST_OK;
}

void hk_drop_link(hk_hidden *hidden) {
    if (atomic_exchange(&hidden->has_link, false))
        unlink(hidden->link);
}

/* A forked child leaves its parent's files alone. */
static bool remove_files(hk_hidden *hidden) {
    if (hidden->owner != getpid())
        return false;
    if (atomic_exchange(&hidden->has_temporary, false))
        unlink(hidden->temporary);
    if (atomic_exchange(&hidden->has_lock, false))
        unlink(hidden->lock);
    hk_drop_link(hidden);
    return true;
}

void hk_drop_hidden(hk_hidden *hidden) {
    if (remove_files(hidden))
        hidden->owner = 0;
}

__attribute__((destructor)) void hist_abandon_files(void) {
    for (hk_hidden *entry = entries; entry; entry = entry->next)
        remove_files(entry);
}
