/* The unit of storage, on the host and on the device. */
#ifndef HK_CELL_H
#define HK_CELL_H

/* Side by side, so that an entry touches one cache line. */
typedef struct hk_cell {
    double count;
    double sumw2;
} hk_cell;

#endif
