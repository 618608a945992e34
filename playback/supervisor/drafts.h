/* Archives in the making. They lie beside the one that the user named, until one becomes it. */
#pragma once

#include "common/error.h"

#include <limits.h>
#include <stdint.h>

struct hrr_archive_draft {
    char path[PATH_MAX + 32];
};

struct hrr_drafts {
    char output[PATH_MAX - 32];
    char folder[PATH_MAX];
    unsigned count;
};

/* Fails if `output` exists, so that no cut can overwrite its own input. */
bool hrr_drafts_open(struct hrr_drafts *drafts, const char *output, struct hrr_error *error);

/* Removes those that are left. */
void hrr_drafts_close(const struct hrr_drafts *drafts);

/* A name that nothing has yet. */
struct hrr_archive_draft hrr_draft_new(struct hrr_drafts *drafts);

uint64_t hrr_draft_size(const struct hrr_archive_draft *draft);
void hrr_draft_remove(const struct hrr_archive_draft *draft);
bool hrr_draft_publish(const struct hrr_drafts *drafts, const struct hrr_archive_draft *draft,
                       struct hrr_error *error);
