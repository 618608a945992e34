#include "playback/engine/memory/shared/inputs.h"

#include "common/arithmetic.h"
#include "common/clock.h"
#include "playback/engine/memory/pointers.h"

#include "playback/engine/tool.h"
#include <stdlib.h>
#include <string.h>

struct late_write {
    uint8_t *live;
    uint8_t value;
};

struct supply {
    struct hrr_replay_call *call;
    struct hrr_shared *shared;
    struct hrr_watched *watched;
    uint64_t offset; /* of the change in it */
    bool is_observed;
    bool is_early; /* work that has yet to run may make this change */
    struct hrr_coverage withheld;
    uint8_t *old, *new; /* one piece, with live pointers */
    uint64_t supplied;
    bool was_being_read;
    bool failed;
};

static uint32_t number_of(const struct hrr_replay_call *call)
{
    return (uint32_t)call->recorded->index & HRR_MARK_NUMBER_MASK;
}

static void write_byte(struct supply *supply, uint64_t offset, uint8_t value, uint32_t mark)
{
    struct late_write late = {supply->watched->live + offset, value};

    if (mark & HRR_MARK_POLLED)
        hrr_buffer_append(&supply->shared->late_writes, &late, sizeof late);
    else
        *late.live = value;
    if (supply->watched->seen)
        supply->watched->seen[offset] = value;
}

static uint32_t supply_byte(struct supply *supply, uint64_t offset, uint8_t value, uint32_t mark)
{
    if (mark & HRR_MARK_WRITTEN)
        return supply->is_observed ? mark | HRR_MARK_CHANGED : mark;
    /* A stalled kernel stays so until a wait needs it, since more data may be on its way. */
    if (mark & HRR_MARK_POLLED && !supply->is_observed && supply->call->phase == HRR_PHASE_REBUILD)
        return mark;
    supply->supplied += supply->is_observed;
    if (!supply->was_being_read && (mark & (HRR_MARK_READ | HRR_MARK_EARLY)) == HRR_MARK_READ &&
        supply->watched->live[offset] != value) {
        supply->was_being_read = true;
        supply->shared->contested = supply->watched->on_gpu + offset;
        supply->shared->contested_at = supply->call->recorded->index;
    }
    /* Only now is it certain that no work has made this change. */
    if (supply->is_observed && supply->shared->contested == supply->watched->on_gpu + offset) {
        hrr_tools_notify(HRR_ON_HOST_WRITE,
                         (struct hrr_event){.call = supply->call,
                                            .address = supply->shared->contested,
                                            .index = supply->shared->contested_at});
        supply->shared->contested = 0;
    }
    write_byte(supply, offset, value, mark);
    if (supply->is_early && !(mark & HRR_MARK_EARLY))
        return hrr_mark(number_of(supply->call), HRR_MARK_EARLY | (mark & HRR_MARK_POLLED));
    return mark & HRR_MARK_EARLY && !supply->is_early ? 0 : mark;
}

static size_t count_differences(const uint8_t *old, const uint8_t *new, size_t size)
{
    size_t count = 0;

    for (size_t i = 0; i < size; i++)
        count += old[i] != new[i];
    return count;
}

/* The span lies in one page. */
static void supply_span(struct supply *supply, uint64_t offset, const uint8_t *old,
                        const uint8_t *new, size_t size)
{
    struct hrr_watched *watched = supply->watched;

    if (!supply->is_early && !watched->seen && hrr_marks_are_clear(&watched->marks, offset) &&
        (watched->is_fresh || memcmp(watched->live + offset, old, size) == 0)) {
        supply->supplied += watched->is_fresh ? 0 : count_differences(old, new, size);
        memcpy(watched->live + offset, new, size);
        return;
    }
    uint32_t *marks = hrr_marks_open(&watched->marks, offset);
    if (!marks) {
        supply->failed = true;
        return;
    }
    for (size_t i = 0; i < size; i++) {
        if (old[i] != new[i] || watched->is_fresh)
            marks[i] = supply_byte(supply, offset + i, new[i], marks[i]);
    }
    hrr_marks_close(&watched->marks, offset);
}

static bool supply_piece(const void *data, size_t size, uint64_t offset, void *context,
                         struct hrr_error *error)
{
    struct supply *supply = context;
    struct hrr_watched *watched = supply->watched;
    uint64_t first = supply->offset + offset;

    memcpy(supply->old, watched->mirror + first, size);
    memcpy(supply->new, data, size);
    /* Untouched pages of the mirror take no memory. */
    if (supply->is_observed && memcmp(supply->old, data, size) != 0)
        memcpy(watched->mirror + first, data, size);
    hrr_pointers_translate(supply->call, supply->old, size);
    hrr_pointers_translate(supply->call, supply->new, size);

    uint64_t address = watched->start + first;
    for (uint64_t end = address + size, gap;
         (gap = hrr_coverage_next_gap(&supply->withheld, &address, end));) {
        uint64_t at = address - watched->start;
        size_t span = hrr_marks_span(at, gap);

        supply_span(supply, at, supply->old + (at - first), supply->new + (at - first), span);
        address += span;
    }
    return !supply->failed || hrr_fail_memory(error);
}

/* After a fault, all that the call supplied early is withheld, as a range of no size says. */
static bool load_withheld(struct supply *supply, const struct hrr_box *box)
{
    size_t count;
    const struct hrr_history_range *ranges =
        hrr_range_history_find(&supply->shared->withheld, number_of(supply->call), &count);
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        uint64_t start = ranges[i].size ? ranges[i].start : box->start;
        uint64_t size = ranges[i].size ? ranges[i].size : box->width;

        if (start < box->start + box->width && box->start < start + size)
            ok = hrr_coverage_add(&supply->withheld, start, size);
    }
    return ok;
}

static void note_early_call(struct hrr_shared *shared, uint32_t number)
{
    uint64_t first = shared->early_calls ? shared->early_calls >> 32 : number;

    shared->early_calls = first << 32 | (number + 1);
}

static void judge(const struct supply *supply)
{
    struct hrr_replay_call *call = supply->call;
    const struct hrr_shared *shared = supply->shared;
    const struct hrr_watched *watched = supply->watched;

    if (supply->was_being_read)
        hrr_replay_note(
            call, HRR_SECTION_SUSPECT,
            "the CPU changed host memory that queued work reads, and the recording cannot show "
            "which came first: wait for that work before writing, and record again");
    if (!supply->supplied || watched->is_fresh || shared->work_count == 0)
        return;
    hrr_report_supplied(call->replay->report, supply->supplied);
    if (!shared->softgpu && (watched->is_exposed || watched->observed_for > shared->quiet_at))
        hrr_replay_note(call, HRR_SECTION_DOUBT,
                        "host memory changed while kernels were using it, and this GPU cannot show "
                        "whether they or the CPU wrote it: replay with --softgpu");
}

static bool supply_change(struct hrr_replay_call *call, const struct hrr_attachment *change,
                          bool is_observed)
{
    struct hrr_shared *shared = call->replay->memory->shared;
    struct supply supply = {.call = call,
                            .shared = shared,
                            .is_observed = is_observed,
                            .is_early = !is_observed || shared->unfinished};
    size_t piece = hrr_lesser(change->data.size, HRR_PAYLOAD_PIECE);
    struct hrr_error error;

    if (!hrr_shared_watch(call, change->box.start, &supply.watched) || !supply.watched)
        return !hrr_report_stopped(call->replay->report);
    supply.offset = change->box.start - supply.watched->start;
    if (!hrr_box_is_linear(&change->box) ||
        change->data.size > supply.watched->size - supply.offset)
        return hrr_memory_damaged(call, hrr_attachment_name(change->kind));
    if (supply.is_early)
        note_early_call(shared, number_of(call));
    shared->calm_since_ns = hrr_now();

    supply.old = malloc(2 * piece);
    supply.new = supply.old + piece;
    bool ok = supply.old && (!supply.is_early || load_withheld(&supply, &change->box))
                  ? hrr_payload_stream(call->replay->process, &change->data, supply_piece, &supply,
                                       &error)
                  : hrr_fail_memory(&error);
    free(supply.old);
    hrr_range_map_free(&supply.withheld.pieces);
    judge(&supply);
    return ok || hrr_replay_fail(call, &error);
}

bool hrr_inputs_observe(struct hrr_replay_call *call, const struct hrr_attachment *change)
{
    return supply_change(call, change, true);
}

bool hrr_inputs_foresee(struct hrr_replay_call *call, const struct hrr_attachment *change)
{
    return supply_change(call, change, false);
}

void hrr_inputs_flush(struct hrr_shared *shared)
{
    const struct late_write *writes = (const struct late_write *)shared->late_writes.data;
    size_t count = shared->late_writes.size / sizeof *writes;

    /* A kernel must never see half of a flag, which may be a pointer. */
    for (size_t i = 0; i < count;) {
        uint8_t *first = writes[i].live - (uintptr_t)writes[i].live % sizeof(uint64_t);
        uint8_t bytes[sizeof(uint64_t)];
        uint64_t word;

        memcpy(bytes, first, sizeof bytes);
        for (; i < count && (size_t)(writes[i].live - first) < sizeof bytes; i++)
            bytes[writes[i].live - first] = writes[i].value;
        memcpy(&word, bytes, sizeof word);
        atomic_store((_Atomic uint64_t *)first, word);
    }
    hrr_buffer_clear(&shared->late_writes);
}

void hrr_inputs_doubt_foreseen(struct hrr_shared *shared)
{
    struct hrr_report *report = shared->replay->report;
    uint64_t calls = shared->early_calls;
    bool is_news = false;

    if (!hrr_report_pass(report)->is_plain)
        return;
    for (uint64_t number = calls >> 32; number < (uint32_t)calls; number++) {
        size_t count;
        const struct hrr_history_range *ranges =
            hrr_range_history_find(&shared->withheld, number, &count);
        bool is_known = false;

        for (size_t i = 0; i < count; i++)
            is_known |= ranges[i].size == 0;
        is_news |= !is_known && hrr_range_history_add(shared, HRR_TOPIC_WITHHELD, number, 0, 0);
    }
    if (is_news)
        hrr_report_ask_again(report);
}
