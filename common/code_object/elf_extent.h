#pragma once

#include "common/code_object/span.h"

/* Finds where the ELF file at the start of `span` ends, and proves all of it readable. */
bool hrr_elf_extent(const struct hrr_span *span, size_t *extent, struct hrr_error *error);
