/*
 * Takes checkpoints in the recorded process. The work is done on a thread of our own, so that the
 * program's keeps its device and its last error, and so that a wait can be given up.
 * All of this needs the gate to be closed.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Waits for the devices in use. False if one is still busy after that long. */
bool hrr_keeper_await_idle(unsigned seconds);

/* Whether a wait that was given up is still going on. This one needs no gate. */
bool hrr_keeper_is_waiting(void);

enum hrr_checkpoint_kind {
    HRR_CHECKPOINT_OBJECTS, /* with no contents, and so with no need for idle devices */
    HRR_CHECKPOINT_FIRST,
    HRR_CHECKPOINT_LATER,
};

/* Begins a generation with a checkpoint, and returns its number. A failure stops the recording. */
uint64_t hrr_keeper_checkpoint(enum hrr_checkpoint_kind kind);

void hrr_keeper_after_fork(void);
