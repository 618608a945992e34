/* Turns a thread's calls into records. This is the hot path: no lock and no system call. */
#include "archive/write/guard.h"
#include "archive/write/lane.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    NUMBERS_MAX = 3 * HRR_VARINT_MAX, /* in front of a record's values */
    /* Beside its values, one commit holds at most a thread, a device, attachments and an entry. */
    COMMIT_OVERHEAD = 4 * HRR_FRAME_MAX + 2 * HRR_VARINT_MAX + NUMBERS_MAX,
};

struct hrr_stream {
    alignas(HRR_CACHE_LINE) struct hrr_writer *writer;
    struct hrr_lane lane;
    struct hrr_encoder values;
    struct hrr_encoder attachments;

    /* The call in hand. */
    uint32_t api_number; /* plus one */
    int32_t device;
    bool local;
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

/* A record in the making. Its size is written last, as a varint padded to `size_width`. */
struct record {
    uint8_t *start;
    uint8_t *next;
    unsigned size_width;
};

static inline struct record begin_record(struct hrr_stream *stream, enum hrr_record_kind kind,
                                         size_t values_size)
{
    struct record record = {.start = stream->lane.next, .size_width = 1};

    for (size_t bound = values_size + NUMBERS_MAX; bound >= 0x80; bound >>= 7)
        record.size_width++;
    *record.start = (uint8_t)kind;
    record.next = record.start + 1 + record.size_width;
    return record;
}

static inline void add_number(struct record *record, uint64_t number)
{
    record->next = hrr_varint_store(record->next, number);
}

static inline void add_values(struct record *record, struct hrr_encoder *values)
{
    if (values->size > 0)
        memcpy(record->next, values->data, values->size);
    record->next += values->size;
    values->size = 0;
}

static inline void add_check(struct hrr_stream *stream, uint8_t *end, uint32_t check)
{
    memcpy(end, &check, sizeof check);
    stream->lane.journal.check = check;
    stream->lane.next = end + sizeof check;
}

static inline void end_record(struct hrr_stream *stream, struct record record)
{
    size_t length = (size_t)(record.next - record.start);
    size_t size = length - 1 - record.size_width;

    for (unsigned i = 1; i < record.size_width; i++, size >>= 7)
        record.start[i] = (uint8_t)(size | 0x80);
    record.start[record.size_width] = (uint8_t)size;
    add_check(stream, record.next,
              (uint32_t)XXH3_64bits_withSeed(record.start, length, stream->lane.journal.check));
}

static __attribute__((noinline, flatten)) void write_record(struct hrr_stream *stream,
                                                            enum hrr_record_kind kind,
                                                            const uint64_t *numbers, size_t count,
                                                            struct hrr_encoder *values)
{
    struct record record = begin_record(stream, kind, values->size);

    for (size_t i = 0; i < count; i++)
        add_number(&record, numbers[i]);
    add_values(&record, values);
    end_record(stream, record);
}

static void write_number(struct hrr_stream *stream, enum hrr_record_kind kind, uint64_t number)
{
    write_record(stream, kind, &number, 1, &(struct hrr_encoder){0});
}

static void write_attachments(struct hrr_stream *stream)
{
    write_record(stream, HRR_RECORD_ATTACHMENTS, NULL, 0, &stream->attachments);
}

/*
 * write_record() of the stream's values. A query's record fits in a word, and is put together in
 * one: the hash reads words, and would have to wait for bytes that were stored singly.
 */
static inline void write_call(struct hrr_stream *stream, enum hrr_record_kind kind,
                              const uint64_t *numbers, size_t count)
{
    struct hrr_encoder *values = &stream->values;
    size_t length = 2 + count + values->size;
    uint64_t word = 0, all_numbers = 0;

    for (size_t i = 0; i < count; i++)
        all_numbers |= numbers[i];
    if (length < sizeof(uint32_t) || length > sizeof word || all_numbers >= 0x80) {
        write_record(stream, kind, numbers, count, values);
        return;
    }
    for (size_t i = values->size; i-- > 0;)
        word = word << 8 | values->data[i];
    for (size_t i = count; i-- > 0;)
        word = word << 8 | numbers[i];
    word = word << 16 | (length - 2) << 8 | kind;
    values->size = 0;
    memcpy(stream->lane.next, &word, sizeof word);
    add_check(stream, stream->lane.next + length,
              (uint32_t)XXH3_64bits_withSeed(&word, length, stream->lane.journal.check));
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

/* Makes room for what the stream holds. On false that is dropped. */
static inline bool prepare_commit(struct hrr_stream *stream)
{
    struct hrr_writer *writer = stream->writer;

    if (stream->values.failed || stream->attachments.failed)
        stop_for_encoding(writer);
    if (!atomic_load_explicit(&writer->stopped, memory_order_relaxed) &&
        hrr_lane_reserve(&stream->lane, writer,
                         COMMIT_OVERHEAD + stream->values.size + stream->attachments.size))
        return true;
    stream->values.size = 0;
    stream->attachments.size = 0;
    return false;
}

struct hrr_encoder *hrr_stream_begin_entry(struct hrr_stream *stream, unsigned function,
                                           int32_t device, bool local)
{
    struct hrr_writer *writer = stream->writer;

    stream->api_number = atomic_load_explicit(&writer->api_numbers[function], memory_order_acquire);
    if (__builtin_expect(stream->api_number == 0, 0) && !hrr_writer_stopped(writer))
        stream->api_number = hrr_part_describe_function(writer, function);
    stream->device = device;
    stream->local = local;
    stream->values.size = 0;
    return &stream->values;
}

__attribute__((flatten)) void hrr_stream_commit_entry(struct hrr_stream *stream)
{
    struct hrr_writer *writer = stream->writer;
    uint64_t order, numbers[3];

    if (!prepare_commit(stream))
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
    /* A local call only looks at the counter, which places it among the other threads' calls. */
    order = stream->local ? atomic_load_explicit(&writer->order, memory_order_relaxed)
                          : take_order(writer);
    numbers[0] = stream->api_number - 1;
    numbers[1] = advance(&stream->lane_order, order);
    numbers[2] = advance(&stream->lane_ticks, hrr_clock_ticks(&writer->clock));
    write_call(stream, stream->local ? HRR_RECORD_LOCAL_ENTRY : HRR_RECORD_ENTRY, numbers, 3);
    hrr_lane_commit(&stream->lane, writer);
}

struct hrr_encoder *hrr_stream_begin_return(struct hrr_stream *stream)
{
    stream->return_ticks = hrr_clock_ticks(&stream->writer->clock);
    if (!stream->local)
        stream->return_order = take_order(stream->writer);
    stream->values.size = 0;
    return &stream->values;
}

void hrr_stream_delay_return(struct hrr_stream *stream)
{
    stream->return_order = take_order(stream->writer);
}

__attribute__((flatten)) void hrr_stream_commit_return(struct hrr_stream *stream)
{
    uint64_t numbers[2];

    if (!prepare_commit(stream))
        return;
    if (stream->attachments.size > 0)
        write_attachments(stream);
    numbers[1] = advance(&stream->lane_ticks, stream->return_ticks);
    if (stream->local) {
        write_call(stream, HRR_RECORD_RETURN, &numbers[1], 1);
    } else {
        numbers[0] = advance(&stream->lane_order, stream->return_order);
        write_call(stream, HRR_RECORD_RETURN, numbers, 2);
    }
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
    if (!hrr_lane_create(&stream->lane, writer, writer->lane_count, error))
        return NULL;
    writer->lane_count++;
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

void hrr_stream_close(struct hrr_stream *stream)
{
    struct hrr_writer *writer;

    if (!stream)
        return;
    writer = stream->writer;
    hrr_encoder_free(&stream->values);
    hrr_encoder_free(&stream->attachments);
    if (stream->lane_thread != 0 && prepare_commit(stream)) {
        write_record(stream, HRR_RECORD_THREAD_END, NULL, 0, &stream->values);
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
        hrr_encoder_free(&stream->values);
        hrr_encoder_free(&stream->attachments);
        free(stream);
    }
}
