/* Copies a decoded call, so that it outlives the decoder, and if need be its bytes. */
#pragma once

#include "archive/read/decoder.h"

/* What is copied with a call. Whatever points elsewhere, such as into the schema, stays as it is.
 */
struct hrr_call_storage {
    size_t item_count;              /* in all its lists and records */
    struct hrr_value_bytes runs[2]; /* that its texts, keys and bytes point into */
};

/* Returns one block for free(), or NULL without memory. */
struct hrr_call *hrr_call_copy(const struct hrr_call *call, const struct hrr_call_storage *storage);
