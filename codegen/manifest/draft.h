/* The entries that the manifest lacks, with their likely annotations, for a person to check. */
#pragma once

#include "codegen/manifest/manifest.h"

/* A tree of YAML maps. A zeroed one is empty. */
struct hrr_draft {
    const char *value; /* of a leaf */
    struct hrr_index children;
};

/* `path` is keys with slashes between, such as "real/hipFree/params/ptr". */
void hrr_draft_put(struct hrr_draft *draft, const char *path, const char *value);

/* Prints it, if it is not empty, and says which of its entries `manifest` has begun already. */
void hrr_draft_print(const struct hrr_draft *draft, const struct hrr_manifest *manifest);
