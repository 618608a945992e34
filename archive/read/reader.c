/* Merges the lanes of a process into one order of calls. */
#include "archive/read/copy.h"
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

/* Once a reader takes this much, it keeps the values of no more remembered calls. */
#define MEMORY_FOR_REPEATS (64U << 20)

struct hrr_reader {
    const struct hrr_process *process;
    struct hrr_lane_reader *lanes;
    uint32_t lanes_started;
    size_t memory;
    /* The lanes that hold a call, earliest first. The first holds `current`. */
    struct hrr_lane_reader **heap;
    size_t heap_size;

    struct hrr_call *current; /* `call`, or a remembered call's own; NULL if there is none */
    struct hrr_call call;
    bool decoded; /* `call` has values */
    uint64_t call_count;
    uint64_t repeat_count;
    double ns_per_tick;
    struct hrr_map thread_numbers; /* from the writer's to ours plus one */
    uint64_t last_thread;          /* the writer's number, and ours */
    uint32_t thread;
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
        hrr_lane_reader_free(&reader->lanes[i]);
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
        hrr_lane_reader_free(lane);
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

static __attribute__((noinline)) void drop_values(struct hrr_reader *reader)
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

    sift_down(reader, found ? reader->heap[0] : reader->heap[--reader->heap_size]);
    reader->current = NULL;
    return ok;
}

static bool number_thread(struct hrr_reader *reader, const struct hrr_lane_reader *lane,
                          struct hrr_error *error)
{
    struct hrr_map_entry *entry = hrr_map_insert(&reader->thread_numbers, lane->thread);

    if (!entry)
        return hrr_fail_memory(error);
    if (reader->thread_numbers.count > HRR_LIMIT_THREADS)
        return hrr_source_fail(lane->cursor.source, lane->cursor.keep, HRR_ERROR_LIMIT, error,
                               "there are more than %u threads", HRR_LIMIT_THREADS);
    if (entry->number == 0)
        entry->number = reader->thread_numbers.count;
    reader->thread = (uint32_t)(entry->number - 1);
    reader->last_thread = lane->thread;
    return true;
}

static inline uint64_t to_ns(const struct hrr_reader *reader, uint64_t ticks)
{
    double ns = (double)(int64_t)ticks * reader->ns_per_tick;

    return ns < 0x1p62 ? (uint64_t)(int64_t)ns : UINT64_C(1) << 62;
}

static __attribute__((noinline)) bool advance_slowly(struct hrr_reader *reader,
                                                     struct hrr_error *error)
{
    return (!reader->current || drop_call(reader, error)) &&
           (reader->lanes_started == reader->process->lane_count || start_lanes(reader, error));
}

/* Sets `*lane` to the one that holds the next call, or to NULL at the end. */
static inline __attribute__((always_inline)) bool
advance(struct hrr_reader *reader, const struct hrr_lane_reader **lane, struct hrr_error *error)
{
    *lane = NULL;
    if (reader->decoded)
        drop_values(reader);
    if (reader->current && hrr_lane_next_repeat(reader->heap[0])) {
        if (reader->heap_size > 1)
            sift_down(reader, reader->heap[0]);
    } else if (!advance_slowly(reader, error)) {
        return false;
    } else if (reader->heap_size == 0) {
        return true;
    }
    if (reader->heap[0]->thread != reader->last_thread &&
        !number_thread(reader, reader->heap[0], error)) {
        reader->heap_size = 0;
        reader->current = NULL;
        return false;
    }
    *lane = reader->heap[0];
    return true;
}

/* Makes `call` the current one, with all that differs between the repeats of a call. */
static inline const struct hrr_call *
place(struct hrr_reader *reader, const struct hrr_lane_reader *lane, struct hrr_call *call)
{
    const struct hrr_lane_call *found = &lane->call;

    call->index = reader->call_count++;
    call->thread = reader->thread;
    call->device = lane->device;
    call->ends_thread = found->ends_thread;
    call->entry_order = found->local ? 0 : found->order;
    call->return_order = found->local || !found->returned ? 0 : lane->order;
    call->entry_ns = to_ns(reader, found->entry_ticks);
    call->duration_ns = to_ns(reader, lane->ticks) - call->entry_ns;
    reader->current = call;
    return call;
}

static inline const struct hrr_call *skim(struct hrr_reader *reader,
                                          const struct hrr_lane_reader *lane)
{
    struct hrr_call *call = &reader->call;

    call->api_index = (uint32_t)lane->call.api;
    call->api = reader->process->schema.function_names[lane->call.api];
    call->returned = lane->call.returned;
    call->has_before = lane->call.before.size > 0;
    return place(reader, lane, call);
}

bool hrr_reader_skim(struct hrr_reader *reader, const struct hrr_call **call,
                     struct hrr_error *error)
{
    const struct hrr_lane_reader *lane;
    bool ok = advance(reader, &lane, error);

    *call = lane ? skim(reader, lane) : NULL;
    return ok;
}

static bool decode_attachments(struct hrr_reader *reader, struct hrr_encoded pairs,
                               struct hrr_value *record)
{
    record->kind = HRR_VALUE_RECORD;
    return pairs.size == 0 ||
           hrr_decode_pairs(&reader->decoder, hrr_lane_bytes(reader->heap[0], pairs), record);
}

static bool decode_values(struct hrr_reader *reader)
{
    const struct hrr_lane_reader *lane = reader->heap[0];
    struct hrr_call *call = &reader->call;

    return hrr_decode_parameters(&reader->decoder,
                                 &reader->process->schema.functions[lane->call.api],
                                 hrr_lane_inputs(lane), hrr_lane_outputs(lane), call) &&
           decode_attachments(reader, lane->call.before, &call->before) &&
           decode_attachments(reader, lane->call.after, &call->after);
}

/* What was decoded so far is dropped, so that the call stays as it was skimmed. */
static __attribute__((cold)) bool fail_decoding(struct hrr_reader *reader, struct hrr_error *error)
{
    const struct hrr_error *cause = &reader->decoder.error;
    const struct hrr_cursor *cursor = &reader->heap[0]->cursor;
    uint64_t offset =
        cursor->buffer_start + ((uintptr_t)reader->decoder.next - (uintptr_t)cursor->buffer);

    drop_values(reader);
    if (cause->code == HRR_ERROR_NO_MEMORY)
        return hrr_fail_memory(error);
    return hrr_source_fail(cursor->source, reader->heap[0]->call.repeated ? cursor->keep : offset,
                           cause->code, error, "%s", cause->message);
}

bool hrr_reader_decode(struct hrr_reader *reader, struct hrr_error *error)
{
    if (!reader->current)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND, "no call has been read");
    if (reader->current != &reader->call)
        return true;
    reader->decoded = reader->decoded || decode_values(reader);
    return reader->decoded || fail_decoding(reader, error);
}

static inline bool is_whole_repeat(const struct hrr_lane_call *call)
{
    return call->repeats_return && call->before.size == 0 && call->after.size == 0;
}

/* Without memory, its repeats are merely decoded again. */
static void keep_values(struct hrr_reader *reader, struct hrr_remembered_call *remembered)
{
    const struct hrr_call_storage storage = {.item_count = reader->decoder.value_count};
    size_t size = sizeof(struct hrr_call) + storage.item_count * sizeof(struct hrr_value);

    if (reader->memory + size > MEMORY_FOR_REPEATS)
        return;
    remembered->decoded = hrr_call_copy(&reader->call, &storage);
    if (!remembered->decoded)
        return;
    remembered->decoded->repeat = ++reader->repeat_count;
    remembered->item_count = storage.item_count;
    remembered->memory += size;
    reader->memory += size;
}

bool hrr_reader_next(struct hrr_reader *reader, const struct hrr_call **call,
                     struct hrr_error *error)
{
    const struct hrr_lane_reader *lane;
    bool ok = advance(reader, &lane, error);

    *call = NULL;
    if (!lane)
        return ok;
    if (is_whole_repeat(&lane->call) && lane->call.repeated->decoded) {
        *call = place(reader, lane, lane->call.repeated->decoded);
        return true;
    }
    skim(reader, lane);
    if (!hrr_reader_decode(reader, error))
        return false;
    if (is_whole_repeat(&lane->call))
        keep_values(reader, lane->call.repeated);
    *call = &reader->call;
    return true;
}

static struct hrr_call_storage storage_of_current(const struct hrr_reader *reader)
{
    const struct hrr_cursor *cursor = &reader->heap[0]->cursor;
    const struct hrr_remembered_call *repeated = reader->heap[0]->call.repeated;
    struct hrr_call_storage storage = {
        .item_count = reader->decoder.value_count,
        .runs = {{hrr_cursor_bytes(cursor, cursor->keep), cursor->offset - cursor->keep}},
    };

    if (!repeated)
        return storage;
    storage.runs[1] =
        (struct hrr_value_bytes){repeated->bytes, repeated->input_size + repeated->output_size};
    if (reader->current == repeated->decoded)
        storage.item_count = repeated->item_count;
    return storage;
}

struct hrr_call *hrr_reader_keep(const struct hrr_reader *reader, struct hrr_error *error)
{
    if (!reader->current) {
        hrr_fail(error, HRR_ERROR_NOT_FOUND, "no call has been read");
        return NULL;
    }

    struct hrr_call_storage storage = storage_of_current(reader);
    struct hrr_call *call = hrr_call_copy(reader->current, &storage);
    if (!call)
        hrr_fail_memory(error);
    return call;
}
