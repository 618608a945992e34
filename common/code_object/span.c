#include "common/code_object/span.h"

#include "common/probe.h"

#include <inttypes.h>
#include <string.h>

bool hrr_span_require(const struct hrr_span *span, uint64_t offset, uint64_t size, const char *what,
                      struct hrr_error *error)
{
    size_t to_end_of_memory = UINTPTR_MAX - (uintptr_t)span->data;
    size_t limit = span->size < to_end_of_memory ? span->size : to_end_of_memory;
    enum hrr_probe probe = HRR_PROBE_READABLE;

    if (offset > limit || size > limit - offset)
        probe = HRR_PROBE_UNREADABLE;
    else if (span->unproven)
        probe = hrr_probe_range(span->data + offset, size);

    if (probe == HRR_PROBE_UNAVAILABLE)
        return hrr_fail(error, HRR_ERROR_SYSTEM,
                        "memory cannot be probed, because process_vm_readv is forbidden");
    if (probe == HRR_PROBE_UNREADABLE)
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
