/*
 * Which live bytes copies and fills have given a value. If such a byte still holds what new memory
 * was filled with, it is not padding: the runtime has lost a write.
 */
#pragma once

#include "common/range_map.h"
#include "playback/engine/call.h"

/* A zeroed one is empty. */
struct hrr_given {
    struct hrr_range_map ranges;
};

/* Both report a lack of memory. */
bool hrr_given_forget(struct hrr_given *given, struct hrr_replay_call *call, uint64_t live,
                      uint64_t size);
bool hrr_given_follow(struct hrr_given *given, struct hrr_replay_call *call);

bool hrr_given_holds(const struct hrr_given *given, uint64_t live);
