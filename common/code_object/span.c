#include "common/code_object/span.h"

#include "common/probe.h"

#include <inttypes.h>
#include <string.h>

bool hrr_span_require(const struct hrr_span *span, uint64_t offset, uint64_t size, const char *what,
                      struct hrr_error *error)
{
    size_t to_end_of_memory = UINTPTR_MAX - (uintptr_t)span->data;
    size_t limit = span->size < to_end_of_memory ? span->size : to_end_of_memory;

    if (offset > limit || size > limit - offset ||
        (span->unproven && !hrr_probe_range(span->data + offset, size)))
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "%s (%" PRIu64 " bytes at offset %" PRIu64 ") reaches beyond %s", what,
                        size, offset, span->unproven ? "readable memory" : "the end");
    return true;
}

bool hrr_span_copy(const struct hrr_span *span, uint64_t offset, void *copy, size_t size,
                   const char *what, struct hrr_error *error)
{
    if (!hrr_span_require(span, offset, size, what, error))
        return false;
    memcpy(copy, span->data + offset, size);
    return true;
}
