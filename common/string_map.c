#include "common/string_map.h"

#include "common/hash.h"

#include <stdlib.h>
#include <string.h>

static uint64_t hash_of(const char *key)
{
    return hrr_hash_bytes(key, strlen(key)).low;
}

struct hrr_string_map_entry *hrr_string_map_find(const struct hrr_string_map *map, const char *key)
{
    struct hrr_string_map_entry *entry = hrr_map_get(&map->by_hash, hash_of(key));

    while (entry && strcmp(entry->key, key) != 0)
        entry = entry->same_hash;
    return entry;
}

struct hrr_string_map_entry *hrr_string_map_insert(struct hrr_string_map *map, const char *key)
{
    struct hrr_string_map_entry *entry = hrr_string_map_find(map, key);
    size_t key_size = strlen(key) + 1;
    struct hrr_map_entry *chain;

    if (entry)
        return entry;
    entry = calloc(1, sizeof *entry + key_size);
    chain = entry ? hrr_map_insert(&map->by_hash, hash_of(key)) : NULL;
    if (!chain) {
        free(entry);
        return NULL;
    }
    memcpy(entry->key, key, key_size);
    entry->same_hash = chain->pointer;
    chain->pointer = entry;
    *(map->last ? &map->last->next : &map->first) = entry;
    map->last = entry;
    map->count++;
    return entry;
}

void *hrr_string_map_get(const struct hrr_string_map *map, const char *key)
{
    const struct hrr_string_map_entry *entry = hrr_string_map_find(map, key);

    return entry ? entry->pointer : NULL;
}

bool hrr_string_map_put(struct hrr_string_map *map, const char *key, void *pointer)
{
    struct hrr_string_map_entry *entry = hrr_string_map_insert(map, key);

    if (entry)
        entry->pointer = pointer;
    return entry != NULL;
}

void hrr_string_map_free(struct hrr_string_map *map)
{
    while (map->first) {
        struct hrr_string_map_entry *entry = map->first;

        map->first = entry->next;
        free(entry);
    }
    hrr_map_free(&map->by_hash);
    *map = (struct hrr_string_map){0};
}
