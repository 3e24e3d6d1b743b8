/* UHI has no entry counts, so ours lie in writer_info. A program that adds histograms keeps the
 * first one's, so they come with a fingerprint of the bins that they were counted for. */
#include "io/layouts/uhi_entries.h"

#include <math.h>
#include <sys/param.h>

#include "src/storage/algebra.h"

enum { BATCH = 256, FINGERPRINT_BITS = 53 /* the most that every reader of JSON keeps */ };

/* A sum over the cells, so that neither their order nor empty ones matter. */
static uint64_t fingerprint_of(const hist_t *h, hk_member member) {
    const hk_storage *s = h->storage;
    uint64_t total = 0;
    for (size_t done = 0, stored = hk_count_stored(s); done < stored; done += BATCH) {
        double numbers[BATCH];
        size_t n = MIN(BATCH, stored - done);
        hk_read_cells(s, hk_cell_after(s, hk_block_cells(s, 0), done), n, member, numbers, 1);
        for (size_t i = 0; i < n; i++) {
            uint64_t bits;
            memcpy(&bits, &numbers[i], sizeof bits);
            /* Zeros and NaN add nothing. A branch would be mispredicted. */
            bits &= -(uint64_t)(fabs(numbers[i]) > 0);
            bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
            total += bits ^ bits >> 32;
        }
    }
    return total;
}

uint64_t hk_fingerprint(const hist_t *h) {
    hk_member sums = hk_stored_members(h).first;
    uint64_t total = fingerprint_of(h, sums) + fingerprint_of(h, sums + 1);
    return total % ((uint64_t)1 << FINGERPRINT_BITS);
}

hist_status hk_write_uhi_entries(hid_t info, const hist_t *h) {
    HK_TRY(hk_write_entries(info, h));
    return hk_write_count(info, "fingerprint", hk_fingerprint(h));
}

/* Release 1.0 wrote no fingerprint. A `version` attribute of variable length shows that another
 * program has rewritten such a file. The counts are then stale if the effective entries exceed
 * them. */
static hist_status check_unmarked(hk_object info, const hist_t *h, bool *stale) {
    bool has;
    HK_TRY(hk_has_attribute(info, "version", &has));
    if (!has)
        return HIST_OK;
    HK_ARRAY(version);
    HK_TRY(hk_open_attribute(info, "version", &version));
    if (!version.id || H5Tis_variable_str(version.type) <= 0)
        return HIST_OK;
    hk_box all = hk_box_of(h, HIST_FLOW);
    hk_cell sum = hk_box_sum(h, &all);
    *stale = sum.sumw2 > 0 && sum.count * sum.count > ((double)h->nfills + 0.5) * sum.sumw2;
    return HIST_OK;
}

hist_status hk_read_uhi_entries(hk_object info, uint64_t format, hist_t *h) {
    HK_TRY(hk_read_entries(info, MAX(format, HK_FORMAT_1), h));
    bool marked, stale = false;
    HK_TRY(hk_has_attribute(info, "fingerprint", &marked));
    if (marked) {
        uint64_t stored = 0;
        HK_TRY(hk_read_count(info, "fingerprint", &stored));
        stale = stored != hk_fingerprint(h);
    } else {
        HK_TRY(check_unmarked(info, h, &stale));
    }
    return stale ? hk_set_entries(h, HIST_UNKNOWN, HIST_UNKNOWN) : HIST_OK;
}
