#include "runtime/memory/use.h"

#include "common/array.h"
#include "generated/hrr_api.h"
#include "generated/hrr_api_args.h"
#include "model/api/copy.h"
#include "runtime/code/variable.h"
#include "runtime/last_error.h"
#include "runtime/memory/boxes.h"
#include "runtime/readable.h"
#include "runtime/session.h"

#include <stdlib.h>

struct collector {
    struct hrr_use *use;
    const struct hrr_regions *regions;
    struct hrr_lock *lock;
    int device;
};

void hrr_transfers_add(struct hrr_transfers *transfers, const struct hrr_transfer *transfer)
{
    if (HRR_ARRAY_RESERVE(transfers->items, transfers->capacity, transfers->count + 1))
        transfers->items[transfers->count++] = *transfer;
    else
        hrr_capture_out_of_memory();
}

static void describe_array(void *array, struct hrr_channel_format *format)
{
    hrr_capture_ask(HRR_API_hipGetChannelDesc, &(struct hrr_args_hipGetChannelDesc){format, array});
}

/* Finds the box of a side that is in host memory, or in memory that the runtime does not know. */
static bool find_host_box(const struct collector *collector, const struct hrr_copy_side *side,
                          struct hrr_transfer *transfer)
{
    transfer->host = side->box;
    if (side->box.width == 0)
        return false;
    if (side->kind == HRR_SIDE_VARIABLE) {
        const struct hrr_capture_variable *variable =
            hrr_capture_variable_find(*side->pointer, collector->device);
        if (!variable || !variable->managed || !*variable->managed)
            return false;
        transfer->host.start += (uintptr_t)*variable->managed;
    }
    hrr_lock(collector->lock);
    const struct hrr_region *region = hrr_regions_any(collector->regions, transfer->host.start);
    bool host = !region || region->memory.host;
    transfer->pageable = !region;
    transfer->has_source_device = !host;
    transfer->source_device = host ? 0 : region->memory.device;
    if (region && host)
        transfer->host.start =
            region->memory.start + hrr_allocation_offset(&region->memory, transfer->host.start);
    hrr_unlock(collector->lock);
    return host;
}

static bool has_room(const struct collector *collector, const struct hrr_copy_side *to)
{
    uint64_t extent = hrr_box_extent(&to->box);
    if (to->kind == HRR_SIDE_ARRAY || extent == 0)
        return to->kind == HRR_SIDE_ARRAY;
    if (to->kind == HRR_SIDE_VARIABLE) {
        const struct hrr_capture_variable *variable =
            hrr_capture_variable_find(*to->pointer, collector->device);
        return variable && extent <= variable->size && to->box.start <= variable->size - extent;
    }
    hrr_lock(collector->lock);
    const struct hrr_region *region = hrr_regions_any(collector->regions, to->box.start);
    bool fits = region && hrr_allocation_offset(&region->memory, to->box.start) + extent <=
                              region->memory.size;
    hrr_unlock(collector->lock);
    return region ? fits : hrr_box_is_readable(&to->box);
}

static void collect_copy(const struct hrr_copy *copy, void *context)
{
    const struct collector *collector = context;
    collector->use->pitched |= copy->pitched;
    collector->use->may_outlast_call |= copy->pitched && copy->is_called_on_device;
    struct hrr_transfer upload = {0};
    if (find_host_box(collector, &copy->from, &upload)) {
        upload.has_no_room = !has_room(collector, &copy->to);
        hrr_transfers_add(&collector->use->transfers, &upload);
    }

    struct hrr_transfer download = {.to_host = true, .source = copy->from.box};
    if (!find_host_box(collector, &copy->to, &download))
        return;
    download.has_source_device = upload.has_source_device;
    download.source_device = upload.source_device;
    if (copy->from.kind == HRR_SIDE_VARIABLE) {
        const struct hrr_capture_variable *variable =
            hrr_capture_variable_find(*copy->from.pointer, collector->device);
        download.source_variable = variable ? variable->id : 0;
    }
    hrr_transfers_add(&collector->use->transfers, &download);
}

void hrr_use_add_copies(struct hrr_use *use, const struct hrr_capture_call *call,
                        const struct hrr_regions *regions, struct hrr_lock *lock)
{
    struct collector collector = {use, regions, lock, call->device};
    struct hrr_copy_reader reader = {hrr_capture_readable, describe_array, collect_copy,
                                     &collector};
    hrr_copies_visit(call->signature->arguments, call->arguments, &reader);
}

static void collect_address(const struct hrr_leaf *leaf, void *context)
{
    const struct collector *collector = context;
    if (leaf->type->shape == HRR_SHAPE_ADDRESS)
        hrr_regions_scan(collector->regions, leaf->memory, leaf->type->size,
                         &collector->use->pointers);
}

void hrr_use_add_addresses(struct hrr_use *use, const struct hrr_capture_call *call,
                           const struct hrr_regions *regions)
{
    struct collector collector = {.use = use, .regions = regions};
    hrr_leaves_visit_all(call->signature->arguments, call->arguments, hrr_capture_readable,
                         collect_address, &collector);
}

void hrr_use_attach_deferred(const struct hrr_use *use, struct hrr_capture_call *call)
{
    for (size_t i = 0; i < use->transfers.count; i++) {
        if (use->transfers.items[i].pageable &&
            hrr_box_is_readable(&use->transfers.items[i].host)) {
            hrr_attach(call, &(struct hrr_attachment){HRR_ATTACHED_DEFERRED, .number = 1});
            return;
        }
    }
}

void hrr_use_add(struct hrr_use *use, const struct hrr_use *other)
{
    for (size_t i = 0; i < other->transfers.count; i++)
        hrr_transfers_add(&use->transfers, &other->transfers.items[i]);
    for (size_t i = 0; i < other->pointers.count; i++)
        hrr_addresses_add(&use->pointers, other->pointers.items[i]);
    use->pitched |= other->pitched;
}

bool hrr_use_is_empty(const struct hrr_use *use)
{
    return use->transfers.count == 0 && use->pointers.count == 0;
}

void hrr_use_free(struct hrr_use *use)
{
    free(use->transfers.items);
    free(use->pointers.items);
    *use = (struct hrr_use){0};
}
