/*
 * Reads ahead, as far as the next check of host memory. A kernel that kept a pointer may need what
 * the CPU wrote there, which the recording noticed only later. Damage only ends the forecast:
 * replay reports it on getting there.
 */
#pragma once

#include "model/attachments.h"
#include "playback/engine/memory/shared/state.h"

struct hrr_coming_change {
    struct hrr_attachment attachment;
    uint64_t order; /* at which the recording noticed it */
    struct hrr_coming_change *next;
};

/* Hands over the changes that this launch was the first to pass by. False is reported. */
bool hrr_forecast_take_launch(struct hrr_replay_call *call, uint64_t launch,
                              struct hrr_coming_change **changes);

/* Shows the coming changes in the sources of uploads, until the next call. */
bool hrr_forecast_sources(struct hrr_replay_call *call, struct hrr_coming_change **changes);

/* The recorded time of that check, or 0 if there is none. */
uint64_t hrr_forecast_next_check_ns(struct hrr_replay_call *call);
