/*
 * Many allocations that end together. A zeroed arena is empty. Memory comes zeroed and aligned
 * for any type, and never moves. Without memory a function returns NULL and sets `failed`.
 */
#pragma once

#include "common/error.h"

#include <stddef.h>

struct hrr_arena {
    struct hrr_arena_block *newest;
    bool failed;
};

void *hrr_arena_alloc(struct hrr_arena *arena, size_t size);
void *hrr_arena_array(struct hrr_arena *arena, size_t count, size_t item_size);

/* A NUL follows the copy, so this also makes a string of a slice of text. */
void *hrr_arena_copy(struct hrr_arena *arena, const void *data, size_t size);

char *hrr_arena_strdup(struct hrr_arena *arena, const char *text);
char *hrr_arena_printf(struct hrr_arena *arena, const char *format, ...) HRR_PRINTF(2, 3);

/* Ends every allocation, but keeps some memory for the next ones. */
void hrr_arena_reset(struct hrr_arena *arena);

void hrr_arena_free(struct hrr_arena *arena);
