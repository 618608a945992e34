#include "playback/engine/memory/host.h"

#include "archive/notes.h"
#include "model/api/hip_flags.h"
#include "playback/engine/handles.h"
#include "playback/engine/hip.h"
#include "playback/engine/memory/allocators.h"
#include "playback/engine/memory/checks.h"
#include "playback/engine/memory/uncertain.h"
#include "playback/engine/memory/unwaited.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Results that a stall may turn out to be waiting for: flags, and the data beside them. */
    FORESEEN_SIZE = 64 << 10,
    FORESEEN_COUNT = 64,
};

static bool is(const struct hrr_value *attachment, const char *name)
{
    return attachment->name && strcmp(attachment->name, name) == 0;
}

/* NULL if the call that made it was not replayed, which has been reported. */
static struct hrr_allocation *host_allocation(const struct hrr_replay_call *call, uint64_t recorded)
{
    struct hrr_allocation *allocation =
        hrr_allocations_find(&call->replay->memory->allocations, recorded);
    return allocation && allocation->origin.host ? allocation : NULL;
}

static bool reach(struct hrr_replay_call *call, const struct hrr_value *attachment)
{
    struct hrr_allocation *allocation = host_allocation(call, hrr_value_number(attachment, 0));
    if (!allocation)
        return true;
    if (!allocation->busy)
        allocation->busy_since_ns = call->recorded->entry_ns;
    allocation->busy = true;
    hrr_unwaited_expect_check(call, allocation);
    if (!allocation->mirror)
        allocation->mirror = calloc(1, allocation->origin.size);
    return allocation->mirror || hrr_replay_fail_memory(call);
}

void hrr_host_mark(struct hrr_replay_call *call)
{
    static _Thread_local void *configured;
    void *stream;
    if (call->function->effect == HRR_EFFECT_CONFIGURE_LAUNCH)
        configured = hrr_pointer_to(hrr_leaf_load(hrr_memory_leaf(call, HRR_ROLE_STREAM), 0));
    if (!hrr_value_find(&call->recorded->before, "host_reach") &&
        !hrr_value_find(&call->recorded->after, "host_reach"))
        return;
    if (!hrr_memory_stream(call, &stream))
        stream = configured;
    uint64_t key = (uintptr_t)stream ^ (uint64_t)call->recorded->device << 48;
    if ((uintptr_t)stream == HRR_STREAM_PER_THREAD)
        key ^= (uint64_t)call->recorded->thread << 8;
    struct hrr_map_entry *mark = hrr_map_insert(&call->replay->memory->marks, key);
    if (mark && (mark->pointer || HRR_HIP(hipEventCreateWithFlags, (void *)&mark->pointer,
                                          HRR_FLAG_EVENT_DISABLE_TIMING) == 0))
        HRR_HIP(hipEventRecord, .event = mark->pointer, .stream = stream);
}

void hrr_host_forget_marks(struct hrr_replay_memory *memory)
{
    for (const struct hrr_map_entry *mark = NULL; (mark = hrr_map_next(&memory->marks, mark));)
        if (mark->pointer)
            HRR_HIP(hipEventDestroy, mark->pointer);
    hrr_map_free(&memory->marks);
}

static bool uploads_are_over(const struct hrr_replay_call *call)
{
    for (const struct hrr_value *change = NULL;
         (change = hrr_value_find_next(&call->recorded->before, "upload_uncertain", change));) {
        uint64_t stream;
        if (hrr_handles_find(call->replay->handles, HRR_HANDLE_STREAM,
                             hrr_note_number(change, "stream"), &stream) &&
            HRR_HIP(hipStreamQuery, hrr_pointer_to(stream)) == HRR_HIP_NOT_READY)
            return false;
    }
    return true;
}

static bool marks_are_passed(const struct hrr_replay_call *call)
{
    const struct hrr_map *marks = &call->replay->memory->marks;
    if (call->replay->memory->unmarked > 0)
        return false;
    for (const struct hrr_map_entry *mark = NULL; (mark = hrr_map_next(marks, mark));)
        if (mark->pointer && HRR_HIP(hipEventQuery, mark->pointer) == HRR_HIP_NOT_READY)
            return false;
    return true;
}

static bool keep_uncertain(struct hrr_replay_call *call, const struct hrr_value *attachment,
                           enum hrr_change_kind kind)
{
    struct hrr_live_box change;
    if (!hrr_box_locate(call, attachment, NULL, &change))
        return false;
    if (kind == HRR_CHANGE_SOURCE)
        hrr_replay_note(call, HRR_SECTION_CAVEAT,
                        "an uncertain write: the source of a queued upload changed before the "
                        "program had waited for it");
    else if (!change.mirror)
        return true;
    if (kind == HRR_CHANGE_RESULT && change.payload->size > FORESEEN_SIZE)
        return true;
    if (kind == HRR_CHANGE_SHARED)
        change.allocation->changed = true;
    return hrr_uncertain_add(call, kind, &change);
}

static bool write_unnamed(struct hrr_replay_call *call, const struct hrr_live_box *target)
{
    hrr_replay_note(call, HRR_SECTION_CAVEAT,
                    "host memory changed while kernels ran that were not given it, and that was "
                    "taken for the CPU's work; if an earlier kernel kept a pointer to it for them, "
                    "their results went unchecked, or their input came late");
    return hrr_box_write(call, target);
}

static bool enter(struct hrr_replay_call *call, const struct hrr_value *attachment)
{
    struct hrr_live_box target;
    if (is(attachment, "managed_variable"))
        return hrr_managed_variable_bind(call, attachment);
    if (is(attachment, "host_reach"))
        return reach(call, attachment);
    if (is(attachment, "host_write"))
        return hrr_box_locate(call, attachment, NULL, &target) && hrr_box_write(call, &target);
    if (is(attachment, "host_unnamed"))
        return hrr_box_locate(call, attachment, NULL, &target) && write_unnamed(call, &target);
    if (is(attachment, "download_due"))
        return hrr_unwaited_expect_download(call, hrr_value_number(attachment, 0));
    if (is(attachment, "host_uncertain"))
        return keep_uncertain(call, attachment, HRR_CHANGE_SHARED);
    return true;
}

static bool queues_work(const struct hrr_replay_call *call)
{
    unsigned effect = call->function->effect;
    return effect == HRR_EFFECT_LAUNCH || effect == HRR_EFFECT_LAUNCH_GRAPH ||
           effect == HRR_EFFECT_COPY || effect == HRR_EFFECT_FILL ||
           effect == HRR_EFFECT_WRITE_VALUE || effect == HRR_EFFECT_WAIT_VALUE ||
           effect == HRR_EFFECT_BATCH_VALUES;
}

static bool foresee(struct hrr_replay_call *call, const char *name)
{
    const struct hrr_value *result = NULL;
    for (int i = 0;
         i < FORESEEN_COUNT && (result = hrr_value_find_next(&call->recorded->after, name, result));
         i++)
        if (!keep_uncertain(call, result, HRR_CHANGE_RESULT))
            return false;
    return true;
}

static bool await_mark(struct hrr_replay_call *call)
{
    if (!hrr_value_find(&call->recorded->before, "host_reach"))
        return true;
    struct hrr_memory_call *state = hrr_memory_call_of(call);
    if (!state)
        return false;
    state->unmarked = true;
    call->replay->memory->unmarked++;
    return true;
}

bool hrr_host_enter(struct hrr_replay_call *call)
{
    const struct hrr_value *before = &call->recorded->before;
    /* Earlier uploads come first, since the CPU's writes may go where they read. */
    for (const struct hrr_value *change = NULL;
         (change = hrr_value_find_next(before, "upload_uncertain", change));)
        if (!keep_uncertain(call, change, HRR_CHANGE_SOURCE))
            return false;
    if (queues_work(call) && hrr_value_find(before, "upload_uncertain"))
        hrr_uncertain_settle(call, HRR_CHANGE_SOURCE, uploads_are_over);
    for (size_t i = 0; i < hrr_value_count(before); i++)
        if (!enter(call, hrr_value_at(before, i)))
            return false;
    if (queues_work(call))
        hrr_uncertain_settle(call, HRR_CHANGE_SHARED, marks_are_passed);

    return await_mark(call) && foresee(call, "host_result") && foresee(call, "host_unnamed");
}

static bool check(struct hrr_replay_call *call, const struct hrr_value *attachment, bool checks)
{
    struct hrr_box part =
        hrr_box_linear(hrr_note_number(attachment, "address"), hrr_note_number(attachment, "size"));
    struct hrr_allocation *allocation = host_allocation(call, part.start);
    if (!allocation || !allocation->mirror)
        return true;
    if (part.width == 0 || !hrr_allocation_holds(allocation, part.start, part.width))
        return hrr_memory_damaged(call, attachment);
    allocation->check.api = NULL;
    hrr_unwaited_settle(call->replay->memory, &part);
    if (!checks)
        return true;
    /* Memory that the GPU only read, or whose changes were all ours, shows nothing by agreeing. */
    uint64_t made = hrr_uncertain_conclude(call, allocation);
    uint64_t checked = allocation->changed && made < part.width ? part.width - made : 0;
    allocation->busy = false;
    allocation->changed = false;
    return hrr_check_mirror(call, allocation, &part, checked);
}

static bool take_download(struct hrr_replay_call *call, const struct hrr_value *download,
                          bool checks)
{
    const struct hrr_memory_call *state = call->memory;
    struct hrr_live_box target;
    if (!hrr_box_locate(call, download, state ? &state->download : NULL, &target))
        return false;
    hrr_unwaited_settle(call->replay->memory, &target.box);
    return (!checks || hrr_check_download(call, download, &target)) &&
           hrr_box_reflect(call, &target);
}

/* Every kernel has finished, so this run shows whether one of them writes those bytes. */
static bool take_unnamed(struct hrr_replay_call *call, const struct hrr_value *attachment,
                         bool checks)
{
    struct hrr_live_box target;
    bool untouched = true;
    if (!hrr_box_locate(call, attachment, NULL, &target))
        return false;
    if (checks && target.mirror && hrr_box_is_linear(&target.box) &&
        !hrr_check_untouched(call, &target, &untouched))
        return false;
    if (untouched)
        return write_unnamed(call, &target);
    bool made = hrr_uncertain_conclude(call, target.allocation) > 0;
    return hrr_box_reflect(call, &target) &&
           hrr_check_mirror(call, target.allocation, &target.box, made ? 0 : target.box.width);
}

static bool leave(struct hrr_replay_call *call, const struct hrr_value *attachment, bool checks)
{
    struct hrr_live_box target;
    if (is(attachment, "managed_variable"))
        return hrr_managed_variable_bind(call, attachment);
    if (is(attachment, "host_reach"))
        return reach(call, attachment);
    if (is(attachment, "host_check"))
        return check(call, attachment, checks);
    if (is(attachment, "download"))
        return take_download(call, attachment, checks);
    if (is(attachment, "host_unnamed"))
        return take_unnamed(call, attachment, checks);
    if (!is(attachment, "host_result"))
        return true;
    if (!hrr_box_locate(call, attachment, NULL, &target))
        return false;
    if (target.allocation)
        target.allocation->changed = true;
    return hrr_box_reflect(call, &target);
}

bool hrr_host_return(struct hrr_replay_call *call, bool checks)
{
    const struct hrr_value *after = &call->recorded->after;
    const struct hrr_memory_call *state = call->memory;
    call->replay->memory->unmarked -= state && state->unmarked;
    hrr_uncertain_return(call);
    for (size_t i = 0; i < hrr_value_count(after); i++)
        if (!leave(call, hrr_value_at(after, i), checks))
            return false;
    return true;
}
