#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Writes "FILE:LINE" for the instruction at a code object's virtual `address`. Returns false if
 * the object has no debug information about it.
 */
bool hrr_source_line(void *object, size_t object_size, uint64_t address, char *text,
                     size_t text_size);
