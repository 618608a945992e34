/* A process's folder, or its share of a pack, and the status that describes it. */
#pragma once

#include "archive/read/source.h"

bool hrr_part_open(struct hrr_part *part, const struct hrr_archive *archive, size_t index,
                   struct hrr_error *error);

/* Reads the status. Its ending is left for the caller to verify. */
bool hrr_part_read_status(const struct hrr_part *part, struct hrr_status_file *state,
                          struct hrr_error *error);

bool hrr_part_is_live(const struct hrr_part *part);

/* A copy that was cut short often lacks the status, whose name sorts last. This makes a stand-in.
 */
bool hrr_part_can_rebuild_status(const struct hrr_part *part);
bool hrr_part_rebuild_status(const struct hrr_part *part, struct hrr_status_file *state,
                             struct hrr_error *error);
