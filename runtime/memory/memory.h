/*
 * Records the data that calls move, as the attachments of docs/notes.md. docs/memory.md explains
 * the moments at which bytes are taken. The steps below come in this order for every call that is
 * recorded and does not have the trait `local`; for those that do, they may be left out.
 */
#pragma once

#include "runtime/call.h"

/* While the inputs are walked: the readable bytes of one kernel argument, or of a packed set. */
void hrr_capture_memory_argument(struct hrr_capture_call *call, const void *data, size_t size);

/* The inputs are walked. It may keep a lock until hrr_capture_memory_entered(). */
void hrr_capture_memory_before(struct hrr_capture_call *call);

/* The entry is committed, and the call not yet forwarded. Not needed if `observation` is NULL. */
void hrr_capture_memory_entered(struct hrr_capture_call *call);

/* The return has taken its order, and the outputs are walked. */
void hrr_capture_memory_after(struct hrr_capture_call *call);

/*
 * 0 while every launch must be observed. Otherwise a launch needs none of those steps if one with
 * the same values has been through them, and this had the same value before and after.
 */
uint64_t hrr_capture_memory_quiet_epoch(void);

/* Whether any stream is being captured. It takes no lock. */
bool hrr_capture_memory_is_capturing(void);

/* For a checkpoint, with no call under way. The first finds pointers to host memory in `data`. */
void hrr_capture_memory_expose(const void *data, size_t size);

/* The copy that the allocation at `address` is compared with, or NULL. */
const void *hrr_capture_memory_shadow(uint64_t address, bool *is_exposed);
