/* Writes an offload bundle: the form in which every HIP release takes registered code. */
#pragma once

#include "common/buffer.h"

#define HRR_BUNDLE_ENTRIES 32

struct hrr_bundle_entry {
    char name[128];
    const void *data;
    size_t size;
};

struct hrr_bundle {
    struct hrr_bundle_entry entries[HRR_BUNDLE_ENTRIES];
    size_t count;
};

/* Borrows the code object. An empty `name` is taken from its header. */
bool hrr_bundle_add(struct hrr_bundle *bundle, const char *name, const void *data, size_t size,
                    struct hrr_error *error);

bool hrr_bundle_has(const struct hrr_bundle *bundle, const char *name);

bool hrr_bundle_write(const struct hrr_bundle *bundle, struct hrr_buffer *out,
                      struct hrr_error *error);
