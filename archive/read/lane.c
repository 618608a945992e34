#include "archive/read/lane.h"

#include <stdlib.h>

/* Far above any count or time, and low enough that sums of two cannot wrap. */
#define LARGEST_COUNT (UINT64_C(1) << 60)

static __attribute__((cold, noinline)) bool fail_record(const struct hrr_lane_reader *lane,
                                                        uint64_t offset, const char *cause,
                                                        struct hrr_error *error)
{
    return hrr_source_fail(lane->cursor.source, offset, HRR_ERROR_INVALID, error, "%s", cause);
}

/* A record's content, from which numbers are taken. */
struct lane_content {
    const uint8_t *next;
    const uint8_t *end;
};

static inline struct lane_content content_of(const struct hrr_lane_reader *lane,
                                             const struct hrr_record *record)
{
    const uint8_t *start = hrr_cursor_bytes(&lane->cursor, record->content);

    return (struct lane_content){start, start + record->size};
}

static inline bool take_number(struct lane_content *content, uint64_t *number)
{
    content->next = hrr_varint_load(content->next, content->end, number);
    return content->next != NULL;
}

static inline bool take_step(struct lane_content *content, uint64_t least, uint64_t *total)
{
    uint64_t step;

    if (!take_number(content, &step) || step < least || step > LARGEST_COUNT ||
        *total + step > LARGEST_COUNT)
        return false;
    *total += step;
    return true;
}

static inline struct hrr_encoded rest_of(const struct hrr_record *record,
                                         struct lane_content content)
{
    size_t size = (size_t)(content.end - content.next);

    return (struct hrr_encoded){.offset = record->content + record->size - size, .size = size};
}

static bool take_short_entry(struct hrr_lane_reader *lane, uint32_t word)
{
    struct hrr_remembered_call *repeated = hrr_lane_repeated_by(lane, word);

    if (repeated)
        hrr_lane_repeat_entry(lane, repeated, word);
    return repeated != NULL;
}

static bool take_short_return(struct hrr_lane_reader *lane, uint32_t word)
{
    if (!lane->call.repeated || !hrr_short_return_fits(lane->call.repeated, word))
        return false;
    hrr_lane_repeat_return(lane, word);
    return true;
}

static bool take_entry(struct hrr_lane_reader *lane, const struct hrr_record *record)
{
    struct lane_content content = content_of(lane, record);
    bool local = record->kind == HRR_RECORD_LOCAL_ENTRY;

    if (hrr_record_is_short((uint8_t)record->kind))
        return take_short_entry(lane, hrr_u32_load(content.next));
    if (lane->thread == 0 || !take_number(&content, &lane->call.api) ||
        !take_step(&content, !local, &lane->order) || !take_step(&content, 0, &lane->ticks))
        return false;
    lane->call.inputs = rest_of(record, content);
    lane->call.repeated = NULL;
    lane->call.local = local;
    lane->call.order = lane->order;
    lane->call.entry_ticks = lane->ticks;
    return true;
}

struct hrr_value_bytes hrr_lane_inputs(const struct hrr_lane_reader *lane)
{
    const struct hrr_remembered_call *repeated = lane->call.repeated;

    if (!repeated)
        return hrr_lane_bytes(lane, lane->call.inputs);
    return (struct hrr_value_bytes){repeated->bytes, repeated->input_size};
}

struct hrr_value_bytes hrr_lane_outputs(const struct hrr_lane_reader *lane)
{
    const struct hrr_remembered_call *repeated = lane->call.repeated;

    if (!lane->call.repeats_return)
        return hrr_lane_bytes(lane, lane->call.outputs);
    return (struct hrr_value_bytes){repeated->bytes + repeated->input_size, repeated->output_size};
}

static void forget(struct hrr_lane_reader *lane, struct hrr_remembered_call *remembered)
{
    if (!remembered)
        return;
    *lane->cursor.memory -= remembered->memory;
    free(remembered->decoded);
    free(remembered);
}

/* Puts the call that has just returned into a slot. */
static bool remember(struct hrr_lane_reader *lane, uint64_t slot, struct hrr_error *error)
{
    struct hrr_value_bytes inputs = hrr_lane_inputs(lane), outputs = hrr_lane_outputs(lane);
    size_t size = sizeof(struct hrr_remembered_call) + inputs.size + outputs.size;
    size_t table_size = lane->slots ? 0 : HRR_REPEAT_SLOTS * sizeof *lane->slots;
    struct hrr_remembered_call *remembered;

    if (inputs.size + outputs.size > HRR_LIMIT_REPEAT_SIZE ||
        *lane->cursor.memory + size + table_size > HRR_LIMIT_READER_MEMORY)
        return hrr_source_fail(
            lane->cursor.source, lane->cursor.keep, HRR_ERROR_LIMIT, error,
            "a remembered call takes more than %u bytes, or all more than %u MiB",
            HRR_LIMIT_REPEAT_SIZE, HRR_LIMIT_READER_MEMORY >> 20);
    if (!lane->slots && !(lane->slots = calloc(HRR_REPEAT_SLOTS, sizeof *lane->slots)))
        return hrr_fail_memory(error);
    *lane->cursor.memory += table_size;
    remembered = malloc(size);
    if (!remembered)
        return hrr_fail_memory(error);
    *lane->cursor.memory += size;
    *remembered = (struct hrr_remembered_call){.api = lane->call.api,
                                               .local = lane->call.local,
                                               .input_size = inputs.size,
                                               .output_size = outputs.size,
                                               .memory = size};
    memcpy(remembered->bytes, inputs.data, inputs.size);
    memcpy(remembered->bytes + inputs.size, outputs.data, outputs.size);
    forget(lane, lane->slots[slot]);
    lane->slots[slot] = lane->call.repeated = remembered;
    lane->call.repeats_return = true;
    return true;
}

static bool take_return(struct hrr_lane_reader *lane, const struct hrr_record *record,
                        struct hrr_error *error)
{
    struct lane_content content = content_of(lane, record);
    bool remembers = record->kind == HRR_RECORD_REMEMBERED_RETURN;
    uint64_t slot = 0;

    if (hrr_record_is_short((uint8_t)record->kind))
        return take_short_return(lane, hrr_u32_load(content.next)) ||
               fail_record(lane, record->offset, "a return is malformed", error);
    if ((remembers && (!take_number(&content, &slot) || slot >= HRR_REPEAT_SLOTS)) ||
        (!lane->call.local && !take_step(&content, 1, &lane->order)) ||
        !take_step(&content, 0, &lane->ticks))
        return fail_record(lane, record->offset, "a return is malformed", error);
    lane->call.outputs = rest_of(record, content);
    lane->call.returned = true;
    return !remembers || remember(lane, slot, error);
}

static inline bool is_entry(unsigned kind)
{
    return kind == HRR_RECORD_ENTRY || kind == HRR_RECORD_LOCAL_ENTRY ||
           (kind & HRR_SHORT_KIND_MASK) == HRR_RECORD_SHORT_ENTRY;
}

static inline bool is_return(unsigned kind)
{
    return kind == HRR_RECORD_RETURN || kind == HRR_RECORD_REMEMBERED_RETURN ||
           (kind & HRR_SHORT_KIND_MASK) == HRR_RECORD_SHORT_RETURN;
}

/* Any record that may come before an entry. */
static bool take_context(struct hrr_lane_reader *lane, const struct hrr_record *record,
                         struct hrr_error *error)
{
    struct lane_content content = content_of(lane, record);
    uint64_t device;

    if (is_return(record->kind))
        return fail_record(lane, record->offset, "a return has no entry", error);
    switch (record->kind) {
    case HRR_RECORD_ATTACHMENTS:
        if (lane->call.before.size > 0)
            return fail_record(lane, record->offset, "attachments are repeated", error);
        lane->call.before = rest_of(record, content);
        return true;
    case HRR_RECORD_THREAD:
        return take_number(&content, &lane->thread) ||
               fail_record(lane, record->offset, "a thread has no number", error);
    case HRR_RECORD_THREAD_END:
        lane->thread = 0;
        return true;
    case HRR_RECORD_DEVICE:
        if (!take_number(&content, &device) || device > UINT32_MAX)
            return fail_record(lane, record->offset, "a device has no number", error);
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
        if (is_entry(record.kind)) {
            *found = take_entry(lane, &record);
            return *found || fail_record(lane, record.offset, "an entry is malformed", error);
        }
    } while (record.kind != 0 && take_context(lane, &record, error));
    return record.kind == 0;
}

/* A call that never returned is followed by the lane's end, or by the start of something else. */
static bool read_return(struct hrr_lane_reader *lane, struct hrr_error *error)
{
    struct hrr_cursor *cursor = &lane->cursor;
    uint64_t offset = cursor->offset;
    struct hrr_record record;

    lane->call.returned = lane->call.repeats_return = false;
    lane->call.after.size = lane->call.outputs.size = 0;
    do {
        if (!hrr_cursor_next(cursor, &record, error))
            return false;
        if (is_return(record.kind))
            return take_return(lane, &record, error);
        if (record.kind == HRR_RECORD_ATTACHMENTS) {
            if (lane->call.after.size > 0)
                return fail_record(lane, record.offset, "attachments are repeated", error);
            lane->call.after = rest_of(&record, content_of(lane, &record));
        }
    } while (record.kind == HRR_RECORD_ATTACHMENTS ||
             (record.kind > HRR_RECORD_DEVICE && !is_entry(record.kind)));
    lane->call.after.size = 0;
    cursor->offset = offset;
    return true;
}

/* Only looks: whatever is there, damage included, is met again by the next read. */
static bool is_at_thread_end(struct hrr_cursor *cursor)
{
    if (cursor->offset == cursor->verified)
        hrr_cursor_verify(cursor, NULL);
    return cursor->offset < cursor->verified &&
           *hrr_cursor_bytes(cursor, cursor->offset) == HRR_RECORD_THREAD_END;
}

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

void hrr_lane_reader_free(struct hrr_lane_reader *lane)
{
    if (lane->slots) {
        for (size_t i = 0; i < HRR_REPEAT_SLOTS; i++)
            forget(lane, lane->slots[i]);
        *lane->cursor.memory -= HRR_REPEAT_SLOTS * sizeof *lane->slots;
    }
    free((void *)lane->slots);
    lane->slots = NULL;
    hrr_cursor_free(&lane->cursor);
}
