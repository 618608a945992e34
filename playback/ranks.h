/*
 * Processes that shared device memory, replayed at the same time.
 *
 * They also met in ways that no archive holds, such as MPI barriers. So a call starts only once
 * every call of another rank that had returned before it is over, by the recorded clock. An export
 * therefore precedes its imports, and no worker exits until all have finished.
 */
#pragma once

#include "common/error.h"
#include "common/hash.h"

#define HRR_RANKS_LIMIT 1024
#define HRR_RANKS_VALUE_SIZE 128

/* Times after every recorded one: of a return that was never seen, and of a rank's end. */
#define HRR_RANKS_NEVER (UINT64_MAX - 1)
#define HRR_RANKS_END UINT64_MAX

struct hrr_ranks;

/* For the supervisor: a descriptor that the workers inherit, or -1. */
int hrr_ranks_create(size_t count, struct hrr_error *error);

struct hrr_ranks *hrr_ranks_join(int descriptor, size_t rank, struct hrr_error *error);

/* Says that this rank has done all that it did before `time_ns`. Time never goes back. */
void hrr_ranks_advance(struct hrr_ranks *ranks, uint64_t time_ns);

/* Waits until the others have come as far. */
void hrr_ranks_await(struct hrr_ranks *ranks);

/* Gives the other ranks a value, which replaces any under the same key. False if there is no room.
 */
bool hrr_ranks_publish(struct hrr_ranks *ranks, struct hrr_hash key, const void *value,
                       size_t size);

/*
 * False if no rank publishes the key. Recorded clocks may disagree by a little, so it lets the
 * others run on until one does. Both functions take NULL for a process that is alone.
 */
bool hrr_ranks_find(struct hrr_ranks *ranks, struct hrr_hash key, void *value, size_t size);
