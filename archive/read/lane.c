#include "archive/read/lane.h"

/* Far above any count or time, and low enough that sums of two cannot wrap. */
#define LARGEST_COUNT (UINT64_C(1) << 60)

static bool fail_record(const struct hrr_lane_reader *lane, const struct hrr_record *record,
                        const char *cause, struct hrr_error *error)
{
    return hrr_source_fail(lane->cursor.source, record->offset, HRR_ERROR_INVALID, error, "%s",
                           cause);
}

/* A record's content, from which numbers are taken. */
struct content {
    const uint8_t *next;
    const uint8_t *end;
};

static inline struct content content_of(const struct hrr_lane_reader *lane,
                                        const struct hrr_record *record)
{
    const uint8_t *start = hrr_cursor_bytes(&lane->cursor, record->content);

    return (struct content){start, start + record->size};
}

static inline bool take_number(struct content *content, uint64_t *number)
{
    content->next = hrr_varint_load(content->next, content->end, number);
    return content->next != NULL;
}

static inline bool take_step(struct content *content, uint64_t least, uint64_t *total)
{
    uint64_t step;

    if (!take_number(content, &step) || step < least || step > LARGEST_COUNT - *total)
        return false;
    *total += step;
    return true;
}

static inline struct hrr_encoded rest_of(const struct hrr_record *record, struct content content)
{
    size_t size = (size_t)(content.end - content.next);

    return (struct hrr_encoded){.offset = record->content + record->size - size, .size = size};
}

static inline bool take_entry(struct hrr_lane_reader *lane, const struct hrr_record *record)
{
    struct content content = content_of(lane, record);
    struct hrr_lane_call *call = &lane->call;
    bool local = record->kind == HRR_RECORD_LOCAL_ENTRY;

    if (lane->thread == 0 || !take_number(&content, &call->api) ||
        !take_step(&content, !local, &lane->order) || !take_step(&content, 0, &lane->ticks))
        return false;
    call->local = local;
    call->thread = lane->thread;
    call->device = lane->device;
    call->order = lane->order;
    call->entry_ticks = lane->ticks;
    call->inputs = rest_of(record, content);
    return true;
}

static inline bool take_return(struct hrr_lane_reader *lane, const struct hrr_record *record)
{
    struct content content = content_of(lane, record);
    struct hrr_lane_call *call = &lane->call;

    if ((!call->local && !take_step(&content, 1, &lane->order)) ||
        !take_step(&content, 0, &lane->ticks))
        return false;
    call->returned = true;
    call->return_order = lane->order;
    call->return_ticks = lane->ticks;
    call->outputs = rest_of(record, content);
    return true;
}

/* Any record that may come before an entry. */
static bool take_context(struct hrr_lane_reader *lane, const struct hrr_record *record,
                         struct hrr_error *error)
{
    struct content content = content_of(lane, record);
    uint64_t device;

    switch (record->kind) {
    case HRR_RECORD_RETURN:
        return fail_record(lane, record, "a return has no entry", error);
    case HRR_RECORD_ATTACHMENTS:
        if (lane->call.before.size > 0)
            return fail_record(lane, record, "attachments are repeated", error);
        lane->call.before = rest_of(record, content);
        return true;
    case HRR_RECORD_THREAD:
        return take_number(&content, &lane->thread) ||
               fail_record(lane, record, "a thread has no number", error);
    case HRR_RECORD_THREAD_END:
        lane->thread = 0;
        return true;
    case HRR_RECORD_DEVICE:
        if (!take_number(&content, &device) || device > UINT32_MAX)
            return fail_record(lane, record, "a device has no number", error);
        lane->device = (int32_t)hrr_unzigzag(device);
        return true;
    default:
        return true;
    }
}

static bool read_entry(struct hrr_lane_reader *lane, bool *found, struct hrr_error *error)
{
    struct hrr_record record;

    lane->call.before.size = 0;
    do {
        if (lane->call.before.size == 0)
            lane->cursor.keep = lane->cursor.offset;
        if (!hrr_cursor_next(&lane->cursor, &record, error))
            return false;
        if (record.kind == HRR_RECORD_ENTRY || record.kind == HRR_RECORD_LOCAL_ENTRY) {
            *found = take_entry(lane, &record);
            return *found || fail_record(lane, &record, "an entry is malformed", error);
        }
    } while (record.kind != 0 && take_context(lane, &record, error));
    return record.kind == 0;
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
            lane->call.after = rest_of(&record, content_of(lane, &record));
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
    found = hrr_cursor_read_any(cursor, &record, NULL) && record.kind == HRR_RECORD_THREAD_END;
    cursor->offset = offset;
    cursor->check = check;
    return found;
}

/* Flattened, which lets the checks of short records be computed in place. */
__attribute__((flatten)) bool hrr_lane_next(struct hrr_lane_reader *lane, bool *found,
                                            struct hrr_error *error)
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
