#include "archive/tool/places.h"

#include "archive/notes.h"
#include "common/array.h"

#include <stdlib.h>
#include <string.h>

/* One to put in place again once the calls have passed the order `due`. */
struct hrr_deferred_allocation {
    uint64_t due;
    struct hrr_numbered_allocation allocation;
};

static void discard(struct hrr_places *places, struct hrr_allocation *memory)
{
    hrr_allocations_remove(&places->table, memory);
    free(memory);
}

static bool defer(struct hrr_places *places, uint64_t due,
                  const struct hrr_numbered_allocation *allocation)
{
    if (!HRR_ARRAY_RESERVE(places->deferred, places->deferred_capacity, places->deferred_count + 1))
        return false;
    places->deferred[places->deferred_count++] = (struct hrr_deferred_allocation){due, *allocation};
    return true;
}

/* Unless `back_after` is 0, those that it displaces come back after that order. */
static bool insert(struct hrr_places *places, const struct hrr_numbered_allocation *allocation,
                   uint64_t back_after)
{
    struct hrr_numbered_allocation *copy = malloc(sizeof *copy);
    struct hrr_allocation *stale;
    bool ok = copy != NULL;

    while (ok && (stale = hrr_allocations_overlap(&places->table, &allocation->memory))) {
        ok = !back_after || defer(places, back_after, (struct hrr_numbered_allocation *)stale);
        discard(places, stale);
    }
    if (ok)
        *copy = *allocation;
    if (ok && hrr_allocations_insert(&places->table, &copy->memory))
        return true;
    free(copy);
    return false;
}

static bool settle(struct hrr_places *places, uint64_t order)
{
    while (places->deferred_count > 0) {
        struct hrr_deferred_allocation *first = places->deferred;

        for (size_t i = 1; i < places->deferred_count; i++) {
            if (places->deferred[i].due < first->due)
                first = &places->deferred[i];
        }
        if (first->due >= order)
            break;
        if (!insert(places, &first->allocation, 0))
            return false;
        *first = places->deferred[--places->deferred_count];
    }
    return true;
}

/*
 * Calls come in the order of their entries, but an allocation exists only from its call's return.
 * Until then its addresses may be another thread's, so it only borrows them to show its own call.
 */
static bool add(struct hrr_places *places, const struct hrr_operation *operation,
                const struct hrr_attachment *attachment)
{
    const struct hrr_call *call = operation->recorded;
    struct hrr_numbered_allocation made = {hrr_allocation_of(operation, attachment),
                                           .born = call->return_order};
    struct hrr_allocation *memory = &made.memory;
    uint64_t variable = attachment->variable ? attachment->variable : operation->symbol;

    if (attachment->variable || memory->kind == HRR_MEMORY_GLOBAL) {
        /* A variable is looked up again and again, and stays the same allocation. */
        if (hrr_allocations_at(&places->table, memory->start))
            return true;
        memory->kind = HRR_MEMORY_GLOBAL;
        memory->size = hrr_value_number(
            hrr_value_find(hrr_process_note(places->process, "variable", variable), "size"),
            memory->size);
    }
    made.number = ++places->count;
    if (memory->start == 0 || memory->size == 0 || memory->size > UINT64_MAX - memory->start)
        return true;
    if (made.born <= call->entry_order + 1)
        return insert(places, &made, 0);
    return insert(places, &made, call->entry_order) && defer(places, made.born, &made);
}

static bool add_attached(struct hrr_places *places, const struct hrr_operation *operation,
                         const struct hrr_value *attachments)
{
    struct hrr_attachment item;

    for (size_t i = 0; i < hrr_value_count(attachments); i++) {
        enum hrr_attachment_kind kind = hrr_attachment_kind(&attachments->list.items[i]);

        if ((kind == HRR_ATTACHED_ALLOCATED || kind == HRR_ATTACHED_MANAGED_VARIABLE) &&
            hrr_attachment_read(&attachments->list.items[i], &item) &&
            !add(places, operation, &item))
            return false;
    }
    return true;
}

bool hrr_places_add(struct hrr_places *places, const struct hrr_meaning *meaning,
                    const struct hrr_call *call, struct hrr_error *error)
{
    bool allocates =
        meaning->effect == HRR_EFFECT_ALLOCATE || meaning->effect == HRR_EFFECT_FIND_GLOBAL;
    struct hrr_operation operation;
    struct hrr_caller caller = {0};

    if (!settle(places, call->entry_order))
        return hrr_fail_memory(error);
    if (!meaning->function ||
        (!allocates && hrr_value_count(&call->before) + hrr_value_count(&call->after) == 0))
        return true;
    hrr_operation_of_record(&operation, meaning, call, &caller);
    bool ok = add_attached(places, &operation, &call->before) &&
              add_attached(places, &operation, &call->after);
    if (ok && allocates && !operation.failed &&
        !hrr_attachments_have(&call->after, HRR_ATTACHED_ALLOCATED))
        ok =
            add(places, &operation,
                &(struct hrr_attachment){.box = hrr_box_linear(operation.address, operation.size)});
    return ok || hrr_fail_memory(error);
}

void hrr_places_release(struct hrr_places *places, const struct hrr_meaning *meaning,
                        const struct hrr_call *call)
{
    struct hrr_operation operation;
    struct hrr_caller caller = {0};

    if (meaning->effect != HRR_EFFECT_RELEASE)
        return;
    hrr_operation_of_record(&operation, meaning, call, &caller);
    struct hrr_place place = hrr_places_find(places, operation.address);
    /* Another thread may have been given the address while this release was still returning. */
    if (!operation.failed && place.allocation && place.offset == 0 &&
        place.allocation->born <= call->entry_order)
        discard(places, hrr_allocations_at(&places->table, operation.address));
}

struct hrr_place hrr_places_find(const struct hrr_places *places, uint64_t address)
{
    const struct hrr_allocation *memory = hrr_allocations_pointed_to(&places->table, address);
    uint64_t offset = memory ? hrr_allocation_offset(memory, address) : 0;

    return (struct hrr_place){(const struct hrr_numbered_allocation *)memory, address - offset,
                              offset};
}

size_t hrr_places_scan(const struct hrr_places *places, const uint8_t *bytes, size_t size,
                       size_t start, uint64_t *address)
{
    for (size_t offset = start; places && offset + sizeof *address <= size; offset++) {
        memcpy(address, bytes + offset, sizeof *address);
        if (hrr_allocations_pointed_to(&places->table, *address))
            return offset;
    }
    return size;
}

void hrr_places_free(struct hrr_places *places)
{
    for (struct hrr_allocation *memory; (memory = hrr_allocations_from(&places->table, 0));)
        discard(places, memory);
    free(places->deferred);
}
