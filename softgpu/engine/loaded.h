/* Reads a code object as the loader has laid it out. Kernels can overwrite it, so none is trusted.
 */
#pragma once

#include "common/code_object/metadata.h"

struct hrr_loaded {
    const uint8_t *bytes;
    uint64_t size;
};

/* How much of `memory` the code object at its start takes, or 0 if there is none. */
uint64_t hrr_loaded_extent(struct hrr_loaded memory);

/* The name of the kernel whose descriptor is at `offset`, with no NUL. It may be empty. */
const char *hrr_loaded_kernel_name(struct hrr_loaded code, uint64_t offset, size_t *length);

/* NULL on failure. */
struct hrr_metadata *hrr_loaded_metadata(struct hrr_loaded code);
