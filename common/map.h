/*
 * A hash map from any 64-bit key, 0 included, to a pointer or a number. A zeroed map is empty.
 * Adding or removing a key moves entries. It takes no lock.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hrr_map_entry {
    uint64_t key;
    union {
        void *pointer;
        uint64_t number;
    };
};

struct hrr_map {
    struct hrr_map_entry *slots; /* key 0 marks a free slot, so that key's entry is kept apart */
    size_t capacity;
    size_t count;
    struct hrr_map_entry zero;
    bool has_zero;
};

struct hrr_map_entry *hrr_map_find(const struct hrr_map *map, uint64_t key);

/* The key's entry, added with a zero value if it had none. NULL without memory. */
__attribute__((warn_unused_result)) struct hrr_map_entry *hrr_map_insert(struct hrr_map *map,
                                                                         uint64_t key);

/* The key's pointer, or NULL. */
void *hrr_map_get(const struct hrr_map *map, uint64_t key);

/* The same, but one that is missing is made of `size` zeros, for free(). NULL without memory. */
void *hrr_map_object(struct hrr_map *map, uint64_t key, size_t size);

/* Sets the key's pointer. False without memory. */
__attribute__((warn_unused_result)) bool hrr_map_put(struct hrr_map *map, uint64_t key,
                                                     void *pointer);

/* Returns whether the key was there. */
bool hrr_map_remove(struct hrr_map *map, uint64_t key);

/*
 * The entry after `entry`, or the first for NULL, in no useful order:
 *
 *     for (entry = hrr_map_next(map, NULL); entry; entry = hrr_map_next(map, entry))
 */
struct hrr_map_entry *hrr_map_next(const struct hrr_map *map, const struct hrr_map_entry *entry);

void hrr_map_free(struct hrr_map *map);

/* The same, after passing each pointer to free(). */
void hrr_map_free_objects(struct hrr_map *map);
