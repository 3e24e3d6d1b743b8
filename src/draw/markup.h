/* ROOT's markup for titles (TLatex), as plain Unicode: "p_{T}(#mu^{+})" becomes "p_T(μ⁺)". */
#ifndef HK_MARKUP_H
#define HK_MARKUP_H

#include "histkit/draw.h"

/* Cut off at a length that no line of a drawing reaches. */
typedef struct hk_plain {
    char text[HIST_PLAIN_SIZE];
} hk_plain;

/* What is not markup stays as it is. */
hk_plain hk_plain_text(const char *markup);

#endif
