/* Follows the program's roctx ranges and marks, and passes them on to the roctx library. */
#pragma once

#include "runtime/call.h"

#include <stdatomic.h>

extern atomic_bool hrr_ranges_are_used;

/* On the entry of a call: if it queues work, attaches the open ranges and the latest marks. */
void hrr_ranges_attach(struct hrr_capture_call *call);

/* What to give a program that has looked up `name` and found `address`. */
void *hrr_ranges_redirect(const char *name, void *address);

void hrr_ranges_after_fork(void);
