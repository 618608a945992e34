/* Takes an inventory: reads a recording's calls, in the order in which their effects count. */
#include "model/checkpoint/follow.h"
#include "model/sequence.h"

#include <stdlib.h>

enum {
    SMALLEST_SWEEP = 4096, /* steps */
};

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

static bool follow(struct hrr_call *call, void *inventory, struct hrr_error *error)
{
    return hrr_inventory_follow(inventory, call, error) && sweep_if_due(inventory, error);
}

static bool take_call(struct hrr_inventory *inventory, struct hrr_reader *reader,
                      const struct hrr_call *skimmed, struct hrr_sequence *sequence,
                      struct hrr_error *error)
{
    const struct hrr_meaning *meaning = &inventory->meanings[skimmed->api_index];

    inventory->time_ns = skimmed->entry_ns;
    if (!meaning->function || meaning->traits & HRR_TRAIT_LOCAL || !skimmed->returned)
        return true;
    if (meaning->effect == HRR_EFFECT_NONE &&
        !hrr_inventory_wants(meaning->function, meaning->signature))
        return true;
    hrr_inventory_add_device(inventory, skimmed->device);
    return hrr_reader_decode(reader, error) && hrr_sequence_add(sequence, reader, meaning, error);
}

bool hrr_inventory_take(struct hrr_inventory *inventory, const struct hrr_process *process,
                        uint64_t end, struct hrr_error *error)
{
    struct hrr_sequence sequence = {.take = follow, .context = inventory};
    const struct hrr_call *call;

    *inventory =
        (struct hrr_inventory){.process = process, .meanings = hrr_meanings_load(process, error)};

    struct hrr_reader *reader = inventory->meanings ? hrr_reader_open(process, error) : NULL;
    bool succeeded = reader != NULL;
    while (succeeded && (succeeded = hrr_reader_skim(reader, &call, error)) && call &&
           call->index < end)
        succeeded = take_call(inventory, reader, call, &sequence, error);
    succeeded = succeeded && hrr_sequence_finish(&sequence, error);
    if (inventory->model.graphs.captures == 0)
        inventory->capturing_since = UINT64_MAX;
    hrr_sequence_free(&sequence);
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
    hrr_range_map_free(&inventory->pieces);
    hrr_model_free(&inventory->model);
    free(inventory->steps);
    free(inventory->meanings);
    *inventory = (struct hrr_inventory){0};
}
