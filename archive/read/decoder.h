/* Turns bytes into values, which point into those bytes, the schema and the decoder's arena. */
#pragma once

#include "archive/read/schema.h"

struct hrr_decoder {
    const struct hrr_schema *schema;
    const uint8_t *next;
    const uint8_t *end;
    struct hrr_arena arena;
    size_t value_count; /* in the arena */
    size_t value_limit;
    /* The items of the containers that are still open. */
    struct hrr_value *stack;
    size_t stack_size, stack_capacity;
    /* Why the last function below returned false. It names no place. */
    struct hrr_error error;
};

static inline void hrr_decoder_feed(struct hrr_decoder *decoder, const uint8_t *data, size_t size)
{
    decoder->next = data;
    decoder->end = data + size;
    decoder->stack_size = 0;
}

/* Ends the life of all values. */
void hrr_decoder_reset(struct hrr_decoder *decoder);
void hrr_decoder_free(struct hrr_decoder *decoder);

/* One value of the numbered type, or ABSENT if no bytes are left. */
bool hrr_decode_value(struct hrr_decoder *decoder, int64_t type, struct hrr_value *value);

/* All the bytes that are left: as a struct's fields, as keys and values, or as plain values. */
bool hrr_decode_fields(struct hrr_decoder *decoder, const struct hrr_schema_type *type,
                       struct hrr_value *record);
bool hrr_decode_pairs(struct hrr_decoder *decoder, struct hrr_value *record);
bool hrr_decode_list(struct hrr_decoder *decoder, struct hrr_value *list);
