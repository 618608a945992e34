/* Compressed bundles, which clang writes under --offload-compress. */
#pragma once

#include "common/buffer.h"
#include "common/code_object/span.h"

#define HRR_COMPRESSED_MAGIC "CCOB"

/* Fills the empty `plain` with what the compressed bundle at the start of `span` holds. */
bool hrr_bundle_decompress(const struct hrr_span *span, struct hrr_buffer *plain,
                           struct hrr_error *error);
