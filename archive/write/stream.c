/* Turns a thread's calls into records. This is the hot path: no lock and no system call. */
#include "archive/write/guard.h"
#include "archive/write/lane.h"
#include "archive/write/repeats.h"

#include <stdlib.h>

enum {
    NUMBERS_MAX = 3 * HRR_VARINT_MAX, /* in front of a record's values */
    /* Beside its values, one commit holds at most a thread, a device, attachments and an entry. */
    COMMIT_OVERHEAD = 4 * HRR_FRAME_MAX + 2 * HRR_VARINT_MAX + NUMBERS_MAX,
    /* Later lanes remember no calls, which bounds the memory that writer and reader need. */
    REMEMBERING_LANES = 256,
};

struct hrr_stream {
    alignas(HRR_CACHE_LINE) struct hrr_writer *writer;
    struct hrr_write_lane lane;
    struct hrr_repeats *repeats; /* or NULL */

    /* The call in hand. */
    struct hrr_encoded_call call;
    struct hrr_encoder attachments;
    int32_t device;
    struct hrr_repeat_slot *slot; /* NULL without `repeats` */
    bool slot_has_entry;
    bool entry_is_short;
    const struct hrr_written_call *written; /* the same call in its slot, once that is known */
    uint64_t return_order;
    uint64_t return_ticks;

    /* What the lane said last. Records hold only the changes. */
    uint32_t lane_thread;
    int32_t lane_device;
    uint64_t lane_order;
    uint64_t lane_ticks;

    uint32_t thread;
    struct hrr_stream *next;
    struct hrr_stream *next_idle;
};

static inline void add_check(struct hrr_stream *stream, uint8_t *end, uint32_t check)
{
    memcpy(end, &check, sizeof check);
    stream->lane.journal.check = check;
    stream->lane.next = end + sizeof check;
}

/* The size is written last, as a varint that is padded to the most that it might need. */
static void write_record(struct hrr_stream *stream, enum hrr_record_kind kind,
                         const uint64_t *numbers, size_t count, const uint8_t *values,
                         size_t values_size)
{
    uint8_t *start = stream->lane.next;
    uint8_t *content = start + 2;
    uint8_t *end;
    size_t size;

    for (size_t bound = values_size + NUMBERS_MAX; bound >= 0x80; bound >>= 7)
        content++;
    end = content;
    for (size_t i = 0; i < count; i++)
        end = hrr_varint_store(end, numbers[i]);
    if (values_size > 0)
        end = mempcpy(end, values, values_size);
    start[0] = (uint8_t)kind;
    size = (size_t)(end - content);
    for (uint8_t *digit = start + 1; digit < content - 1; digit++, size >>= 7)
        *digit = (uint8_t)(size | 0x80);
    content[-1] = (uint8_t)size;
    add_check(stream, end, hrr_check(start, (size_t)(end - start), stream->lane.journal.check));
}

static void write_number(struct hrr_stream *stream, enum hrr_record_kind kind, uint64_t number)
{
    write_record(stream, kind, &number, 1, NULL, 0);
}

static void write_attachments(struct hrr_stream *stream)
{
    write_record(stream, HRR_RECORD_ATTACHMENTS, NULL, 0, stream->attachments.data,
                 stream->attachments.size);
    stream->attachments.size = 0;
}

/* How far the order and the ticks have moved since the lane's last record. */
struct steps {
    uint64_t order;
    uint64_t ticks;
};

/* Returns false, and writes nothing, if the steps are too long for a short record. */
static inline bool write_short(struct hrr_stream *stream, uint32_t head, struct steps steps,
                               unsigned ticks_shift)
{
    uint32_t word = head | (uint32_t)steps.order | (uint32_t)steps.ticks << ticks_shift;
    uint8_t *start = stream->lane.next;

    if (steps.order > HRR_SHORT_ORDER_MASK || steps.ticks > UINT32_MAX >> ticks_shift)
        return false;
    add_check(stream, start + sizeof word, hrr_short_check(word, stream->lane.journal.check));
    memcpy(start, &word, sizeof word);
    return true;
}

static inline uint32_t slot_number(const struct hrr_stream *stream)
{
    return (uint32_t)(stream->slot - stream->repeats->slots);
}

static inline void write_entry(struct hrr_stream *stream, struct steps steps)
{
    const struct hrr_encoded_call *call = &stream->call;

    stream->slot = stream->repeats ? hrr_repeats_slot(stream->repeats, call) : NULL;
    stream->slot_has_entry = stream->slot && hrr_repeats_entry(stream->slot->call, call);
    stream->entry_is_short =
        stream->slot_has_entry &&
        write_short(stream, HRR_RECORD_SHORT_ENTRY | slot_number(stream) << HRR_SHORT_SLOT_SHIFT,
                    steps, HRR_SHORT_ENTRY_TICKS_SHIFT);
    if (!stream->entry_is_short)
        write_record(stream, call->local ? HRR_RECORD_LOCAL_ENTRY : HRR_RECORD_ENTRY,
                     (uint64_t[]){call->function, steps.order, steps.ticks}, 3, call->inputs.data,
                     call->inputs.size);
}

static void write_long_return(struct hrr_stream *stream, struct steps steps, bool remembers)
{
    uint64_t numbers[3];
    size_t count = 0;

    if (remembers)
        numbers[count++] = slot_number(stream);
    if (!stream->call.local)
        numbers[count++] = steps.order;
    numbers[count++] = steps.ticks;
    write_record(stream, remembers ? HRR_RECORD_REMEMBERED_RETURN : HRR_RECORD_RETURN, numbers,
                 count, stream->call.outputs.data, stream->call.outputs.size);
}

static inline void write_return(struct hrr_stream *stream, struct steps steps)
{
    struct hrr_repeat_slot *slot = stream->slot;

    if (!stream->slot_has_entry || !hrr_repeats_return(slot->call, &stream->call)) {
        bool remembers = slot && hrr_repeats_offer(slot, &stream->call);

        write_long_return(stream, steps, remembers);
        stream->written = remembers ? slot->call : NULL;
        return;
    }
    stream->written = slot->call;
    slot->candidate = 0;
    if (!stream->entry_is_short ||
        !write_short(stream, HRR_RECORD_SHORT_RETURN, steps, HRR_SHORT_RETURN_TICKS_SHIFT))
        write_long_return(stream, steps, false);
}

static inline uint64_t take_order(struct hrr_writer *writer)
{
    return atomic_fetch_add(&writer->order, 1) + 1;
}

/* Returns how far `now` is ahead, and catches up. The clocks of two cores may differ a little. */
static inline uint64_t advance(uint64_t *last, uint64_t now)
{
    uint64_t step = now > *last ? now - *last : 0;

    *last += step;
    return step;
}

static __attribute__((cold, noinline)) void stop_for_encoding(struct hrr_writer *writer)
{
    struct hrr_guard guard = hrr_guard_enter();
    struct hrr_error error;

    hrr_part_fail_encoding(&error);
    hrr_writer_stop(writer, error.message);
    hrr_guard_leave(guard);
}

/* Makes room for `values` and the attachments. On false those are dropped. */
static inline bool prepare_commit(struct hrr_stream *stream, const struct hrr_encoder *values)
{
    struct hrr_writer *writer = stream->writer;

    if (values->failed || stream->attachments.failed)
        stop_for_encoding(writer);
    if (!atomic_load_explicit(&writer->stopped, memory_order_relaxed) &&
        hrr_lane_reserve(&stream->lane, writer,
                         COMMIT_OVERHEAD + values->size + stream->attachments.size))
        return true;
    stream->attachments.size = 0;
    return false;
}

struct hrr_encoder *hrr_stream_begin_entry(struct hrr_stream *stream, unsigned function,
                                           int32_t device, bool local)
{
    struct hrr_writer *writer = stream->writer;
    uint32_t number = atomic_load_explicit(&writer->api_numbers[function], memory_order_acquire);

    stream->device = device;
    stream->call.local = local;
    stream->call.inputs.size = 0;
    if (__builtin_expect(number == 0, 0) && !hrr_writer_stopped(writer))
        number = hrr_part_describe_function(writer, function);
    stream->call.function = number - 1;
    return &stream->call.inputs;
}

static inline struct steps steps_to_entry(struct hrr_stream *stream)
{
    struct hrr_writer *writer = stream->writer;
    /* A local call only looks at the counter, which places it among the other threads' calls. */
    uint64_t order = stream->call.local ? atomic_load_explicit(&writer->order, memory_order_relaxed)
                                        : take_order(writer);

    return (struct steps){advance(&stream->lane_order, order),
                          advance(&stream->lane_ticks, hrr_clock_ticks(&writer->clock))};
}

void hrr_stream_commit_entry(struct hrr_stream *stream)
{
    struct hrr_writer *writer = stream->writer;

    if (!prepare_commit(stream, &stream->call.inputs))
        return;
    if (stream->thread != stream->lane_thread) {
        write_number(stream, HRR_RECORD_THREAD, stream->thread);
        stream->lane_thread = stream->thread;
    }
    if (stream->device != stream->lane_device) {
        write_number(stream, HRR_RECORD_DEVICE, hrr_zigzag(stream->device));
        stream->lane_device = stream->device;
    }
    if (stream->attachments.size > 0)
        write_attachments(stream);
    write_entry(stream, steps_to_entry(stream));
    hrr_lane_commit(&stream->lane, writer);
}

static inline void note_return(struct hrr_stream *stream)
{
    stream->return_ticks = hrr_clock_ticks(&stream->writer->clock);
    if (!stream->call.local)
        stream->return_order = take_order(stream->writer);
}

static inline struct steps steps_to_return(struct hrr_stream *stream)
{
    return (struct steps){stream->call.local ? 0
                                             : advance(&stream->lane_order, stream->return_order),
                          advance(&stream->lane_ticks, stream->return_ticks)};
}

struct hrr_encoder *hrr_stream_begin_return(struct hrr_stream *stream)
{
    note_return(stream);
    stream->call.outputs.size = 0;
    return &stream->call.outputs;
}

void hrr_stream_delay_return(struct hrr_stream *stream)
{
    /* A gap in the order would make replay take the call for one that others overlap. */
    if (stream->writer->order != stream->return_order)
        stream->return_order = take_order(stream->writer);
}

void hrr_stream_commit_return(struct hrr_stream *stream)
{
    stream->written = NULL;
    if (!prepare_commit(stream, &stream->call.outputs))
        return;
    if (stream->attachments.size > 0)
        write_attachments(stream);
    write_return(stream, steps_to_return(stream));
    hrr_lane_commit(&stream->lane, stream->writer);
}

uint64_t hrr_stream_repeat_key(const struct hrr_stream *stream)
{
    return stream->written ? stream->written->serial << HRR_REPEAT_SLOT_BITS | slot_number(stream)
                           : 0;
}

/* Where the steps are too long for a short record. */
static __attribute__((noinline)) void rewrite_entry(struct hrr_stream *stream, struct steps steps)
{
    const struct hrr_written_call *written = stream->written;

    write_record(stream, written->local ? HRR_RECORD_LOCAL_ENTRY : HRR_RECORD_ENTRY,
                 (uint64_t[]){written->function, steps.order, steps.ticks}, 3, written->bytes,
                 written->input_size);
}

static __attribute__((noinline)) void rewrite_return(struct hrr_stream *stream, struct steps steps)
{
    const struct hrr_written_call *written = stream->written;
    const uint64_t numbers[] = {steps.order, steps.ticks};

    write_record(stream, HRR_RECORD_RETURN, numbers + written->local, 2U - written->local,
                 written->bytes + written->input_size, written->output_size);
}

bool hrr_stream_repeat_entry(struct hrr_stream *stream, uint64_t key, int32_t device)
{
    uint32_t number = key % HRR_REPEAT_SLOTS;
    const struct hrr_written_call *written =
        stream->repeats ? stream->repeats->slots[number].call : NULL;
    struct steps steps;

    /* The room is for the return too. */
    if (!written || written->serial != key >> HRR_REPEAT_SLOT_BITS ||
        device != stream->lane_device || stream->thread != stream->lane_thread ||
        stream->attachments.size > 0 ||
        stream->lane.end - stream->lane.next < 2 * COMMIT_OVERHEAD + HRR_LIMIT_REPEAT_SIZE ||
        atomic_load_explicit(&stream->writer->stopped, memory_order_relaxed))
        return false;
    stream->written = written;
    stream->call.local = written->local;
    /* `call` lacks the inputs, so a return that differs cannot be remembered. */
    stream->slot = NULL;
    stream->slot_has_entry = false;
    steps = steps_to_entry(stream);
    stream->entry_is_short =
        write_short(stream, HRR_RECORD_SHORT_ENTRY | number << HRR_SHORT_SLOT_SHIFT, steps,
                    HRR_SHORT_ENTRY_TICKS_SHIFT);
    if (!stream->entry_is_short)
        rewrite_entry(stream, steps);
    hrr_lane_commit(&stream->lane, stream->writer);
    return true;
}

void hrr_stream_repeat_return(struct hrr_stream *stream)
{
    struct steps steps;

    note_return(stream);
    steps = steps_to_return(stream);
    if (!stream->entry_is_short ||
        !write_short(stream, HRR_RECORD_SHORT_RETURN, steps, HRR_SHORT_RETURN_TICKS_SHIFT))
        rewrite_return(stream, steps);
    stream->written = NULL;
    hrr_lane_commit(&stream->lane, stream->writer);
}

struct hrr_encoder *hrr_stream_attach(struct hrr_stream *stream, const char *name)
{
    return hrr_put_key(&stream->attachments, name);
}

/* The caller holds the lanes' lock. */
static struct hrr_stream *take_stream(struct hrr_writer *writer, struct hrr_error *error)
{
    struct hrr_stream *stream = writer->idle_streams;

    if (stream) {
        writer->idle_streams = stream->next_idle;
        return stream;
    }
    stream = aligned_alloc(HRR_CACHE_LINE, sizeof *stream);
    if (!stream) {
        hrr_fail_memory(error);
        return NULL;
    }
    *stream = (struct hrr_stream){
        .writer = writer, .lane_ticks = writer->clock.start_ticks, .next = writer->streams};
    writer->streams = stream;
    if (!hrr_lane_create(&stream->lane, writer, error))
        return NULL;
    /* Without this memory, every call is written in full. */
    if (stream->lane.number < REMEMBERING_LANES)
        stream->repeats = calloc(1, sizeof *stream->repeats);
    return stream;
}

struct hrr_stream *hrr_stream_open(struct hrr_writer *writer, uint32_t *thread)
{
    struct hrr_stream *stream = NULL;
    struct hrr_guard guard;
    struct hrr_error error;

    if (hrr_writer_stopped(writer))
        return NULL;
    guard = hrr_guard_enter();
    pthread_mutex_lock(&writer->lanes_lock);
    if ((*thread == 0 && writer->thread_count == HRR_LIMIT_THREADS) ||
        (!writer->idle_streams && writer->lane_count == HRR_LIMIT_LIVE_THREADS))
        hrr_fail(&error, HRR_ERROR_LIMIT, "the program has more threads than an archive can hold");
    else
        stream = take_stream(writer, &error);
    if (stream && *thread == 0)
        *thread = ++writer->thread_count;
    pthread_mutex_unlock(&writer->lanes_lock);
    if (stream) {
        stream->thread = *thread;
        /* Sorts the thread's next local call after those that it left in another lane. */
        take_order(writer);
    } else {
        hrr_writer_stop(writer, error.message);
    }
    hrr_guard_leave(guard);
    return stream;
}

static void free_encoders(struct hrr_stream *stream)
{
    hrr_encoder_free(&stream->call.inputs);
    hrr_encoder_free(&stream->call.outputs);
    hrr_encoder_free(&stream->attachments);
}

void hrr_stream_set_thread(struct hrr_stream *stream, uint32_t thread)
{
    stream->thread = thread;
}

void hrr_stream_close(struct hrr_stream *stream)
{
    struct hrr_writer *writer;

    if (!stream)
        return;
    writer = stream->writer;
    free_encoders(stream);
    if (stream->lane_thread != 0 && prepare_commit(stream, &stream->call.inputs)) {
        write_record(stream, HRR_RECORD_THREAD_END, NULL, 0, NULL, 0);
        hrr_lane_commit(&stream->lane, writer);
    }
    stream->lane_thread = 0;
    pthread_mutex_lock(&writer->lanes_lock);
    stream->next_idle = writer->idle_streams;
    writer->idle_streams = stream;
    pthread_mutex_unlock(&writer->lanes_lock);
}

void hrr_part_free_streams(struct hrr_writer *writer)
{
    while (writer->streams) {
        struct hrr_stream *stream = writer->streams;

        writer->streams = stream->next;
        hrr_lane_free(&stream->lane);
        hrr_repeats_free(stream->repeats);
        free_encoders(stream);
        free(stream);
    }
}
