/* The program's own memory, which the runtime registers with the GPUs. */
#pragma once

#include "softgpu/memory/space.h"

/* The mapping of the pinned bytes that the CPU knows by the address `host`. */
bool hrr_pinned_find(uint64_t host, struct hrr_mapping *found);
