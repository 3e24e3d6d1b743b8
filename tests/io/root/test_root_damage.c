/* Damages ROOT files at random, and then loads, saves, merges and adds to them. Any call may fail,
 * but none may crash, hang, leak or ask for absurd memory: run it under the sanitizers.
 * HISTKIT_FUZZ_ROUNDS and HISTKIT_FUZZ_SEED give a longer or another run. */
#include "folder.h"

enum { LARGEST = 1 << 18 };

static uint64_t random_state;

static size_t below(size_t n) {
    random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(random_state >> 33) % n;
}

static size_t setting(const char *name, size_t usual) {
    const char *text = getenv(name);
    return text ? strtoul(text, NULL, 10) : usual;
}

static size_t word_at(const uint8_t *at) {
    return (size_t)at[0] << 24 | (size_t)at[1] << 16 | (size_t)at[2] << 8 | at[3];
}

/* Mostly outside the streamer records, which are the greater part of a small file. */
static size_t choose_place(const uint8_t *intact, size_t n) {
    size_t streamers = word_at(intact + 37), size = word_at(intact + 41);
    if (below(8) == 0)
        return below(n - 8);
    size_t at = below(n - size - 8);
    return at < streamers ? at : at + size;
}

static void mutate(uint8_t *bytes, const uint8_t *intact, size_t n) {
    static const uint32_t WORDS[] = {0,          1,          2,          255,        0x40000000,
                                     0x7fffffff, 0x80000000, 0xffffffff, 0x7ff00000, 0x00100000};
    size_t at = choose_place(intact, n), way = below(6);
    uint32_t word = way == 0 ? WORDS[below(LENGTH(WORDS))] : (uint32_t)below(n);
    if (way <= 1)
        for (int i = 0; i < 4; i++)
            bytes[at + i] = (uint8_t)(word >> (24 - 8 * i));
    else if (way == 2)
        memcpy(bytes + at, intact + choose_place(intact, n), 1 + below(8));
    else if (way == 3)
        bytes[at] ^= 1 << below(8);
    else
        bytes[at] += way == 4 ? 1 : -1;
}

/* Gives the number of calls that succeeded. */
static size_t use(const char *path, const char *intact) {
    size_t n = 0, succeeded = 0;
    const char *const *names;
    hist_file_t *file = hist_file_open(path, HIST_FILE_READ);
    hist_file_t *added = hist_file_open(path, HIST_FILE_ADD);
    if (file && hist_file_list(file, &names, &n))
        n = 0;
    for (size_t i = 0; i < n; i++) {
        hist_t *h = hist_file_read(file, names[i]);
        succeeded += h && added && !hist_file_write(added, h, names[i], HIST_OVERWRITE);
        hist_free(h);
    }
    hist_file_free(file);
    const hist_merge_options options = {sizeof options, HIST_OVERWRITE | HIST_ONLY_HISTOGRAMS,
                                        .compression = HIST_UNCOMPRESSED};
    const char *inputs[] = {intact, path, intact};
    succeeded += !hist_merge_files("sum.root", inputs + below(2), 2, &options);
    succeeded += added && !hist_file_commit(added);
    hist_file_free(added);
    return succeeded;
}

static void fuzz(const char *source, const char *partner, size_t rounds) {
    static uint8_t intact[LARGEST], bytes[LARGEST];
    FILE *file = fopen(source, "rb");
    assert_non_null(file);
    size_t n = fread(intact, 1, sizeof intact, file), whole = 0, noticed = 0;
    fclose(file);
    for (size_t round = 0; round <= rounds; round++) {
        memcpy(bytes, intact, n);
        for (size_t i = round ? 1 + below(3) : 0; i > 0; i--)
            mutate(bytes, intact, n);
        file = fopen("damaged.root", "wb");
        assert_int_equal(fwrite(bytes, 1, n, file), n);
        fclose(file);
        size_t succeeded = use("damaged.root", partner);
        whole = round ? whole : succeeded;
        noticed += succeeded < whole;
    }
    assert_true(whole > 0 && noticed > 0);
}

static bool is_unusual(__attribute__((unused)) void *context, const char *name) {
    return strncmp(name, "plain/", 6) != 0 && strncmp(name, "counted/", 8) != 0 &&
           strncmp(name, "weighted/", 9) != 0 && !strstr(name, "3") && !strstr(name, "average");
}

/* Uncompressed, since a checksum would stop most damage from reaching the objects. */
static void unpack(const char *source, const char *path) {
    const hist_merge_options options = {sizeof options, HIST_ONLY_HISTOGRAMS,
                                        .compression = HIST_UNCOMPRESSED, .wanted = is_unusual};
    assert_ok(hist_merge_files(path, &source, 1, &options));
}

TEST(damaged_files_do_no_harm) {
    size_t rounds = setting("HISTKIT_FUZZ_ROUNDS", 100);
    random_state = setting("HISTKIT_FUZZ_SEED", 1);
    unpack(ROOT_FILES "/job0.root", "job0.root");
    unpack(ROOT_FILES "/job2.root", "job2.root");
    unpack(ROOT_FILES "/kinds.root", "kinds.root");
    fuzz("job0.root", "job2.root", 2 * rounds);
    fuzz("kinds.root", "kinds.root", rounds);
    static const char *const SMALL[] = {ROOT_FILES "/plain.root",   ROOT_FILES "/lzma.root",
                                        ROOT_FILES "/lz4.root",     ROOT_FILES "/zstd.root",
                                        ROOT_FILES "/derived.root", ROOT_FILES "/automatic.root",
                                        ROOT_FILES "/uhi.root"};
    for (size_t i = 0; i < LENGTH(SMALL); i++)
        fuzz(SMALL[i], SMALL[i], rounds / 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {IN_SCRATCH(damaged_files_do_no_harm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
