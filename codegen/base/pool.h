/*
 * Memory that lasts for one run of the generator. Nothing is written until all output is ready,
 * so a run that finds no memory loses nothing by ending there, with status 2: these never fail.
 */
#pragma once

#include "common/buffer.h"
#include "common/string_map.h"

#define HRR_NEW(type) ((type *)hrr_pool_array(1, sizeof(type)))

/* Zeroed. */
__attribute__((returns_nonnull)) void *hrr_pool_array(size_t count, size_t item_size);
__attribute__((returns_nonnull)) char *hrr_pool_slice(const char *text, size_t length);
__attribute__((returns_nonnull)) char *hrr_pool_copy(const char *text);
__attribute__((returns_nonnull)) char *hrr_pool_printf(const char *format, ...) HRR_PRINTF(1, 2);

/* Moves a buffer's text into the pool, and frees the buffer. */
__attribute__((returns_nonnull)) char *hrr_pool_adopt(struct hrr_buffer *buffer);

/* Ends every allocation, list and index. */
void hrr_pool_release(void);

/* Pointers in order. A zeroed list is empty. */
struct hrr_list {
    void **items;
    size_t count;
    size_t capacity;
};

void hrr_list_add(struct hrr_list *list, const void *item);

/* The place of a string in a list of strings, from 1; 0 if it is not there. */
size_t hrr_list_place(struct hrr_list strings, const char *text);
bool hrr_list_holds(struct hrr_list strings, const char *text);

/* Splits text at a separator, and leaves out empty pieces. */
struct hrr_list hrr_list_split(const char *text, char separator);

/* Pointers by name. A zeroed index is empty. */
struct hrr_index {
    struct hrr_string_map *map;
};

void hrr_index_put(struct hrr_index *index, const char *name, const void *item);
void *hrr_index_get(const struct hrr_index *index, const char *name);
bool hrr_index_has(const struct hrr_index *index, const char *name);

/* The names that either holds, in strcmp order. */
struct hrr_list hrr_index_names_of_both(const struct hrr_index *one, const struct hrr_index *other);

/* Both are in the strcmp order of the names. */
struct hrr_list hrr_index_names(const struct hrr_index *index);
struct hrr_list hrr_index_items(const struct hrr_index *index);
