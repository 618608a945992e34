#include "common/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_SIZE = 32 * 1024,
    ALIGNMENT = alignof(max_align_t)
};

struct hrr_arena_block {
    struct hrr_arena_block *older;
    size_t used;
    size_t capacity;
    alignas(ALIGNMENT) uint8_t bytes[];
};

static void *fail(struct hrr_arena *arena)
{
    arena->failed = true;
    return NULL;
}

static struct hrr_arena_block *add_block(struct hrr_arena *arena, size_t size)
{
    size_t capacity = size > BLOCK_SIZE ? size : BLOCK_SIZE;
    struct hrr_arena_block *block = calloc(1, sizeof *block + capacity);
    struct hrr_arena_block **link = &arena->newest;

    if (!block)
        return NULL;
    /* A block for one large allocation goes behind the one that still has room. */
    if (size > BLOCK_SIZE && arena->newest)
        link = &arena->newest->older;
    *block = (struct hrr_arena_block){.older = *link, .capacity = capacity};
    *link = block;
    return block;
}

void *hrr_arena_alloc(struct hrr_arena *arena, size_t size)
{
    struct hrr_arena_block *block = arena->newest;
    void *memory;

    if (size > PTRDIFF_MAX / 2)
        return fail(arena);
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!block || block->capacity - block->used < size)
        block = add_block(arena, size);
    if (!block)
        return fail(arena);
    memory = block->bytes + block->used;
    block->used += size;
    return memory;
}

void *hrr_arena_array(struct hrr_arena *arena, size_t count, size_t item_size)
{
    size_t size;

    if (__builtin_mul_overflow(count, item_size, &size))
        return fail(arena);
    return hrr_arena_alloc(arena, size);
}

void *hrr_arena_copy(struct hrr_arena *arena, const void *data, size_t size)
{
    void *copy = size < SIZE_MAX ? hrr_arena_alloc(arena, size + 1) : fail(arena);

    if (copy && size)
        memcpy(copy, data, size);
    return copy;
}

char *hrr_arena_strdup(struct hrr_arena *arena, const char *text)
{
    return hrr_arena_copy(arena, text, strlen(text));
}

char *hrr_arena_printf(struct hrr_arena *arena, const char *format, ...)
{
    va_list arguments;
    char *text;
    int length;

    va_start(arguments, format);
    length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    text = length < 0 ? fail(arena) : hrr_arena_alloc(arena, (size_t)length + 1);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

static void free_blocks(struct hrr_arena_block *block)
{
    while (block) {
        struct hrr_arena_block *older = block->older;

        free(block);
        block = older;
    }
}

void hrr_arena_reset(struct hrr_arena *arena)
{
    arena->failed = false;
    if (!arena->newest)
        return;
    free_blocks(arena->newest->older);
    arena->newest->older = NULL;
    /* Wiping now, and not on reuse, shows up any pointer that wrongly outlives the reset. */
    memset(arena->newest->bytes, 0, arena->newest->used);
    arena->newest->used = 0;
}

void hrr_arena_free(struct hrr_arena *arena)
{
    free_blocks(arena->newest);
    *arena = (struct hrr_arena){0};
}
