/*
 * The calls that a lane remembers, so that making one again takes two short records. A hash of its
 * inputs gives a call its slot. It gets in once it has missed twice with no hit between, so calls
 * that never repeat cost no memory.
 */
#pragma once

#include "archive/encoder.h"
#include "archive/format.h"

/* A call as the lane's records give it, without its times. */
struct hrr_encoded_call {
    uint32_t function;
    bool local;
    struct hrr_encoder inputs;
    struct hrr_encoder outputs;
};

struct hrr_written_call {
    uint64_t serial; /* no other call that this process has remembered has it */
    uint32_t function;
    uint16_t input_size;
    uint16_t output_size;
    bool local;
    uint8_t bytes[]; /* the inputs, then the outputs */
};

struct hrr_repeats {
    struct hrr_repeat_slot {
        struct hrr_written_call *call; /* or NULL */
        uint64_t candidate;            /* the hash of the last call that missed */
    } slots[HRR_REPEAT_SLOTS];
};

void hrr_repeats_free(struct hrr_repeats *repeats);

/* For a call that its slot does not hold: returns whether the slot holds it now. */
bool hrr_repeats_offer(struct hrr_repeat_slot *slot, const struct hrr_encoded_call *call);

/* Shorter values go by bytes: they were stored singly just now, and a wider load would stall. */
#define HRR_FEW_BYTES 8

static inline struct hrr_repeat_slot *hrr_repeats_slot(struct hrr_repeats *repeats,
                                                       const struct hrr_encoded_call *call)
{
    uint32_t hash = call->function;

    if (call->inputs.size >= HRR_FEW_BYTES) {
        hash = hrr_check(call->inputs.data, call->inputs.size, hash);
    } else {
        for (size_t i = 0; i < call->inputs.size; i++)
            hash = hash * 613 + call->inputs.data[i];
    }
    return &repeats->slots[hash * 0x9e3779b1U >> (32 - HRR_REPEAT_SLOT_BITS)];
}

static inline bool hrr_encoder_holds(const struct hrr_encoder *encoder, const uint8_t *bytes,
                                     size_t size)
{
    if (encoder->size != size)
        return false;
    if (size >= HRR_FEW_BYTES)
        return memcmp(encoder->data, bytes, size) == 0;
    while (size > 0 && encoder->data[size - 1] == bytes[size - 1])
        size--;
    return size == 0;
}

static inline bool hrr_repeats_entry(const struct hrr_written_call *written,
                                     const struct hrr_encoded_call *call)
{
    return written && written->function == call->function && written->local == call->local &&
           hrr_encoder_holds(&call->inputs, written->bytes, written->input_size);
}

static inline bool hrr_repeats_return(const struct hrr_written_call *written,
                                      const struct hrr_encoded_call *call)
{
    return hrr_encoder_holds(&call->outputs, written->bytes + written->input_size,
                             written->output_size);
}
