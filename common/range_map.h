/*
 * Address ranges that do not overlap, in order. A zeroed map is empty. Every operation takes
 * logarithmic time, and a range stays where it is until it is removed. It takes no lock, and
 * never frees a value.
 */
#pragma once

#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

struct hrr_range {
    uint64_t start; /* must not be changed */
    uint64_t size;  /* may shrink, or grow into free addresses */
    union {
        void *pointer;
        uint64_t number;
    };
};

struct hrr_range_map {
    struct hrr_range_node *root;
    size_t count;
};

/*
 * Fails with HRR_ERROR_INVALID if the range wraps around or overlaps another. An empty range
 * contains no address, but takes up its start.
 */
__attribute__((warn_unused_result)) struct hrr_range *
hrr_range_map_insert(struct hrr_range_map *map, uint64_t start, uint64_t size, void *pointer,
                     struct hrr_error *error);

/* Removes the range that starts at `start`, and returns whether there was one. */
bool hrr_range_map_remove(struct hrr_range_map *map, uint64_t start);

/* Removes each range in the way, whole. Unless `release` is NULL, it gets their pointers. */
void hrr_range_map_remove_overlaps(struct hrr_range_map *map, uint64_t start, uint64_t size,
                                   void (*release)(void *pointer));

/* For maps whose values own nothing. Both cut the ranges in the way, and fail without memory. */
__attribute__((warn_unused_result)) bool hrr_range_map_erase(struct hrr_range_map *map,
                                                             uint64_t start, uint64_t size);
__attribute__((warn_unused_result)) bool
hrr_range_map_assign(struct hrr_range_map *map, uint64_t start, uint64_t size, uint64_t number);

/* The range that contains `address`. */
struct hrr_range *hrr_range_map_find(const struct hrr_range_map *map, uint64_t address);

/* The last range that starts at or below `address`. */
struct hrr_range *hrr_range_map_floor(const struct hrr_range_map *map, uint64_t address);

/* The first range that starts at or above `address`. */
struct hrr_range *hrr_range_map_ceiling(const struct hrr_range_map *map, uint64_t address);

/* The first range that is in the way of inserting this one. */
struct hrr_range *hrr_range_map_overlap(const struct hrr_range_map *map, uint64_t start,
                                        uint64_t size);

/* The range after `range`, or the first for NULL. */
struct hrr_range *hrr_range_map_next(const struct hrr_range_map *map,
                                     const struct hrr_range *range);

void hrr_range_map_free(struct hrr_range_map *map);
