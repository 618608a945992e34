/* Zeroed memory that the supervisor and its workers share. Untouched pages cost nothing. */
#pragma once

#include "common/error.h"

#include <stddef.h>

/* Returns a descriptor, which closes on exec, or -1. */
int hrr_shared_memory_create(const char *name, size_t size, struct hrr_error *error);

/* Fails unless the memory has exactly this size. Undo it with munmap. */
void *hrr_shared_memory_map(int descriptor, size_t size, struct hrr_error *error);
