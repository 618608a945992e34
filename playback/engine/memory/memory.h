/*
 * The recorded program's memory: where each allocation lives now, what the host wrote, and what it
 * must read back. Each function that takes a call belongs to one phase of it
 * (playback/engine/call.h).
 */
#pragma once

#include "common/range_map.h"
#include "playback/engine/call.h"
#include "playback/engine/code/layout.h"
#include "playback/engine/memory/origin.h"

/* Runs before the runtime is loaded, while the recorded addresses are most likely to be free. */
struct hrr_replay_memory *hrr_replay_memory_new(struct hrr_replay *replay, struct hrr_error *error);

/* REBUILD, first: acts on what capture attached to the entry. Calls that are not made come too. */
bool hrr_replay_memory_before(struct hrr_replay_call *call);

/* REBUILD: the live address for an input. */
bool hrr_replay_memory_address(struct hrr_replay_call *call, const struct hrr_slot *slot,
                               uint64_t recorded, void **live);

/*
 * REBUILD: translates the pointers and texture handles in a kernel's packed arguments, in place.
 * `layout` is NULL if it is not known.
 */
bool hrr_replay_memory_arguments(struct hrr_replay_call *call,
                                 const struct hrr_kernel_layout *layout, void *data, size_t size);

/* REBUILD, last: the arguments are whole, and the call will be made. */
bool hrr_replay_memory_rebuilt(struct hrr_replay_call *call);

/* INVOKE: hrr_replay_invoke(), or what stands in for it, as with pooled memory. */
bool hrr_replay_memory_invoke(struct hrr_replay_call *call);

/* COMPARE, first: binds new allocations and checks data. The status is the recorded one. */
bool hrr_replay_memory_after(struct hrr_replay_call *call);

/* COMPARE: whether an output that is an address stands for the recorded one. */
bool hrr_replay_memory_same_address(struct hrr_replay_call *call, uint64_t recorded, uint64_t live);

/*
 * COMPARE, in place of hrr_replay_memory_after(), for a call that was dropped, skipped or refused,
 * that ended otherwise than recorded, or that the recording never saw return.
 */
void hrr_replay_memory_abandon(struct hrr_replay_call *call);

/* The last call is over, and the devices are idle. */
void hrr_replay_memory_finish(struct hrr_replay *replay);

/* The GPU has faulted. Any thread may say so. */
void hrr_replay_memory_faulted(struct hrr_replay *replay);

/* The live allocation that holds a live address. Any thread may ask, the software GPU's too. */
bool hrr_replay_memory_origin(struct hrr_replay *replay, uint64_t live,
                              struct hrr_allocation_origin *origin);

/* With tools: the lowest memory in a live range that kernels can reach, and its recorded start. */
bool hrr_replay_memory_reachable(struct hrr_replay *replay, uint64_t live, uint64_t size,
                                 struct hrr_range *found);

/* The live form of a recorded address, or 0. Only in its turn may a thread ask. */
uint64_t hrr_replay_memory_to_live(const struct hrr_replay *replay, uint64_t recorded);

/* Whether the recording compares the host allocation at a recorded address with a copy. */
bool hrr_replay_memory_is_watched(const struct hrr_replay *replay, uint64_t recorded,
                                  bool *is_exposed);

/* Turns the live pointers and texture handles in `data` into recorded ones, from any thread. */
void hrr_replay_memory_to_recorded(struct hrr_replay *replay, void *data, size_t size);
