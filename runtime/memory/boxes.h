/* Reading boxes of the program's memory, and attaching them to a call (docs/notes.md). */
#pragma once

#include "common/hash.h"
#include "model/api/box.h"
#include "runtime/call.h"

static inline uint8_t *hrr_memory_at(uint64_t address)
{
    return (uint8_t *)(uintptr_t)address;
}

bool hrr_box_is_readable(const struct hrr_box *box);
struct hrr_hash hrr_box_hash(const struct hrr_box *box);

/*
 * Stores a box whose first byte is at `bytes`, and starts its attachment. The caller may add keys,
 * and then ends the record. NULL if the recording has stopped. Bytes that are `changing` cost a
 * copy; a program has no right to change what a blocking copy reads.
 */
struct hrr_encoder *hrr_box_attach_open(struct hrr_capture_call *call, const char *name,
                                        const struct hrr_box *box, const void *bytes, bool changing,
                                        struct hrr_hash *hash);

/* The whole attachment. Returns the hash of the box. */
struct hrr_hash hrr_box_attach(struct hrr_capture_call *call, const char *name,
                               const struct hrr_box *box, const void *bytes, bool changing);
