/* The unit of storage, on the host and on the device. */
#ifndef HK_CELL_H
#define HK_CELL_H

/* The two sums lie side by side, so that an entry touches one cache line. */
typedef struct hk_cell {
    double count;
    double sumw2;
} hk_cell;

static inline void hk_add(hk_cell *to, hk_cell cell) {
    to->count += cell.count;
    to->sumw2 += cell.sumw2;
}

#endif
