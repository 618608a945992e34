/* Open addressing with linear probing, at most half full. */
#include "common/map.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 16
};

/* Keys are often aligned addresses, so every bit is mixed down (the SplitMix64 finaliser). */
static size_t home_of(const struct hrr_map *map, uint64_t key)
{
    key = (key ^ (key >> 30)) * 0xbf58476d1ce4e5b9;
    key = (key ^ (key >> 27)) * 0x94d049bb133111eb;
    return (key ^ (key >> 31)) & (map->capacity - 1);
}

/* The slot that holds `key`, or the free one where it would go. */
static struct hrr_map_entry *slot_for(const struct hrr_map *map, uint64_t key)
{
    size_t index = home_of(map, key);

    while (map->slots[index].key != 0 && map->slots[index].key != key)
        index = (index + 1) & (map->capacity - 1);
    return &map->slots[index];
}

static bool grow(struct hrr_map *map)
{
    struct hrr_map grown = *map;

    grown.capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY;
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t index = 0; index < map->capacity; index++) {
        if (map->slots[index].key != 0)
            *slot_for(&grown, map->slots[index].key) = map->slots[index];
    }
    free(map->slots);
    *map = grown;
    return true;
}

struct hrr_map_entry *hrr_map_find(const struct hrr_map *map, uint64_t key)
{
    struct hrr_map_entry *slot;

    if (key == 0)
        return map->has_zero ? (struct hrr_map_entry *)&map->zero : NULL;
    if (!map->capacity)
        return NULL;
    slot = slot_for(map, key);
    return slot->key == key ? slot : NULL;
}

struct hrr_map_entry *hrr_map_insert(struct hrr_map *map, uint64_t key)
{
    struct hrr_map_entry *entry = hrr_map_find(map, key);

    if (entry)
        return entry;
    if (key == 0) {
        map->has_zero = true;
        entry = &map->zero;
    } else {
        if (map->count >= map->capacity / 2 && !grow(map))
            return NULL;
        entry = slot_for(map, key);
    }
    *entry = (struct hrr_map_entry){.key = key};
    map->count++;
    return entry;
}

void *hrr_map_get(const struct hrr_map *map, uint64_t key)
{
    const struct hrr_map_entry *entry = hrr_map_find(map, key);

    return entry ? entry->pointer : NULL;
}

void *hrr_map_object(struct hrr_map *map, uint64_t key, size_t size)
{
    void *object = hrr_map_get(map, key);

    if (object)
        return object;
    object = calloc(1, size);
    if (object && hrr_map_put(map, key, object))
        return object;
    free(object);
    return NULL;
}

bool hrr_map_put(struct hrr_map *map, uint64_t key, void *pointer)
{
    struct hrr_map_entry *entry = hrr_map_insert(map, key);

    if (entry)
        entry->pointer = pointer;
    return entry != NULL;
}

/* Moves back each later entry that a probe could no longer reach across the hole. */
static void close_hole(struct hrr_map *map, size_t hole)
{
    size_t mask = map->capacity - 1;

    for (size_t index = (hole + 1) & mask; map->slots[index].key != 0; index = (index + 1) & mask) {
        size_t from_home = (index - home_of(map, map->slots[index].key)) & mask;

        if (from_home >= ((index - hole) & mask)) {
            map->slots[hole] = map->slots[index];
            hole = index;
        }
    }
    map->slots[hole].key = 0;
}

bool hrr_map_remove(struct hrr_map *map, uint64_t key)
{
    const struct hrr_map_entry *entry = hrr_map_find(map, key);

    if (!entry)
        return false;
    if (key == 0)
        map->has_zero = false;
    else
        close_hole(map, (size_t)(entry - map->slots));
    map->count--;
    return true;
}

struct hrr_map_entry *hrr_map_next(const struct hrr_map *map, const struct hrr_map_entry *entry)
{
    if (entry == &map->zero)
        return NULL;
    for (size_t index = entry ? (size_t)(entry - map->slots) + 1 : 0; index < map->capacity;
         index++) {
        if (map->slots[index].key != 0)
            return &map->slots[index];
    }
    return hrr_map_find(map, 0);
}

void hrr_map_free(struct hrr_map *map)
{
    free(map->slots);
    *map = (struct hrr_map){0};
}

void hrr_map_free_objects(struct hrr_map *map)
{
    for (struct hrr_map_entry *entry = NULL; (entry = hrr_map_next(map, entry));)
        free(entry->pointer);
    hrr_map_free(map);
}
