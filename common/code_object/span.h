/* Bytes whose end is known, or else found out by probing. All parsers here read through one. */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

/* A compressed bundle may grow to this size. */
#define HRR_IMAGE_LIMIT ((size_t)8 << 30)

struct hrr_span {
    const uint8_t *data;
    size_t size;   /* never read beyond this */
    bool unproven; /* even bytes below `size` may be unreadable */
};

/* Succeeds if these bytes may be read. `what` names them in the error. */
bool hrr_span_require(const struct hrr_span *span, uint64_t offset, uint64_t size, const char *what,
                      struct hrr_error *error);

bool hrr_span_copy(const struct hrr_span *span, uint64_t offset, void *copy, size_t size,
                   const char *what, struct hrr_error *error);
