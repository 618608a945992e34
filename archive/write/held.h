/*
 * A descriptor that stays open inside someone else's program. The program may close it and open
 * its own file under the same number, so it is checked before each use.
 */
#pragma once

#include "common/error.h"

#include <sys/types.h>

struct hrr_held {
    int descriptor; /* -1 for none */
    dev_t device;
    ino_t inode;
};

/* Takes over `descriptor`. If that is -1, it fails and leaves errno as it is. */
bool hrr_held_adopt(struct hrr_held *held, int descriptor);

bool hrr_held_check(const struct hrr_held *held, struct hrr_error *error);

/* Async-signal-safe. */
void hrr_held_close(struct hrr_held *held);
