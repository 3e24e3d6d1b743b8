/* ROOT files behind the format interface. */
#include "io/root/file.h"

static hist_status open_file(const char *path, int fd, void **handle) {
    (void)path;
    hk_root_file *file = *handle = hk_alloc(1, sizeof *file);
    return file ? hk_root_open(&file->container, fd) : HIST_ERROR_MEMORY;
}

static hist_status create_file(hk_claim *claim, int compression, void **handle) {
    hk_root_file *file = *handle = hk_alloc(1, sizeof *file);
    if (!file)
        return HIST_ERROR_MEMORY;
    file->compression = compression;
    HK_TRY(hk_root_create(&file->container, claim->new, claim->path, compression));
    file->wanted = hist_axis_strings(NULL, 0, 0);
    return file->wanted ? hk_root_load_streamers(file) : HIST_ERROR_MEMORY;
}

static hist_status check_opens(int fd) {
    hk_tfile reopened = {0};
    hist_status status = hk_root_open(&reopened, fd);
    hk_root_close(&reopened);
    return status;
}

static hist_status finish_file(void *handle) {
    hk_root_file *file = handle;
    hk_root_batch streamers = {0};
    hist_status status = hk_root_append_streamers(file, &streamers);
    status = status ? status : hk_root_finish(&file->container, hk_span_of(&streamers.records));
    hk_root_free_batch(&streamers);
    return status ? status : check_opens(file->container.fd);
}

static void close_file(void *handle) {
    hk_root_file *file = handle;
    if (!file)
        return;
    hk_root_close(&file->container);
    hk_root_free(file->streamers);
    hk_root_free(file->list);
    hk_root_clear_list(&file->offered);
    hist_axis_free(file->wanted);
    free(file);
}

const hk_format hk_root_format = {.name = "ROOT",
                                  .recognises = hk_root_recognises,
                                  .open = open_file,
                                  .create = create_file,
                                  .finish = finish_file,
                                  .close = close_file,
                                  .list = hk_root_list,
                                  .find = hk_root_find,
                                  .read = hk_root_read,
                                  .write = hk_root_write,
                                  .own_form = &hk_root_own_form};
