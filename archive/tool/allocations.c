#include "archive/tool/allocations.h"

#include "archive/notes.h"
#include "common/array.h"

#include <stdlib.h>
#include <string.h>

/* A range to put in place again once the calls have passed the order `due`. */
struct hrr_deferred_range {
    uint64_t due;
    uint64_t start;
    uint64_t size;
    struct hrr_allocation allocation;
};

struct maker {
    struct hrr_allocations *allocations;
    const struct hrr_call *call;
    struct hrr_error *error;
};

static void remove_range(struct hrr_allocations *allocations, const struct hrr_range *range)
{
    free(range->pointer);
    hrr_range_map_remove(&allocations->ranges, range->start);
}

static bool insert(const struct maker *maker, uint64_t start, uint64_t size,
                   struct hrr_allocation allocation)
{
    struct hrr_allocations *allocations = maker->allocations;
    const struct hrr_range *stale;
    struct hrr_allocation *copy;

    if (start == 0 || size == 0 || size > UINT64_MAX - start)
        return true;
    while ((stale = hrr_range_map_overlap(&allocations->ranges, start, size)))
        remove_range(allocations, stale);
    copy = malloc(sizeof *copy);
    if (!copy || !hrr_range_map_insert(&allocations->ranges, start, size, copy, NULL)) {
        free(copy);
        return hrr_fail_memory(maker->error);
    }
    *copy = allocation;
    if (allocations->lowest == 0 || start < allocations->lowest)
        allocations->lowest = start;
    if (start + size > allocations->highest)
        allocations->highest = start + size;
    return true;
}

static bool defer(const struct maker *maker, struct hrr_deferred_range range)
{
    struct hrr_allocations *allocations = maker->allocations;

    if (!HRR_ARRAY_RESERVE(allocations->deferred, allocations->deferred_capacity,
                           allocations->deferred_count + 1))
        return hrr_fail_memory(maker->error);
    allocations->deferred[allocations->deferred_count++] = range;
    return true;
}

/*
 * Calls come in the order of their entries, but an allocation exists only from its call's return.
 * Until then its addresses may be another thread's, so it only borrows them to show its own call.
 */
static bool create(const struct maker *maker, uint64_t start, uint64_t size,
                   struct hrr_allocation allocation)
{
    const struct hrr_range_map *ranges = &maker->allocations->ranges;
    uint64_t entry = maker->call->entry_order;

    if (start == 0 || allocation.born <= entry + 1)
        return insert(maker, start, size, allocation);
    for (const struct hrr_range *owner = hrr_range_map_overlap(ranges, start, size);
         owner && owner->start < start + size; owner = hrr_range_map_next(ranges, owner)) {
        const struct hrr_allocation *displaced = owner->pointer;

        if (!defer(maker,
                   (struct hrr_deferred_range){entry, owner->start, owner->size, *displaced}))
            return false;
    }
    return defer(maker, (struct hrr_deferred_range){allocation.born, start, size, allocation}) &&
           insert(maker, start, size, allocation);
}

static bool settle(const struct maker *maker)
{
    struct hrr_allocations *allocations = maker->allocations;

    while (allocations->deferred_count > 0) {
        struct hrr_deferred_range *first = allocations->deferred;

        for (size_t i = 1; i < allocations->deferred_count; i++) {
            if (allocations->deferred[i].due < first->due)
                first = &allocations->deferred[i];
        }
        if (first->due >= maker->call->entry_order)
            break;
        if (!insert(maker, first->start, first->size, first->allocation))
            return false;
        *first = allocations->deferred[--allocations->deferred_count];
    }
    return true;
}

static bool add(const struct maker *maker, const char *kind, uint64_t start, uint64_t size,
                uint64_t alias)
{
    struct hrr_allocation allocation = {.kind = kind,
                                        .number = ++maker->allocations->count,
                                        .born = maker->call->return_order,
                                        .alias = alias};

    return create(maker, start, size, allocation) && create(maker, alias, size, allocation);
}

/* A variable is looked up again and again, and stays the same allocation. */
static bool add_variable(const struct maker *maker, const struct hrr_value *address,
                         const struct hrr_value *variable, uint64_t size)
{
    const struct hrr_value *note =
        hrr_process_note(maker->allocations->process, "variable", hrr_value_number(variable, 0));
    uint64_t start = hrr_value_number(address, 0);

    return hrr_range_map_find(&maker->allocations->ranges, start) ||
           add(maker, "global", start, hrr_value_number(hrr_value_find(note, "size"), size), 0);
}

static const char *kind_of(const struct hrr_meaning *meaning)
{
    if (meaning->effect == HRR_EFFECT_IMPORT)
        return "imported";
    if (meaning->traits & HRR_TRAIT_PINNED)
        return "pinned";
    if (meaning->traits & HRR_TRAIT_REGISTERED)
        return "registered";
    if (meaning->traits & HRR_TRAIT_MANAGED)
        return "managed";
    return meaning->traits & HRR_TRAIT_RESERVES ? "reserved" : "device";
}

static bool add_attached(const struct maker *maker, const struct hrr_meaning *meaning,
                         const struct hrr_value *attachments)
{
    bool ok = true;

    for (size_t i = 0; ok && i < hrr_value_count(attachments); i++) {
        const struct hrr_value *item = &attachments->list.items[i];

        if (strcmp(item->name, "allocated") == 0)
            ok = add(maker, kind_of(meaning), hrr_note_number(item, "address"),
                     hrr_note_number(item, "size"), hrr_note_number(item, "alias"));
        else if (strcmp(item->name, "managed_variable") == 0)
            ok = add_variable(maker, hrr_value_find(item, "address"),
                              hrr_value_find(item, "variable"), 0);
    }
    return ok;
}

static uint64_t role_number(const struct hrr_meaning *meaning, const struct hrr_call *call,
                            unsigned role)
{
    return hrr_value_number(hrr_meaning_output(meaning, call, role),
                            hrr_value_number(hrr_meaning_input(meaning, call, role), 0));
}

bool hrr_allocations_add(struct hrr_allocations *allocations, const struct hrr_meaning *meaning,
                         const struct hrr_call *call, struct hrr_error *error)
{
    const struct maker maker = {allocations, call, error};

    if (!settle(&maker) || !add_attached(&maker, meaning, &call->before) ||
        !add_attached(&maker, meaning, &call->after))
        return false;
    if (!hrr_call_succeeded(call))
        return true;
    if (meaning->effect == HRR_EFFECT_FIND_GLOBAL)
        return add_variable(&maker, hrr_meaning_output(meaning, call, HRR_ROLE_ADDRESS),
                            hrr_meaning_input(meaning, call, HRR_ROLE_SYMBOL),
                            role_number(meaning, call, HRR_ROLE_SIZE));
    if (meaning->effect == HRR_EFFECT_ALLOCATE && !hrr_value_find(&call->after, "allocated"))
        return add(&maker, kind_of(meaning), role_number(meaning, call, HRR_ROLE_ADDRESS),
                   role_number(meaning, call, HRR_ROLE_SIZE), 0);
    return true;
}

static void release_at(struct hrr_allocations *allocations, uint64_t address, uint64_t order)
{
    const struct hrr_range *range = hrr_range_map_find(&allocations->ranges, address);
    const struct hrr_allocation *allocation = range ? range->pointer : NULL;
    const struct hrr_range *twin;

    /* Another thread may have been given the address while this release was still returning. */
    if (!allocation || range->start != address || allocation->born > order)
        return;
    twin = hrr_range_map_find(&allocations->ranges, allocation->alias);
    if (twin && twin != range &&
        ((const struct hrr_allocation *)twin->pointer)->number == allocation->number)
        remove_range(allocations, twin);
    remove_range(allocations, range);
}

void hrr_allocations_release(struct hrr_allocations *allocations, const struct hrr_meaning *meaning,
                             const struct hrr_call *call)
{
    if (meaning->effect == HRR_EFFECT_RELEASE && hrr_call_succeeded(call))
        release_at(allocations, role_number(meaning, call, HRR_ROLE_ADDRESS), call->entry_order);
}

struct hrr_place hrr_allocations_find(const struct hrr_allocations *allocations, uint64_t address)
{
    const struct hrr_range *range;

    if (address < allocations->lowest || address > allocations->highest)
        return (struct hrr_place){0};
    range = hrr_range_map_floor(&allocations->ranges, address);
    if (!range || address - range->start > range->size)
        return (struct hrr_place){0};
    return (struct hrr_place){range->pointer, range->start, address - range->start};
}

size_t hrr_allocations_scan(const struct hrr_allocations *allocations, const uint8_t *bytes,
                            size_t size, size_t start, uint64_t *address)
{
    for (size_t offset = start; allocations && offset + sizeof *address <= size; offset++) {
        memcpy(address, bytes + offset, sizeof *address);
        if (hrr_allocations_find(allocations, *address).allocation)
            return offset;
    }
    return size;
}

void hrr_allocations_free(struct hrr_allocations *allocations)
{
    for (const struct hrr_range *range = hrr_range_map_next(&allocations->ranges, NULL); range;
         range = hrr_range_map_next(&allocations->ranges, range))
        free(range->pointer);
    hrr_range_map_free(&allocations->ranges);
    free(allocations->deferred);
}
