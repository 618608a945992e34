/* Kernels that calls have used. */
#pragma once

#include "runtime/call.h"

struct hrr_argument_place {
    uint32_t offset;
    uint32_t size;
};

/* Noted, constant, and alive as long as the process. */
struct hrr_capture_kernel {
    uint64_t id;
    bool is_described;  /* if not, its arguments are unknown */
    size_t packed_size; /* where its last explicit argument ends */
    size_t argument_count;
    struct hrr_argument_place arguments[];
};

/* The kernel behind a host stub or a function handle, noted with its code; NULL if unknown. */
const struct hrr_capture_kernel *hrr_kernel_find(const void *handle);

/* The same if this thread has found it lately, so that there is nothing to note; else NULL. */
const struct hrr_capture_kernel *hrr_kernel_find_cached(const void *handle);

void hrr_kernel_after_fork(void);
