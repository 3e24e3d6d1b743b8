/* Pictures for a terminal. */
#ifndef HISTKIT_DRAW_H
#define HISTKIT_DRAW_H

#include "histkit/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes a picture for a terminal, as lines of at most `width` characters (0 means 80; at least
 * 48): bars for one axis, a map or a table for two, and bars for each projection above that. A
 * profile has points with errors for bars. HIST_DRAW_SIZE bytes are always enough; too few are an
 * error. */
#define HIST_DRAW_SIZE 65536
hist_status hist_draw(const hist_t *h, size_t width, char *text, size_t size);
/* A title or label as it is drawn: ROOT's markup becomes Unicode, so "p_{T}(#mu)" gives "p_T(μ)".
 * It is cut off to fit HIST_PLAIN_SIZE bytes. */
#define HIST_PLAIN_SIZE 1024
hist_status hist_plain_text(const char *markup, char *text, size_t size);

#ifdef __cplusplus
}
#endif

#endif
