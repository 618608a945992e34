/* Turns bytes into values, which point into those bytes, the schema and the decoder. */
#pragma once

#include "archive/read/schema.h"

struct hrr_value_bytes {
    const uint8_t *data;
    size_t size;
};

struct hrr_decoder {
    const struct hrr_schema *schema;
    const uint8_t *next;
    const uint8_t *end;
    size_t value_count; /* since the last reset */
    size_t value_limit;
    /* Items go here while they fit, which is enough for most calls, and then into the arena. */
    size_t first_items_used;
    struct hrr_value first_items[64];
    struct hrr_arena arena;
    /* The items of the containers that are still open. */
    struct hrr_value *stack;
    size_t stack_size, stack_capacity;
    /* Why the last function below returned false. It names no place. */
    struct hrr_error error;
};

/* Ends the life of all values. */
static inline void hrr_decoder_reset(struct hrr_decoder *decoder)
{
    decoder->value_count = decoder->first_items_used = decoder->stack_size = 0;
    if (decoder->arena.newest)
        hrr_arena_reset(&decoder->arena);
}

void hrr_decoder_free(struct hrr_decoder *decoder);

/* All the bytes, as keys and values or as plain values. */
bool hrr_decode_pairs(struct hrr_decoder *decoder, struct hrr_value_bytes bytes,
                      struct hrr_value *record);
bool hrr_decode_list(struct hrr_decoder *decoder, struct hrr_value_bytes bytes,
                     struct hrr_value *list);

/* Fills the call's inputs, result and outputs, which must be zeroed. */
bool hrr_decode_parameters(struct hrr_decoder *decoder, const struct hrr_schema_function *function,
                           struct hrr_value_bytes entry, struct hrr_value_bytes returned,
                           struct hrr_call *call);
