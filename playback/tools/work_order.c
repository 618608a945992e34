#include "playback/tools/work_order.h"

#include <stdlib.h>

static const struct hrr_replay_call *recorded_of(const struct hrr_replay_call *call)
{
    return call->parent ? call->parent : call;
}

struct hrr_queueing *hrr_order_queueing(struct hrr_work_order *order,
                                        const struct hrr_replay_call *call)
{
    struct hrr_map_entry *entry =
        hrr_map_insert(&order->queueings, recorded_of(call)->recorded->index);

    if (entry && !entry->pointer)
        entry->pointer = hrr_arena_alloc(&order->arena, sizeof(struct hrr_queueing));
    return entry ? entry->pointer : NULL;
}

struct hrr_checked_work *hrr_order_add_work(struct hrr_work_order *order,
                                            const struct hrr_replay_call *call,
                                            const struct hrr_dispatch *dispatch)
{
    struct hrr_queueing *queueing = hrr_order_queueing(order, call);
    struct hrr_checked_work *work = hrr_arena_alloc(&order->arena, sizeof *work);

    if (!dispatch || !queueing || !work)
        return NULL;
    *work = (struct hrr_checked_work){.dispatch = dispatch, .queueing = queueing};
    if (!call->parent)
        return work;
    /* A node has the turn, so it may read the model. */
    if (order->graph != queueing &&
        !hrr_branches_find(&order->branches, &call->replay->operations->model.graphs,
                           call->parent->operation->exec, NULL))
        return NULL;
    order->graph = queueing;
    work->in_graph = order->branches.nodes[call->node - 1].ticket;
    return work;
}

bool hrr_order_is_gated(const struct hrr_work_order *order, const struct hrr_replay_call *call)
{
    for (size_t i = 0; i < order->waiting.count; i++) {
        if (hrr_clock_covers(&recorded_of(call)->operation->order.follows,
                             order->waiting.tickets[i]))
            return true;
    }
    return false;
}

static bool is_over(const struct hrr_work_order *order, const struct hrr_checked_work *work)
{
    return hrr_clock_covers(&order->over, work->queueing->ticket);
}

/* Work whose call is still under way in another thread has no ticket to go by. */
bool hrr_order_is_concurrent(const struct hrr_work_order *order,
                             const struct hrr_checked_work *earlier,
                             const struct hrr_checked_work *work,
                             const struct hrr_replay_call *call)
{
    if (earlier->queueing == work->queueing)
        return call->parent && !work->queueing->may_wait &&
               !hrr_clock_covers(&order->branches.nodes[call->node - 1].follows, earlier->in_graph);
    return earlier->queueing->ticket.queue && !is_over(order, earlier) &&
           !hrr_clock_covers(&recorded_of(call)->operation->order.follows,
                             earlier->queueing->ticket);
}

bool hrr_order_is_pending(const struct hrr_work_order *order, const struct hrr_checked_work *work)
{
    return work->queueing->ticket.queue && !is_over(order, work) &&
           !hrr_clock_covers(&order->signalled_to_host, work->queueing->ticket);
}

struct hrr_strand *hrr_order_append(struct hrr_work_order *order,
                                    const struct hrr_checked_work *work,
                                    const struct hrr_replay_call *call)
{
    /* No stream's key has any of these bits. */
    uint64_t branch = work->in_graph.queue << 48 & INT64_MAX;
    uint64_t key = hrr_stream_key(recorded_of(call)->operation) | branch;
    struct hrr_strand *strand = hrr_map_object(&order->strands, key, sizeof *strand);

    if (strand)
        strand->last = work;
    return strand;
}

bool hrr_order_forget_all(struct hrr_work_order *order)
{
    for (const struct hrr_map_entry *entry = NULL;
         (entry = hrr_map_next(&order->strands, entry));) {
        struct hrr_queueing *queueing = ((const struct hrr_strand *)entry->pointer)->last->queueing;

        queueing->may_wait |= queueing == order->graph;
        if (queueing->ticket.queue && !hrr_clock_add(&order->over, queueing->ticket))
            return false;
    }
    return true;
}

static bool drop_finished_strands(struct hrr_work_order *order)
{
    struct hrr_map left = {0};
    bool succeeded = true;

    for (const struct hrr_map_entry *entry = NULL;
         (entry = hrr_map_next(&order->strands, entry));) {
        struct hrr_strand *strand = entry->pointer;

        if (!is_over(order, strand->last)) {
            succeeded &= hrr_map_put(&left, entry->key, strand);
            continue;
        }
        hrr_access_log_free(&strand->log);
        free(strand);
    }
    hrr_map_free(&order->strands);
    order->strands = left;
    return succeeded;
}

bool hrr_order_follow(struct hrr_work_order *order, const struct hrr_replay_call *call)
{
    const struct hrr_operation *operation = call->operation;
    const struct hrr_clock *follows = &operation->order.follows;
    struct hrr_queueing *known = hrr_map_get(&order->queueings, call->recorded->index);
    struct hrr_queueing queueing = known ? *known : (struct hrr_queueing){.may_wait = false};
    unsigned effect = call->function->effect;

    hrr_map_remove(&order->queueings, call->recorded->index);
    if (known)
        known->ticket = operation->order.ticket;
    if (operation->failed || operation->order.captured)
        return true;
    if (effect == HRR_EFFECT_CALL_HOST || effect == HRR_EFFECT_WAIT_VALUE ||
        effect == HRR_EFFECT_BATCH_VALUES)
        queueing.may_wait = true;
    if (queueing.may_wait && operation->order.ticket.queue &&
        !hrr_clock_add(&order->waiting, operation->order.ticket))
        return false;
    if (queueing.may_signal_host && !hrr_clock_join(&order->signalled_to_host, follows))
        return false;
    /* What a gate waits for may be the end of any earlier work. */
    if (queueing.may_wait && !hrr_order_forget_all(order))
        return false;
    if (!operation->waits && !queueing.may_signal && !queueing.may_wait &&
        effect != HRR_EFFECT_WRITE_VALUE && effect != HRR_EFFECT_RESET_DEVICE &&
        (effect != HRR_EFFECT_RELEASE || operation->names_stream))
        return true;
    return hrr_clock_join(&order->over, follows) && drop_finished_strands(order);
}
