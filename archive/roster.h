/* The list of the parts that an archive was given, by which a reader misses one that is lost. */
#pragma once

#include "archive/disk.h"
#include "common/buffer.h"

/* The caller holds the ledger's lock. Fails with EFBIG rather than grow the list past `limit`. */
bool hrr_roster_add(int folder, const char *part, uint64_t limit);

/* An archive from before there were rosters has an empty one. On failure errno says why. */
bool hrr_roster_read(int folder, struct hrr_buffer *roster);

/* The first name on the roster that the sorted `parts` lack, or NULL. It cuts `roster` up. */
const char *hrr_roster_find_missing(struct hrr_buffer *roster, const struct hrr_names *parts);
