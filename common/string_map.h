/*
 * A hash map from strings, which it copies, to a pointer or a number. A zeroed map is empty.
 * Entries never move, and are linked in the order in which they were added:
 *
 *     for (entry = map->first; entry; entry = entry->next)
 */
#pragma once

#include "common/map.h"

struct hrr_string_map_entry {
    union {
        void *pointer;
        uint64_t number;
    };
    struct hrr_string_map_entry *next;
    struct hrr_string_map_entry *same_hash;
    char key[];
};

struct hrr_string_map {
    struct hrr_string_map_entry *first;
    struct hrr_string_map_entry *last;
    size_t count;
    struct hrr_map by_hash;
};

struct hrr_string_map_entry *hrr_string_map_find(const struct hrr_string_map *map, const char *key);

/* The key's entry, added with a zero value if it had none. NULL without memory. */
__attribute__((warn_unused_result)) struct hrr_string_map_entry *
hrr_string_map_insert(struct hrr_string_map *map, const char *key);

/* The key's pointer, or NULL. */
void *hrr_string_map_get(const struct hrr_string_map *map, const char *key);

/* Sets the key's pointer. False without memory. */
__attribute__((warn_unused_result)) bool hrr_string_map_put(struct hrr_string_map *map,
                                                            const char *key, void *pointer);

void hrr_string_map_free(struct hrr_string_map *map);
