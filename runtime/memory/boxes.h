/* Reading boxes of the program's memory, and attaching what is found to a call. */
#pragma once

#include "model/attachments.h"
#include "runtime/call.h"

static inline uint8_t *hrr_memory_at(uint64_t address)
{
    return (uint8_t *)(uintptr_t)address;
}

bool hrr_box_is_readable(const struct hrr_box *box);
struct hrr_hash hrr_box_hash(const struct hrr_box *box);

/* Gives an attachment its `data`: its box, whose first byte is at `bytes`. False once stopped. */
bool hrr_box_store(struct hrr_attachment *attachment, const void *bytes);

void hrr_attach(struct hrr_capture_call *call, const struct hrr_attachment *attachment);

/* Both of those. */
void hrr_attach_box(struct hrr_capture_call *call, struct hrr_attachment *attachment,
                    const void *bytes);
