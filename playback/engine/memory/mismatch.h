/* Tells the user about data that differs. */
#pragma once

#include "playback/engine/memory/state.h"

struct hrr_mismatch {
    const char *subject; /* what was compared, such as "the download" */
    uint64_t size;
    struct hrr_comparison comparison;
    /* Where the first wrong byte came from: in a variable, at a recorded address, or not known. */
    uint64_t variable;
    uint64_t address; /* in a variable, the offset */
};

void hrr_mismatch_report(struct hrr_replay_call *call, const struct hrr_mismatch *mismatch);
