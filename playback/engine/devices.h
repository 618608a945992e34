/* The GPUs that the loaded runtime offers, beside the recorded ones. */
#pragma once

#include "playback/engine/call.h"
#include "playback/report_store.h"

/* Sets the replay's fields about devices. A runtime that finds none gives a count of 0. */
bool hrr_devices_find(struct hrr_replay *replay, struct hrr_error *error);

#define HRR_XNACK_CAUSE                                                                            \
    "with xnack a kernel may use memory from malloc, which is not recorded: use hipMallocManaged"

/* Whether the recorded kernels could reach all of the program's memory, as from malloc. */
bool hrr_recorded_with_xnack(const struct hrr_replay *replay);

/* The "device" note that has this ordinal, or NULL. */
const struct hrr_value *hrr_recorded_device(const struct hrr_replay *replay, uint64_t ordinal);
