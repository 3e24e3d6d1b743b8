/* Converting ROOT's histograms that are in memory, by the rules for those in files. */
#ifndef HISTKIT_ROOT_H
#define HISTKIT_ROOT_H

#include "histkit/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* From what TBufferFile::WriteObject made of a TH1, TH2, TH3 or profile, in a buffer of its own. */
hist_t *hist_from_root_buffer(const void *bytes, size_t size);

/* A data member, by ROOT's name for it: "fEntries", "fXaxis.fNbins", or "fArray" for the bins. An
 * axis has one "fLabels" for each label, whose number is its bin. This struct will never change. */
typedef struct hist_root_member {
    const char *name;
    const char *text;
    const double *numbers;
    size_t n;
} hist_root_member;

/* From the members of an object of a class such as "TH1F". Those that are not given are as in a new
 * object, and unknown ones are ignored. */
hist_t *hist_from_root_members(const char *class_name, const hist_root_member *members, size_t n);

#ifdef __cplusplus
}
#endif

#endif
