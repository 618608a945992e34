#include "archive/read/lane.h"

/* Far above any count or time, and low enough that sums of two cannot wrap. */
#define LARGEST_COUNT (UINT64_C(1) << 60)

static bool fail_record(const struct hrr_lane_reader *lane, const struct hrr_record *record,
                        const char *cause, struct hrr_error *error)
{
    return hrr_source_fail(lane->cursor.source, record->offset, HRR_ERROR_INVALID, error, "%s",
                           cause);
}

/* Takes a number off the front of the record's content. */
static inline bool take_number(const struct hrr_lane_reader *lane, struct hrr_record *record,
                               uint64_t *number)
{
    const uint8_t *start = hrr_cursor_bytes(&lane->cursor, record->content);
    const uint8_t *after = hrr_varint_load(start, start + record->size, number);

    if (!after)
        return false;
    record->content += (size_t)(after - start);
    record->size -= (size_t)(after - start);
    return true;
}

static inline bool take_step(const struct hrr_lane_reader *lane, struct hrr_record *record,
                             uint64_t least, uint64_t *total)
{
    uint64_t step;

    if (!take_number(lane, record, &step) || step < least || step > LARGEST_COUNT - *total)
        return false;
    *total += step;
    return true;
}

static inline struct hrr_encoded values_of(const struct hrr_record *record)
{
    return (struct hrr_encoded){.offset = record->content, .size = record->size};
}

static inline bool take_entry(struct hrr_lane_reader *lane, struct hrr_record *record)
{
    struct hrr_lane_call *call = &lane->call;

    call->local = record->kind == HRR_RECORD_LOCAL_ENTRY;
    if (lane->thread == 0 || !take_number(lane, record, &call->api) ||
        !take_step(lane, record, !call->local, &lane->order) ||
        !take_step(lane, record, 0, &lane->ticks))
        return false;
    call->thread = lane->thread;
    call->device = lane->device;
    call->order = lane->order;
    call->entry_ticks = lane->ticks;
    call->inputs = values_of(record);
    return true;
}

static inline bool take_return(struct hrr_lane_reader *lane, struct hrr_record *record)
{
    struct hrr_lane_call *call = &lane->call;

    if ((!call->local && !take_step(lane, record, 1, &lane->order)) ||
        !take_step(lane, record, 0, &lane->ticks))
        return false;
    call->returned = true;
    call->return_order = lane->order;
    call->return_ticks = lane->ticks;
    call->outputs = values_of(record);
    return true;
}

static bool read_entry(struct hrr_lane_reader *lane, bool *found, struct hrr_error *error)
{
    struct hrr_record record;
    uint64_t device;

    for (lane->call.before.size = 0;;) {
        if (lane->call.before.size == 0)
            lane->cursor.keep = lane->cursor.offset;
        if (!hrr_cursor_next(&lane->cursor, &record, error))
            return false;
        switch (record.kind) {
        case 0:
            return true;
        case HRR_RECORD_ENTRY:
        case HRR_RECORD_LOCAL_ENTRY:
            *found = take_entry(lane, &record);
            return *found || fail_record(lane, &record, "an entry is malformed", error);
        case HRR_RECORD_RETURN:
            return fail_record(lane, &record, "a return has no entry", error);
        case HRR_RECORD_ATTACHMENTS:
            if (lane->call.before.size > 0)
                return fail_record(lane, &record, "attachments are repeated", error);
            lane->call.before = values_of(&record);
            break;
        case HRR_RECORD_THREAD:
            if (!take_number(lane, &record, &lane->thread))
                return fail_record(lane, &record, "a thread has no number", error);
            break;
        case HRR_RECORD_THREAD_END:
            lane->thread = 0;
            break;
        case HRR_RECORD_DEVICE:
            if (!take_number(lane, &record, &device) || device > UINT32_MAX)
                return fail_record(lane, &record, "a device has no number", error);
            lane->device = (int32_t)hrr_unzigzag(device);
            break;
        default:
            break;
        }
    }
}

/* A call that never returned is followed by the lane's end, or by the start of something else. */
static bool read_return(struct hrr_lane_reader *lane, struct hrr_error *error)
{
    struct hrr_cursor *cursor = &lane->cursor;
    uint64_t offset = cursor->offset;
    uint32_t check = cursor->check;
    struct hrr_record record;

    lane->call.returned = false;
    lane->call.after.size = lane->call.outputs.size = 0;
    do {
        if (!hrr_cursor_next(cursor, &record, error))
            return false;
        if (record.kind == HRR_RECORD_RETURN)
            return take_return(lane, &record) ||
                   fail_record(lane, &record, "a return is malformed", error);
        if (record.kind == HRR_RECORD_ATTACHMENTS) {
            if (lane->call.after.size > 0)
                return fail_record(lane, &record, "attachments are repeated", error);
            lane->call.after = values_of(&record);
        }
    } while (record.kind == HRR_RECORD_ATTACHMENTS || record.kind > HRR_RECORD_DEVICE);
    lane->call.after.size = 0;
    cursor->offset = offset;
    cursor->check = check;
    return true;
}

/* Only looks: whatever is there, damage included, is met again by the next read. */
static bool is_at_thread_end(struct hrr_cursor *cursor)
{
    uint64_t offset = cursor->offset;
    uint32_t check = cursor->check;
    struct hrr_record record;
    bool found;

    if (offset < cursor->buffer_end && *hrr_cursor_bytes(cursor, offset) != HRR_RECORD_THREAD_END)
        return false;
    found = hrr_cursor_next(cursor, &record, NULL) && record.kind == HRR_RECORD_THREAD_END;
    cursor->offset = offset;
    cursor->check = check;
    return found;
}

bool hrr_lane_next(struct hrr_lane_reader *lane, bool *found, struct hrr_error *error)
{
    *found = false;
    if (!read_entry(lane, found, error))
        return false;
    if (!*found)
        return true;
    if (!read_return(lane, error)) {
        *found = false;
        return false;
    }
    lane->call.ends_thread = is_at_thread_end(&lane->cursor);
    return true;
}
