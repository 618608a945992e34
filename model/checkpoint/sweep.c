/* Finds the steps that the chosen objects need, as a garbage collector would, and drops the rest.
 */
#include "model/api/lookup.h"
#include "model/checkpoint/links.h"

#include <stdlib.h>

void hrr_inventory_choose_all(struct hrr_inventory *inventory)
{
    for (struct hrr_object *object = inventory->objects; object; object = object->next)
        object->is_chosen = object->references > 0;
}

static bool choose_linked(struct hrr_links *links)
{
    for (size_t i = 0; i < links->count; i++)
        links->objects[i]->is_chosen = true;
    hrr_links_free(links);
    return !links->failed;
}

bool hrr_inventory_choose_for(struct hrr_inventory *inventory, const struct hrr_call *call)
{
    const struct hrr_map *peers = &inventory->names[HRR_NAME_PEERS];
    struct hrr_links links = {.inventory = inventory};
    int number = hrr_function_find(call->api);

    if (number < 0)
        return true;
    hrr_links_find(&links, hrr_recorded_release(inventory->process)->signatures[number].arguments,
                   call);
    if (hrr_functions[number].traits & HRR_TRAIT_CONFIGURED)
        hrr_links_read(&links, hrr_object_named(inventory, HRR_NAME_CONFIGURATION, call->thread));
    hrr_links_read(&links, hrr_object_named(inventory, HRR_NAME_PROCESS, 0));
    for (struct hrr_map_entry *entry = NULL; (entry = hrr_map_next(peers, entry));)
        hrr_links_read(&links, hrr_object_named(inventory, HRR_NAME_PEERS, entry->key));
    return choose_linked(&links);
}

static void choose_in(const struct hrr_range_map *ranges, uint64_t address, uint64_t size)
{
    for (const struct hrr_range *range = hrr_range_map_overlap(ranges, address, size);
         range && range->start < address + size; range = hrr_range_map_next(ranges, range))
        ((struct hrr_object *)range->pointer)->is_chosen = true;
}

void hrr_inventory_choose_at(struct hrr_inventory *inventory, uint64_t address, uint64_t size)
{
    choose_in(&inventory->allocations, address, size);
    choose_in(&inventory->mappings, address, size);
}

static void choose_in_allocations(struct hrr_inventory *inventory,
                                  const struct hrr_range_map *parts)
{
    const struct hrr_range_map *all = &inventory->allocations;

    for (const struct hrr_range *range = NULL; (range = hrr_range_map_next(all, range));) {
        if (((const struct hrr_object *)range->pointer)->is_chosen)
            choose_in(parts, range->start, range->size);
    }
}

void hrr_inventory_choose_neighbours(struct hrr_inventory *inventory)
{
    choose_in_allocations(inventory, &inventory->mappings);
}

void hrr_inventory_choose_pieces(struct hrr_inventory *inventory)
{
    choose_in_allocations(inventory, &inventory->pieces);
}

bool hrr_inventory_choose_named_in(struct hrr_inventory *inventory, const void *data, size_t size)
{
    struct hrr_links links = {.inventory = inventory};

    hrr_links_scan(&links, data, size);
    return choose_linked(&links);
}

/* Whether a later step undoes this one, with no needed step reading its object in between. */
static bool is_undone(const struct hrr_kept_call *step, const struct hrr_map *later)
{
    const struct hrr_map_entry *undoer = step->key ? hrr_map_find(later, step->key) : NULL;

    return undoer && step->objects[0]->read_at > undoer->number;
}

/* One pass, from the last step to the first. Sets `*has_grown` if more objects are needed now. */
static bool mark(struct hrr_inventory *inventory, bool *has_grown)
{
    struct hrr_map later = {0}; /* from a key to the place of the nearest needed step that has it */
    bool succeeded = true;

    for (struct hrr_object *object = inventory->objects; object; object = object->next)
        object->read_at = SIZE_MAX;
    for (size_t place = inventory->step_count; succeeded && place-- > 0;) {
        struct hrr_kept_call *step = &inventory->steps[place];

        step->is_needed = false;
        for (size_t i = 0; i < step->changed_count; i++)
            step->is_needed |= step->objects[i]->is_needed;
        step->is_needed &= !is_undone(step, &later);
        if (!step->is_needed)
            continue;
        for (size_t i = 0; i < step->count; i++) {
            *has_grown |= !step->objects[i]->is_needed;
            step->objects[i]->is_needed = true;
            if (i >= step->changed_count)
                step->objects[i]->read_at = place;
        }

        struct hrr_map_entry *entry = hrr_map_insert(&later, step->key);
        if (entry)
            entry->number = place;
        succeeded = entry != NULL;
    }
    hrr_map_free(&later);
    return succeeded;
}

static bool forget_ended(struct hrr_map *names)
{
    struct hrr_map alive = {0};
    bool succeeded = true;

    for (struct hrr_map_entry *entry = NULL; succeeded && (entry = hrr_map_next(names, entry));) {
        if (((struct hrr_object *)entry->pointer)->references)
            succeeded = hrr_map_put(&alive, entry->key, entry->pointer);
    }
    hrr_map_free(names);
    *names = alive;
    return succeeded;
}

static void drop_unneeded(struct hrr_inventory *inventory)
{
    size_t kept = 0;

    for (size_t i = 0; i < inventory->step_count; i++) {
        struct hrr_kept_call *step = &inventory->steps[i];

        if (step->is_needed) {
            inventory->steps[kept++] = *step;
        } else {
            free(step->call);
            free((void *)step->objects);
        }
    }
    inventory->step_count = kept;
    for (struct hrr_object **link = &inventory->objects, *object; (object = *link);) {
        object->is_chosen = false;
        if (object->is_needed || object->references) {
            link = &object->next;
        } else {
            *link = object->next;
            free(object);
        }
    }
}

bool hrr_inventory_sweep(struct hrr_inventory *inventory, struct hrr_error *error)
{
    bool has_grown = true;

    for (struct hrr_object *object = inventory->objects; object; object = object->next)
        object->is_needed = object->is_chosen;
    while (has_grown) {
        has_grown = false;
        if (!mark(inventory, &has_grown))
            return hrr_fail_memory(error);
    }
    for (size_t kind = 0; kind < HRR_NAME_KINDS; kind++) {
        if (!forget_ended(&inventory->names[kind]))
            return hrr_fail_memory(error);
    }
    drop_unneeded(inventory);
    return true;
}
