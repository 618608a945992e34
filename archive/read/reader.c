/* Merges the lanes of a process into one order of calls. */
#include "archive/read/lane.h"
#include "archive/read/process.h"
#include "common/map.h"

#include <stdlib.h>
#include <string.h>

/* The lanes' buffers share this much, so that a process with many threads still fits. */
enum {
    SHARED_READ_SIZE = 16 << 20,
    SMALLEST_READ_SIZE = 512,
};

struct hrr_reader {
    const struct hrr_process *process;
    struct hrr_lane_reader *lanes;
    uint32_t lanes_started;
    size_t memory;
    /* The lanes that hold a call, earliest first. While `has_call`, the first holds `call`. */
    struct hrr_lane_reader **heap;
    size_t heap_size;

    struct hrr_call call;
    bool has_call;
    bool decoded;
    uint64_t call_count;
    double ns_per_tick;
    struct hrr_map thread_numbers; /* from the writer's to ours plus one */
    uint64_t last_thread;
    struct hrr_decoder decoder;
};

struct hrr_reader *hrr_reader_open(const struct hrr_process *process, struct hrr_error *error)
{
    const struct hrr_status *status = &process->state.status;
    struct hrr_reader *reader = calloc(1, sizeof *reader);

    if (reader) {
        reader->process = process;
        reader->decoder.schema = &process->schema;
        reader->decoder.value_limit = HRR_LIMIT_VALUES;
        reader->ns_per_tick =
            status->clock_ticks ? (double)status->clock_ns / (double)status->clock_ticks : 1;
        reader->lanes = calloc(process->lane_count + 1, sizeof *reader->lanes);
        reader->heap = calloc(process->lane_count + 1, sizeof *reader->heap);
        if (reader->lanes && reader->heap)
            return reader;
    }
    hrr_reader_close(reader);
    hrr_fail_memory(error);
    return NULL;
}

void hrr_reader_close(struct hrr_reader *reader)
{
    if (!reader)
        return;
    for (uint32_t i = 0; i < reader->lanes_started; i++)
        hrr_cursor_free(&reader->lanes[i].cursor);
    hrr_decoder_free(&reader->decoder);
    hrr_map_free(&reader->thread_numbers);
    free(reader->heap);
    free(reader->lanes);
    free(reader);
}

/* A local call comes after the call whose order it saw. Among themselves they go by time. */
static inline bool is_earlier(const struct hrr_lane_reader *first,
                              const struct hrr_lane_reader *second)
{
    const struct hrr_lane_call *a = &first->call, *b = &second->call;

    if (a->order != b->order)
        return a->order < b->order;
    if (a->local != b->local)
        return b->local;
    return a->entry_ticks != b->entry_ticks ? a->entry_ticks < b->entry_ticks : first < second;
}

static void sift_down(struct hrr_reader *reader, struct hrr_lane_reader *lane)
{
    struct hrr_lane_reader **heap = reader->heap;
    size_t place = 0;

    for (size_t child = 1; child < reader->heap_size; child = 2 * place + 1) {
        if (child + 1 < reader->heap_size && is_earlier(heap[child + 1], heap[child]))
            child++;
        if (!is_earlier(heap[child], lane))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = lane;
}

static void push(struct hrr_reader *reader, struct hrr_lane_reader *lane)
{
    size_t place = reader->heap_size++;

    for (; place > 0 && is_earlier(lane, reader->heap[(place - 1) / 2]); place = (place - 1) / 2)
        reader->heap[place] = reader->heap[(place - 1) / 2];
    reader->heap[place] = lane;
}

/* A lane that gives no call is finished, whether it ended or failed. */
static inline bool advance_lane(const struct hrr_process *process, struct hrr_lane_reader *lane,
                                bool *found, struct hrr_error *error)
{
    bool ok = hrr_lane_next(lane, found, error);

    if (*found && lane->call.api >= process->schema.function_count) {
        *found = false;
        ok = process->cut || hrr_source_fail(lane->cursor.source, lane->cursor.keep,
                                             HRR_ERROR_INVALID, error, "a call has no function");
    }
    if (!*found)
        hrr_cursor_free(&lane->cursor);
    return ok;
}

static bool start_lanes(struct hrr_reader *reader, struct hrr_error *error)
{
    const struct hrr_process *process = reader->process;
    size_t share = SMALLEST_READ_SIZE + SHARED_READ_SIZE / process->lane_count;

    while (reader->lanes_started < process->lane_count) {
        struct hrr_lane_reader *lane = &reader->lanes[reader->lanes_started];
        bool found;

        hrr_cursor_start(&lane->cursor, &process->lanes[reader->lanes_started++],
                         process->state.status.id);
        lane->cursor.memory = &reader->memory;
        if (lane->cursor.read_size > share)
            lane->cursor.read_size = share;
        if (!advance_lane(process, lane, &found, error))
            return false;
        if (found)
            push(reader, lane);
    }
    return true;
}

static inline void drop_values(struct hrr_reader *reader)
{
    struct hrr_call *call = &reader->call;

    call->inputs = call->outputs = call->result = call->before = call->after =
        (struct hrr_value){0};
    hrr_decoder_reset(&reader->decoder);
    reader->decoded = false;
}

static bool drop_call(struct hrr_reader *reader, struct hrr_error *error)
{
    bool found;
    bool ok = advance_lane(reader->process, reader->heap[0], &found, error);

    if (!found || reader->heap_size > 1)
        sift_down(reader, found ? reader->heap[0] : reader->heap[--reader->heap_size]);
    reader->has_call = false;
    if (reader->decoded)
        drop_values(reader);
    return ok;
}

static bool number_thread(struct hrr_reader *reader, const struct hrr_lane_reader *lane,
                          struct hrr_error *error)
{
    struct hrr_map_entry *entry = hrr_map_insert(&reader->thread_numbers, lane->call.thread);

    if (!entry)
        return hrr_fail_memory(error);
    if (reader->thread_numbers.count > HRR_LIMIT_THREADS)
        return hrr_source_fail(lane->cursor.source, lane->cursor.keep, HRR_ERROR_LIMIT, error,
                               "there are more than %u threads", HRR_LIMIT_THREADS);
    if (entry->number == 0)
        entry->number = reader->thread_numbers.count;
    reader->call.thread = (uint32_t)(entry->number - 1);
    reader->last_thread = lane->call.thread;
    return true;
}

static inline uint64_t to_ns(const struct hrr_reader *reader, uint64_t ticks)
{
    double ns = (double)(int64_t)ticks * reader->ns_per_tick;

    return ns < 0x1p62 ? (uint64_t)(int64_t)ns : UINT64_C(1) << 62;
}

bool hrr_reader_skim(struct hrr_reader *reader, const struct hrr_call **call,
                     struct hrr_error *error)
{
    struct hrr_call *next = &reader->call;
    const struct hrr_lane_call *found;

    *call = NULL;
    if (reader->has_call && !drop_call(reader, error))
        return false;
    if (reader->lanes_started < reader->process->lane_count && !start_lanes(reader, error))
        return false;
    if (reader->heap_size == 0)
        return true;
    found = &reader->heap[0]->call;
    if (found->thread != reader->last_thread && !number_thread(reader, reader->heap[0], error)) {
        reader->heap_size = 0;
        return false;
    }
    next->index = reader->call_count++;
    next->device = found->device;
    next->api_index = (uint32_t)found->api;
    next->api = reader->process->schema.function_names[found->api];
    next->returned = found->returned;
    next->ends_thread = found->ends_thread;
    next->has_before = found->before.size > 0;
    next->entry_order = found->local ? 0 : found->order;
    next->return_order = found->local || !found->returned ? 0 : found->return_order;
    next->entry_ns = to_ns(reader, found->entry_ticks);
    next->duration_ns = found->returned ? to_ns(reader, found->return_ticks) - next->entry_ns : 0;
    reader->has_call = true;
    *call = next;
    return true;
}

static inline struct hrr_value_bytes bytes_of(const struct hrr_cursor *cursor,
                                              struct hrr_encoded values)
{
    return (struct hrr_value_bytes){
        hrr_cursor_bytes(cursor, values.size > 0 ? values.offset : cursor->keep), values.size};
}

static inline bool decode_attachments(struct hrr_reader *reader, struct hrr_encoded pairs,
                                      struct hrr_value *record)
{
    record->kind = HRR_VALUE_RECORD;
    return pairs.size == 0 ||
           hrr_decode_pairs(&reader->decoder, bytes_of(&reader->heap[0]->cursor, pairs), record);
}

static inline bool decode_values(struct hrr_reader *reader)
{
    const struct hrr_cursor *cursor = &reader->heap[0]->cursor;
    const struct hrr_lane_call *encoded = &reader->heap[0]->call;
    struct hrr_call *call = &reader->call;

    return hrr_decode_parameters(&reader->decoder, &reader->process->schema.functions[encoded->api],
                                 bytes_of(cursor, encoded->inputs),
                                 bytes_of(cursor, encoded->outputs), call) &&
           decode_attachments(reader, encoded->before, &call->before) &&
           decode_attachments(reader, encoded->after, &call->after);
}

/* What was decoded so far is dropped, so that the call stays as it was skimmed. */
static __attribute__((cold)) bool fail_decoding(struct hrr_reader *reader, struct hrr_error *error)
{
    const struct hrr_error *cause = &reader->decoder.error;
    const struct hrr_cursor *cursor = &reader->heap[0]->cursor;

    drop_values(reader);
    if (cause->code == HRR_ERROR_NO_MEMORY)
        return hrr_fail_memory(error);
    return hrr_source_fail(cursor->source,
                           cursor->buffer_start + (uint64_t)(reader->decoder.next - cursor->buffer),
                           cause->code, error, "%s", cause->message);
}

bool hrr_reader_decode(struct hrr_reader *reader, struct hrr_error *error)
{
    if (!reader->has_call)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND, "no call has been read");
    reader->decoded = reader->decoded || decode_values(reader);
    return reader->decoded || fail_decoding(reader, error);
}

bool hrr_reader_next(struct hrr_reader *reader, const struct hrr_call **call,
                     struct hrr_error *error)
{
    if (hrr_reader_skim(reader, call, error) && (!*call || hrr_reader_decode(reader, error)))
        return true;
    *call = NULL;
    return false;
}

/* Where the values and the bytes of a call are being copied to. */
struct copy {
    struct hrr_value *next_item;
    const uint8_t *old_bytes;
    uint8_t *new_bytes;
    size_t size;
};

/* Names from the schema are outside the call's bytes, and stay where they are. */
static const void *move_pointer(const struct copy *copy, const void *pointer)
{
    uintptr_t offset = (uintptr_t)pointer - (uintptr_t)copy->old_bytes;

    return offset <= copy->size ? copy->new_bytes + offset : pointer;
}

static void move_value(struct copy *copy, struct hrr_value *value)
{
    struct hrr_value *items = copy->next_item;

    value->name = move_pointer(copy, value->name);
    value->label = move_pointer(copy, value->label);
    if (value->kind == HRR_VALUE_TEXT || value->kind == HRR_VALUE_BYTES)
        value->bytes.data = move_pointer(copy, value->bytes.data);
    if (hrr_value_count(value) == 0)
        return;
    copy->next_item += value->list.count;
    value->list.items = memcpy(items, value->list.items, value->list.count * sizeof *items);
    for (size_t i = 0; i < value->list.count; i++)
        move_value(copy, &items[i]);
}

struct hrr_call *hrr_reader_keep(const struct hrr_reader *reader, struct hrr_error *error)
{
    size_t item_count = reader->decoder.value_count;
    const struct hrr_cursor *cursor;
    struct hrr_call *call;
    struct copy copy;

    if (!reader->has_call) {
        hrr_fail(error, HRR_ERROR_NOT_FOUND, "no call has been read");
        return NULL;
    }
    cursor = &reader->heap[0]->cursor;
    copy.old_bytes = hrr_cursor_bytes(cursor, cursor->keep);
    copy.size = cursor->offset - cursor->keep;
    call = malloc(sizeof *call + item_count * sizeof *copy.next_item + copy.size);
    if (!call) {
        hrr_fail_memory(error);
        return NULL;
    }
    *call = reader->call;
    copy.next_item = (struct hrr_value *)(call + 1);
    copy.new_bytes = memcpy(copy.next_item + item_count, copy.old_bytes, copy.size);
    move_value(&copy, &call->inputs);
    move_value(&copy, &call->outputs);
    move_value(&copy, &call->result);
    move_value(&copy, &call->before);
    move_value(&copy, &call->after);
    return call;
}
