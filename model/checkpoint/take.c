/* Takes an inventory: reads a recording's calls, in the order in which their effects count. */
#include "common/array.h"
#include "model/api/type.h"
#include "model/checkpoint/follow.h"

#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_SWEEP = 4096, /* steps */
};

/*
 * A handle or an address is free from the entry of the call that ends it, and taken from the return
 * of the one that makes it. So other calls wait here while later entries overtake their returns.
 */
struct overlapped {
    struct hrr_call **calls; /* the earliest return is last */
    size_t count, capacity;
};

static bool ends_something(const struct hrr_meaning *meaning)
{
    const struct hrr_type *parameters = meaning->signature->arguments;
    bool ends = meaning->effect == HRR_EFFECT_RELEASE || meaning->effect == HRR_EFFECT_UNMAP;

    for (size_t i = 0; i < parameters->length; i++)
        ends |= parameters->fields[i].flags & HRR_FIELD_RELEASES;
    return ends;
}

static bool follow_returns(struct hrr_inventory *inventory, struct overlapped *open,
                           uint64_t before, struct hrr_error *error)
{
    while (open->count && open->calls[open->count - 1]->return_order < before) {
        if (!hrr_inventory_follow(inventory, open->calls[--open->count], error))
            return false;
    }
    return true;
}

static bool hold(struct overlapped *open, struct hrr_call *call, struct hrr_error *error)
{
    size_t place = open->count;

    if (!HRR_ARRAY_RESERVE(open->calls, open->capacity, open->count + 1)) {
        free(call);
        return hrr_fail_memory(error);
    }
    for (; place > 0 && open->calls[place - 1]->return_order < call->return_order; place--)
        open->calls[place] = open->calls[place - 1];
    open->calls[place] = call;
    open->count++;
    return true;
}

/* Keeps memory in step with what is alive, however long the recording is. */
static bool sweep_if_due(struct hrr_inventory *inventory, struct hrr_error *error)
{
    if (inventory->step_count < inventory->sweep_at + SMALLEST_SWEEP)
        return true;
    hrr_inventory_choose_all(inventory);
    if (!hrr_inventory_sweep(inventory, error))
        return false;
    inventory->sweep_at = 2 * inventory->step_count;
    return true;
}

static bool take_call(struct hrr_inventory *inventory, struct hrr_reader *reader,
                      const struct hrr_call *skimmed, struct overlapped *open,
                      struct hrr_error *error)
{
    const struct hrr_meaning *meaning = &inventory->meanings[skimmed->api_index];
    struct hrr_call *call;

    inventory->time_ns = skimmed->entry_ns;
    if (!meaning->function || meaning->traits & HRR_TRAIT_LOCAL || !skimmed->returned)
        return true;
    if (meaning->effect == HRR_EFFECT_NONE &&
        !hrr_inventory_wants(meaning->function, meaning->signature))
        return true;
    hrr_inventory_add_device(inventory, skimmed->device);
    if (!follow_returns(inventory, open, skimmed->entry_order, error) ||
        !hrr_reader_decode(reader, error) || !(call = hrr_reader_keep(reader, error)))
        return false;
    return (ends_something(meaning) ? hrr_inventory_follow(inventory, call, error)
                                    : hold(open, call, error)) &&
           sweep_if_due(inventory, error);
}

bool hrr_inventory_take(struct hrr_inventory *inventory, const struct hrr_process *process,
                        uint64_t end, struct hrr_error *error)
{
    struct overlapped open = {0};
    const struct hrr_call *call;

    *inventory =
        (struct hrr_inventory){.process = process, .meanings = hrr_meanings_load(process, error)};

    struct hrr_reader *reader = inventory->meanings ? hrr_reader_open(process, error) : NULL;
    bool succeeded = reader != NULL;
    while (succeeded && (succeeded = hrr_reader_skim(reader, &call, error)) && call &&
           call->index < end)
        succeeded = take_call(inventory, reader, call, &open, error);
    succeeded = succeeded && follow_returns(inventory, &open, UINT64_MAX, error);
    if (inventory->model.graphs.captures == 0)
        inventory->capturing_since = UINT64_MAX;
    while (open.count)
        free(open.calls[--open.count]);
    free((void *)open.calls);
    hrr_reader_close(reader);
    return succeeded;
}

void hrr_inventory_free(struct hrr_inventory *inventory)
{
    for (size_t i = 0; i < inventory->step_count; i++) {
        free(inventory->steps[i].call);
        free((void *)inventory->steps[i].objects);
    }
    for (struct hrr_object *object; (object = inventory->objects); free(object))
        inventory->objects = object->next;
    for (size_t kind = 0; kind < HRR_NAME_KINDS; kind++)
        hrr_map_free(&inventory->names[kind]);
    hrr_range_map_free(&inventory->allocations);
    hrr_range_map_free(&inventory->mappings);
    hrr_model_free(&inventory->model);
    free(inventory->steps);
    free(inventory->meanings);
    *inventory = (struct hrr_inventory){0};
}
