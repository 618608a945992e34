#include "model/allocations.h"

#include "common/arithmetic.h"
#include "model/api/hip_flags.h"

enum hrr_memory_kind hrr_memory_kind_of(const struct hrr_meaning *meaning)
{
    if (meaning->effect == HRR_EFFECT_IMPORT)
        return HRR_MEMORY_IMPORTED;
    if (meaning->effect == HRR_EFFECT_FIND_GLOBAL && !(meaning->traits & HRR_TRAIT_MANAGED))
        return HRR_MEMORY_GLOBAL;
    if (meaning->traits & HRR_TRAIT_PINNED)
        return HRR_MEMORY_PINNED;
    if (meaning->traits & HRR_TRAIT_REGISTERED)
        return HRR_MEMORY_REGISTERED;
    if (meaning->traits & HRR_TRAIT_MANAGED)
        return HRR_MEMORY_MANAGED;
    return meaning->traits & HRR_TRAIT_RESERVES ? HRR_MEMORY_RESERVED : HRR_MEMORY_DEVICE;
}

struct hrr_allocation hrr_allocation_of(const struct hrr_operation *operation,
                                        const struct hrr_attachment *allocated)
{
    enum hrr_memory_kind kind = hrr_memory_kind_of(&operation->meaning);

    return (struct hrr_allocation){
        .start = allocated->box.start,
        .size = allocated->box.width,
        .alias = allocated->alias,
        .kind = kind,
        .device = allocated->has_device ? allocated->device : operation->device,
        .host = kind == HRR_MEMORY_PINNED || kind == HRR_MEMORY_MANAGED ||
                kind == HRR_MEMORY_REGISTERED ||
                (kind == HRR_MEMORY_DEVICE && operation->flags == HRR_FLAG_SIGNAL_MEMORY),
        .index = operation->recorded ? operation->recorded->index : 0,
        .api = operation->meaning.function->name,
    };
}

const char *hrr_memory_kind_name(enum hrr_memory_kind kind)
{
    static const char *const names[] = {
        [HRR_MEMORY_DEVICE] = "device",     [HRR_MEMORY_PINNED] = "pinned",
        [HRR_MEMORY_MANAGED] = "managed",   [HRR_MEMORY_REGISTERED] = "registered",
        [HRR_MEMORY_RESERVED] = "reserved", [HRR_MEMORY_IMPORTED] = "imported",
        [HRR_MEMORY_GLOBAL] = "global",
    };

    return names[kind];
}

static struct hrr_allocation *allocation_in(const struct hrr_range *range)
{
    return range ? range->pointer : NULL;
}

struct hrr_allocation *hrr_allocations_overlap(const struct hrr_allocations *table,
                                               const struct hrr_allocation *allocation)
{
    const struct hrr_range *range =
        hrr_range_map_overlap(&table->ranges, allocation->start, allocation->size);

    if (!range && allocation->alias)
        range = hrr_range_map_overlap(&table->ranges, allocation->alias, allocation->size);
    return allocation_in(range);
}

static bool insert_at(struct hrr_allocations *table, struct hrr_allocation *allocation,
                      uint64_t start)
{
    if (!hrr_range_map_insert(&table->ranges, start, allocation->size, allocation, NULL))
        return false;
    table->lowest = table->highest ? hrr_lesser(table->lowest, start) : start;
    table->highest = hrr_greater(table->highest, start + allocation->size);
    return true;
}

bool hrr_allocations_insert(struct hrr_allocations *table, struct hrr_allocation *allocation)
{
    if (allocation->size == 0 || !insert_at(table, allocation, allocation->start))
        return false;
    if (allocation->alias && !insert_at(table, allocation, allocation->alias))
        allocation->alias = 0;
    return true;
}

void hrr_allocations_remove(struct hrr_allocations *table, const struct hrr_allocation *allocation)
{
    hrr_range_map_remove(&table->ranges, allocation->start);
    if (allocation->alias)
        hrr_range_map_remove(&table->ranges, allocation->alias);
}

struct hrr_allocation *hrr_allocations_at(const struct hrr_allocations *table, uint64_t address)
{
    return allocation_in(hrr_range_map_find(&table->ranges, address));
}

struct hrr_allocation *hrr_allocations_pointed_to(const struct hrr_allocations *table,
                                                  uint64_t address)
{
    const struct hrr_range *range = address >= table->lowest && address <= table->highest
                                        ? hrr_range_map_floor(&table->ranges, address)
                                        : NULL;

    return range && address - range->start <= range->size ? range->pointer : NULL;
}

struct hrr_neighbours hrr_allocations_around(const struct hrr_allocations *table, uint64_t address)
{
    const struct hrr_range *below =
        address ? hrr_range_map_floor(&table->ranges, address - 1) : NULL;
    if (below && address - below->start < below->size)
        return (struct hrr_neighbours){below->pointer, NULL, true};

    const struct hrr_range *above = hrr_range_map_ceiling(&table->ranges, address);
    uint64_t past = below ? address - below->start - below->size : UINT64_MAX;
    uint64_t before = above ? above->start - address : UINT64_MAX;
    uint64_t reach = before == 0 ? 0 : HRR_POINTER_SHIFT;

    return (struct hrr_neighbours){past <= reach ? allocation_in(below) : NULL,
                                   before <= reach ? allocation_in(above) : NULL, past < before};
}

struct hrr_allocation *hrr_allocations_from(const struct hrr_allocations *table, uint64_t address)
{
    const struct hrr_range *range = hrr_range_map_ceiling(&table->ranges, address);

    while (range && range->start != allocation_in(range)->start)
        range = hrr_range_map_next(&table->ranges, range);
    return allocation_in(range);
}
