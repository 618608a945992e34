/*
 * --check-races in global memory: between streams, copies and the branches of a graph, and between
 * the CPU and queued work. Each piece of work runs alone, and its accesses are held against those
 * of the earlier work that nothing orders before it. So timing plays no part.
 */
#include "common/arithmetic.h"
#include "common/array.h"
#include "playback/engine/launch/message.h"
#include "playback/engine/memory/memory.h"
#include "playback/tools/work_order.h"

#include <inttypes.h>
#include <stdlib.h>

/* Work whose accesses are coming in. */
struct open_work {
    const struct hrr_checked_work *work;
    const struct hrr_replay_call *call;
    struct hrr_numbers rivals; /* the keys of the strands that may run beside it */
    struct hrr_footprint footprints[HRR_GPU_ACCESS_KINDS];
    uint64_t earlier_fences;
};

struct race_checker {
    struct hrr_work_order order;
    struct hrr_map launches; /* by dispatch: struct open_work */
};

struct conflict {
    const struct hrr_checked_work *work;
    enum hrr_gpu_access_kind kind;
    uint64_t address;
};

static bool is_wanted(const struct hrr_replay *replay)
{
    return replay->options->check_races;
}

/* Atomics in any order are no race, but they can explain a mismatch. */
static bool start(const struct hrr_event *event)
{
    struct race_checker *checker = event->state;

    checker->order.counts_atomics = hrr_report_pass(event->replay->report)->variation.seeks_races;
    return true;
}

static bool open_work(struct hrr_work_order *order, struct open_work *open,
                      const struct hrr_replay_call *call, const struct hrr_dispatch *dispatch)
{
    *open = (struct open_work){.work = hrr_order_add_work(order, call, dispatch), .call = call};
    for (const struct hrr_map_entry *entry = NULL;
         open->work && (entry = hrr_map_next(&order->strands, entry));) {
        struct hrr_strand *strand = entry->pointer;

        if (hrr_order_is_concurrent(order, strand->last, open->work, call) &&
            !(hrr_access_log_sort(&strand->log) && hrr_numbers_add(&open->rivals, entry->key)))
            return false;
    }
    return open->work != NULL;
}

static bool do_conflict(const struct hrr_work_order *order, enum hrr_gpu_access_kind first,
                        enum hrr_gpu_access_kind second)
{
    return first != second || first == HRR_GPU_WRITE ||
           (first == HRR_GPU_ATOMIC && order->counts_atomics);
}

/* With no `open` work, it is the CPU that accesses the range. */
static bool find_in_strand(const struct hrr_work_order *order, const struct hrr_strand *strand,
                           const struct open_work *open, const struct hrr_item_access *access,
                           uint64_t size, struct conflict *conflict)
{
    for (unsigned kind = 0; strand && kind < HRR_GPU_ACCESS_KINDS; kind++) {
        const struct hrr_range_map *latest = &strand->log.latest[kind];

        if (!do_conflict(order, kind, access->kind))
            continue;
        for (const struct hrr_range *range = hrr_range_map_overlap(latest, access->address, size);
             range && range->start < access->address + size;
             range = hrr_range_map_next(latest, range)) {
            *conflict =
                (struct conflict){range->pointer, kind, hrr_greater(access->address, range->start)};
            if (open ? hrr_order_is_concurrent(order, conflict->work, open->work, open->call)
                     : hrr_order_is_pending(order, conflict->work))
                return true;
        }
    }
    return false;
}

static bool find_conflict(const struct hrr_work_order *order, const struct open_work *open,
                          const struct hrr_item_access *access, uint64_t size,
                          struct conflict *conflict)
{
    for (size_t i = 0; i < open->rivals.count; i++) {
        if (find_in_strand(order, hrr_map_get(&order->strands, open->rivals.items[i]), open, access,
                           size, conflict))
            return true;
    }
    return false;
}

static void report(struct hrr_replay *replay, const struct hrr_item_access *access,
                   const struct conflict *conflict)
{
    struct hrr_gpu_site other = {.dispatch = (void *)conflict->work->dispatch};
    struct hrr_item_access first_byte = *access;
    struct hrr_message message;

    if (!hrr_message_begin(&message, replay, "race", &access->site, &other))
        return;
    first_byte.address = conflict->address;
    hrr_message_add(&message, "race at ");
    hrr_message_memory(&message, "", &first_byte);
    hrr_message_add(&message, ": nothing orders this %s after the %s by ",
                    hrr_access_name(access->kind), hrr_access_name(conflict->kind));
    hrr_message_work(&message, "other_", conflict->work->dispatch);
    if (access->site.instruction) {
        hrr_message_add(&message, "; ");
        hrr_message_site(&message, "", &access->site);
    }
    hrr_message_string(&message, "access", hrr_access_name(access->kind));
    hrr_message_string(&message, "other_access", hrr_access_name(conflict->kind));
    hrr_message_send(&message);
}

static bool begin_launch(const struct hrr_event *event)
{
    struct race_checker *checker = event->state;

    if (hrr_order_is_gated(&checker->order, event->call))
        return true;

    struct open_work *open = malloc(sizeof *open);
    if (!open || !hrr_map_put(&checker->launches, (uintptr_t)event->launch->dispatch, open)) {
        free(open);
        return hrr_tool_fail_memory(event);
    }
    bool succeeded = open_work(&checker->order, open, event->call, event->launch->dispatch);
    open->earlier_fences = event->replay->softgpu->counts().host_fences;
    return succeeded || hrr_tool_fail_memory(event);
}

/* The runtime's own memory, such as that of printf, has an order of its own. */
static bool is_program_memory(const struct hrr_event *event, uint64_t address)
{
    struct hrr_allocation_origin allocation;

    return address - event->transfer->code_address < event->transfer->code_size ||
           hrr_replay_memory_origin(event->replay, address, &allocation);
}

static bool note_access(const struct hrr_event *event)
{
    const struct hrr_gpu_transfer *transfer = event->transfer;
    struct race_checker *checker = event->state;
    struct open_work *open = hrr_map_get(&checker->launches, (uintptr_t)transfer->site.dispatch);
    bool succeeded = true;
    bool may_be_acquire = transfer->may_be_acquire &&
                          !(transfer->kind == HRR_GPU_ATOMIC && checker->order.counts_atomics);
    bool has_reported = false;
    struct conflict conflict;

    for (size_t i = 0; open && open->work && i < transfer->span_count; i++) {
        const struct hrr_gpu_span *span = &transfer->spans[i];
        /* Only its first word is sure to be wanted. */
        uint64_t size = transfer->is_scalar ? hrr_lesser(span->size, sizeof(uint32_t)) : span->size;
        struct hrr_item_access access = {.kind = may_be_acquire ? HRR_GPU_READ : transfer->kind,
                                         .address = span->address};

        if (span->space != HRR_SPACE_GLOBAL)
            continue;
        if (!may_be_acquire || transfer->kind == HRR_GPU_ATOMIC)
            succeeded &= hrr_footprint_add(&open->footprints[transfer->kind], span->address, size);
        if (has_reported || !find_conflict(&checker->order, open, &access, size, &conflict) ||
            !is_program_memory(event, conflict.address))
            continue;
        if (may_be_acquire) {
            succeeded &= hrr_order_forget_all(&checker->order);
        } else {
            access = hrr_item_access_at(transfer, span, conflict.address);
            report(event->replay, &access, &conflict);
            has_reported = true;
        }
    }
    return succeeded || hrr_tool_fail_memory(event);
}

static bool end_launch(const struct hrr_event *event)
{
    struct race_checker *checker = event->state;
    struct open_work *open = hrr_map_get(&checker->launches, (uintptr_t)event->launch->dispatch);

    if (!open)
        return true;
    struct hrr_strand *strand =
        open->work ? hrr_order_append(&checker->order, open->work, open->call) : NULL;
    bool succeeded = strand != NULL;

    for (unsigned kind = 0; kind < HRR_GPU_ACCESS_KINDS; kind++) {
        if (strand && open->footprints[kind].pages.count > 0)
            succeeded &= hrr_access_log_add(
                &strand->log,
                (struct hrr_logged_access){open->work, kind, .footprint = open->footprints[kind]});
        else
            hrr_footprint_free(&open->footprints[kind]);
    }
    if (strand) {
        open->work->queueing->may_wait |= event->launch->is_stalled;
        open->work->queueing->may_signal_host |=
            event->replay->softgpu->counts().host_fences != open->earlier_fences;
    }
    hrr_map_remove(&checker->launches, (uintptr_t)event->launch->dispatch);
    free(open->rivals.items);
    free(open);
    return succeeded || hrr_tool_fail_memory(event);
}

static bool add_side(const struct hrr_event *event, const struct open_work *open,
                     const struct hrr_copy_side *side, enum hrr_gpu_access_kind kind)
{
    struct hrr_work_order *order = &((struct race_checker *)event->state)->order;
    struct hrr_strand *strand = hrr_order_append(order, open->work, open->call);
    struct hrr_item_access access = {.site.dispatch = (void *)open->work->dispatch, .kind = kind};
    const struct hrr_box *box = &side->box;
    struct hrr_allocation_origin allocation;
    bool has_reported = false;
    struct conflict conflict;

    if (!strand || side->kind != HRR_SIDE_ADDRESS || !box->width)
        return strand != NULL;
    bool is_pageable = !hrr_replay_memory_origin(event->replay, box->start, &allocation);
    bool blocks =
        (open->call->function->traits & HRR_TRAIT_BLOCKING) || !open->call->operation->names_stream;
    /* With pageable memory any copy waits. Whether hipMemset does depends on the release and the
     * offset. */
    open->work->queueing->may_signal |=
        !open->call->parent &&
        (is_pageable || (blocks && (allocation.host || event->copy->from.kind == HRR_SIDE_NONE)));
    for (uint64_t done = 0; !is_pageable && done < hrr_box_size(box); done += box->width) {
        access.address = hrr_box_address(box, done);
        if (!has_reported &&
            (has_reported = find_conflict(order, open, &access, box->width, &conflict)))
            report(event->replay, &access, &conflict);
        if (!hrr_access_log_add(&strand->log, (struct hrr_logged_access){open->work, kind,
                                                                         .address = access.address,
                                                                         .size = box->width}))
            return false;
    }
    return true;
}

static bool copy(const struct hrr_event *event)
{
    struct race_checker *checker = event->state;
    struct open_work open;

    if (hrr_order_is_gated(&checker->order, event->call))
        return true;
    bool succeeded =
        open_work(&checker->order, &open, event->call, hrr_dispatch_of_call(event->call)) &&
        add_side(event, &open, &event->copy->from, HRR_GPU_READ) &&
        add_side(event, &open, &event->copy->to, HRR_GPU_WRITE);
    free(open.rivals.items);
    return succeeded || hrr_tool_fail_memory(event);
}

static void report_host_write(const struct hrr_event *event, const struct conflict *conflict)
{
    struct hrr_item_access access = {.site.dispatch = (void *)conflict->work->dispatch,
                                     .address = conflict->address};
    uint64_t until = event->call->recorded->index;
    struct hrr_message message;

    if (!hrr_message_begin(&message, event->replay, "host_race", &access.site, NULL))
        return;
    hrr_message_add(&message, "race at ");
    hrr_message_memory(&message, "", &access);
    hrr_message_add(&message,
                    ": the CPU wrote there between call %" PRIu64 " and call %" PRIu64
                    ", and no call had waited for this %s",
                    conflict->work->dispatch->position.index, until,
                    hrr_access_name(conflict->kind));
    hrr_message_string(&message, "access", hrr_access_name(conflict->kind));
    hrr_message_number(&message, "written_after", conflict->work->dispatch->position.index);
    hrr_message_number(&message, "written_before", until);
    hrr_message_send(&message);
}

static bool host_write(const struct hrr_event *event)
{
    struct hrr_item_access access = {.kind = HRR_GPU_WRITE, .address = event->address};
    struct race_checker *checker = event->state;
    struct conflict conflict;

    for (const struct hrr_map_entry *entry = NULL;
         (entry = hrr_map_next(&checker->order.strands, entry));) {
        struct hrr_strand *strand = entry->pointer;

        if (!hrr_order_is_pending(&checker->order, strand->last))
            continue;
        if (!hrr_access_log_sort(&strand->log))
            return hrr_tool_fail_memory(event);
        if (find_in_strand(&checker->order, strand, NULL, &access, 1, &conflict) &&
            conflict.kind == HRR_GPU_READ && conflict.work->dispatch->position.index < event->index)
            report_host_write(event, &conflict);
    }
    return true;
}

/* A pool hands memory from one stream to another only when that is safe. */
static bool allocate(const struct hrr_event *event)
{
    struct race_checker *checker = event->state;
    bool succeeded = true;

    for (const struct hrr_map_entry *entry = NULL;
         (entry = hrr_map_next(&checker->order.strands, entry));)
        succeeded &= hrr_access_log_forget(&((struct hrr_strand *)entry->pointer)->log,
                                           event->allocation->live, event->allocation->size);
    return succeeded || hrr_tool_fail_memory(event);
}

/* The model does not follow a graph's events. */
static bool returned(const struct hrr_event *event)
{
    enum hrr_work_kind kind = event->call->operation->kind;
    unsigned effect = event->call->function->effect;
    struct race_checker *checker = event->state;

    if (!event->call->parent)
        return hrr_order_follow(&checker->order, event->call) || hrr_tool_fail_memory(event);
    if (kind == HRR_WORK_KERNEL || effect == HRR_EFFECT_COPY || effect == HRR_EFFECT_FILL)
        return true;

    struct hrr_queueing *queueing = hrr_order_queueing(&checker->order, event->call);
    if (queueing)
        queueing->may_wait = true;
    return (queueing && hrr_order_forget_all(&checker->order)) || hrr_tool_fail_memory(event);
}

static bool whole_graph(const struct hrr_event *event)
{
    struct race_checker *checker = event->state;
    struct hrr_queueing *queueing = hrr_order_queueing(&checker->order, event->call);

    hrr_replay_note(event->call, HRR_SECTION_DOUBT,
                    "this graph cannot run node by node, so --check-races covers only its LDS: "
                    "record the program with graphs turned off");
    if (queueing)
        queueing->may_signal = true;
    return queueing != NULL || hrr_tool_fail_memory(event);
}

const struct hrr_tool hrr_check_races_tool = {
    .is_wanted = is_wanted,
    .state_size = sizeof(struct race_checker),
    .is_serial = true,
    .needs = HRR_NEED_SETTLING,
    .gpu_checks = HRR_CHECK_ACCESSES,
    .on = {[HRR_ON_START] = start,
           [HRR_ON_PLAN_LAUNCH] = begin_launch,
           [HRR_ON_ACCESS] = note_access,
           [HRR_ON_LAUNCHED] = end_launch,
           [HRR_ON_LAUNCH_FAILED] = end_launch,
           [HRR_ON_COPY] = copy,
           [HRR_ON_HOST_WRITE] = host_write,
           [HRR_ON_ALLOCATE] = allocate,
           [HRR_ON_WHOLE_GRAPH] = whole_graph,
           [HRR_ON_RETURN] = returned},
};
