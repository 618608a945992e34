/* An AVL tree by start address. Its height, and so the recursion, stays below 100. */
#include "common/range_map.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LOWER,
    HIGHER
};

struct hrr_range_node {
    struct hrr_range range;
    struct hrr_range_node *child[2];
    int height;
};

static int height_of(const struct hrr_range_node *node)
{
    return node ? node->height : 0;
}

static void update_height(struct hrr_range_node *node)
{
    int lower = height_of(node->child[LOWER]);
    int higher = height_of(node->child[HIGHER]);

    node->height = 1 + (lower > higher ? lower : higher);
}

/* Makes the child on `side` the root of this subtree. */
static struct hrr_range_node *lift(struct hrr_range_node *node, int side)
{
    struct hrr_range_node *child = node->child[side];

    node->child[side] = child->child[!side];
    child->child[!side] = node;
    update_height(node);
    update_height(child);
    return child;
}

static struct hrr_range_node *rebalance(struct hrr_range_node *node)
{
    int tall = height_of(node->child[HIGHER]) > height_of(node->child[LOWER]) ? HIGHER : LOWER;
    struct hrr_range_node *child = node->child[tall];

    update_height(node);
    if (!child || child->height - height_of(node->child[!tall]) < 2)
        return node;
    if (child->child[!tall] && child->child[!tall]->height > height_of(child->child[tall]))
        node->child[tall] = lift(child, !tall);
    return lift(node, tall);
}

static struct hrr_range_node *attach(struct hrr_range_node *tree, struct hrr_range_node *node)
{
    int side;

    if (!tree)
        return node;
    side = node->range.start > tree->range.start ? HIGHER : LOWER;
    tree->child[side] = attach(tree->child[side], node);
    return rebalance(tree);
}

static struct hrr_range_node *detach_lowest(struct hrr_range_node *tree,
                                            struct hrr_range_node **lowest)
{
    if (!tree->child[LOWER]) {
        *lowest = tree;
        return tree->child[HIGHER];
    }
    tree->child[LOWER] = detach_lowest(tree->child[LOWER], lowest);
    return rebalance(tree);
}

static struct hrr_range_node *detach(struct hrr_range_node *tree, uint64_t start,
                                     struct hrr_range_node **detached)
{
    struct hrr_range_node *successor;
    struct hrr_range_node *higher;

    if (!tree)
        return NULL;
    if (start != tree->range.start) {
        int side = start > tree->range.start ? HIGHER : LOWER;

        tree->child[side] = detach(tree->child[side], start, detached);
        return rebalance(tree);
    }
    *detached = tree;
    if (!tree->child[HIGHER])
        return tree->child[LOWER];
    higher = detach_lowest(tree->child[HIGHER], &successor);
    successor->child[LOWER] = tree->child[LOWER];
    successor->child[HIGHER] = higher;
    return rebalance(successor);
}

/* The offset of the last address that a range takes up. */
static uint64_t last_offset(uint64_t size)
{
    return size ? size - 1 : 0;
}

struct hrr_range *hrr_range_map_insert(struct hrr_range_map *map, uint64_t start, uint64_t size,
                                       void *pointer, struct hrr_error *error)
{
    struct hrr_range_node *node;

    if (last_offset(size) > UINT64_MAX - start || hrr_range_map_overlap(map, start, size)) {
        hrr_fail(error, HRR_ERROR_INVALID,
                 "%" PRIu64 " bytes at %#" PRIx64 " overlap another range or wrap around", size,
                 start);
        return NULL;
    }
    node = malloc(sizeof *node);
    if (!node) {
        hrr_fail_memory(error);
        return NULL;
    }
    *node = (struct hrr_range_node){
        .range = {.start = start, .size = size, .pointer = pointer},
        .height = 1,
    };
    map->root = attach(map->root, node);
    map->count++;
    return &node->range;
}

bool hrr_range_map_remove(struct hrr_range_map *map, uint64_t start)
{
    struct hrr_range_node *node = NULL;

    map->root = detach(map->root, start, &node);
    if (!node)
        return false;
    free(node);
    map->count--;
    return true;
}

/* The range that starts at `address`, or else the nearest one on the wanted side of it. */
static struct hrr_range *nearest(const struct hrr_range_map *map, uint64_t address, int wanted)
{
    struct hrr_range *best = NULL;

    for (struct hrr_range_node *node = map->root; node;) {
        int side = node->range.start > address ? HIGHER : LOWER;

        if (node->range.start == address)
            return &node->range;
        if (side == wanted)
            best = &node->range;
        node = node->child[!side];
    }
    return best;
}

struct hrr_range *hrr_range_map_floor(const struct hrr_range_map *map, uint64_t address)
{
    return nearest(map, address, LOWER);
}

struct hrr_range *hrr_range_map_ceiling(const struct hrr_range_map *map, uint64_t address)
{
    return nearest(map, address, HIGHER);
}

struct hrr_range *hrr_range_map_find(const struct hrr_range_map *map, uint64_t address)
{
    struct hrr_range *range = hrr_range_map_floor(map, address);

    return range && address - range->start < range->size ? range : NULL;
}

struct hrr_range *hrr_range_map_overlap(const struct hrr_range_map *map, uint64_t start,
                                        uint64_t size)
{
    struct hrr_range *range = hrr_range_map_find(map, start);

    if (range)
        return range;
    range = hrr_range_map_ceiling(map, start);
    return range && range->start - start <= last_offset(size) ? range : NULL;
}

struct hrr_range *hrr_range_map_next(const struct hrr_range_map *map, const struct hrr_range *range)
{
    if (range && range->start == UINT64_MAX)
        return NULL;
    return hrr_range_map_ceiling(map, range ? range->start + 1 : 0);
}

void hrr_range_map_remove_overlaps(struct hrr_range_map *map, uint64_t start, uint64_t size,
                                   void (*release)(void *pointer))
{
    for (const struct hrr_range *range; (range = hrr_range_map_overlap(map, start, size));) {
        if (release)
            release(range->pointer);
        hrr_range_map_remove(map, range->start);
    }
}

bool hrr_range_map_erase(struct hrr_range_map *map, uint64_t start, uint64_t size)
{
    for (struct hrr_range *range; size > 0 && (range = hrr_range_map_overlap(map, start, size));) {
        struct hrr_range old = *range;

        if (old.start < start)
            range->size = start - old.start;
        else
            hrr_range_map_remove(map, old.start);
        if (old.start + old.size > start + size &&
            !hrr_range_map_insert(map, start + size, old.start + old.size - (start + size),
                                  old.pointer, NULL))
            return false;
    }
    return true;
}

bool hrr_range_map_assign(struct hrr_range_map *map, uint64_t start, uint64_t size, uint64_t number)
{
    if (!hrr_range_map_erase(map, start, size))
        return false;

    struct hrr_range *below = hrr_range_map_floor(map, start);
    if (below && below->start + below->size == start && below->number == number) {
        below->size += size;
        return true;
    }
    return size == 0 || hrr_range_map_insert(map, start, size, (void *)(uintptr_t)number, NULL);
}

static void free_tree(struct hrr_range_node *tree)
{
    if (!tree)
        return;
    free_tree(tree->child[LOWER]);
    free_tree(tree->child[HIGHER]);
    free(tree);
}

void hrr_range_map_free(struct hrr_range_map *map)
{
    free_tree(map->root);
    *map = (struct hrr_range_map){0};
}
