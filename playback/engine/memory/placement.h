/*
 * Device memory at its recorded address, made with HIP's virtual memory functions. The runtime must
 * never be asked to free it. Any thread may call these.
 */
#pragma once

#include "playback/engine/call.h"
#include "playback/engine/memory/mapping.h"

struct hrr_placement;

/* Before the runtime is loaded. */
struct hrr_placement *hrr_placement_new(const struct hrr_replay *replay, struct hrr_error *error);

/* Whether the loaded runtime can place memory. If not, the placement has been freed. */
bool hrr_placement_start(struct hrr_placement *placement, const struct hrr_replay *replay);

/* False, with the reason, if the memory cannot be had there. Replay can go on without. */
bool hrr_placement_take(struct hrr_placement *placement, const struct hrr_placed *memory,
                        struct hrr_error *error);

/* Says that hrr_placement_release() will follow, so that a new allocation there waits for it. */
void hrr_placement_announce_release(struct hrr_placement *placement, uint64_t address);

/* Unless the release is ordered, the memory's device must be idle, and the current one. */
void hrr_placement_release(struct hrr_placement *placement, const struct hrr_placed *memory);

/* Follows streams and captures, as hrr_gate_follow() does. */
void hrr_placement_follow(struct hrr_placement *placement, const struct hrr_replay_call *call);

/* Lets `device` reach what is placed on `peer`, now and later, or stops it. */
void hrr_placement_share(struct hrr_placement *placement, int device, int peer, bool shared);

/* The first byte of the mapping that holds `address`, or 0. */
uint64_t hrr_placement_start_of(struct hrr_placement *placement, uint64_t address);

/* Lets every peer reach some memory, as the runtime does for a copy between devices. */
void hrr_placement_open(struct hrr_placement *placement, uint64_t address);

/* Ends all that is placed on an idle device. */
void hrr_placement_reset(struct hrr_placement *placement, int device);
