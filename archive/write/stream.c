/* Turns a thread's calls into records. This is the hot path: no lock and no system call. */
#include "archive/write/guard.h"
#include "archive/write/lane.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    FEW_BYTES = 3,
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
    /* Most calls have a few bytes, which cost less than a call of memcpy. */
    if (values->size > FEW_BYTES) {
        memcpy(record->next, values->data, values->size);
    } else {
        for (size_t i = 0; i < FEW_BYTES && i < values->size; i++)
            record->next[i] = values->data[i];
    }
    record->next += values->size;
    values->size = 0;
}

static __attribute__((noinline)) uint32_t check_of_long(const uint8_t *bytes, size_t length,
                                                        uint32_t seed)
{
    return (uint32_t)XXH3_64bits_withSeed(bytes, length, seed);
}

/* Only the hash's few instructions for short input are inlined. */
static inline uint32_t check_of(const uint8_t *bytes, size_t length, uint32_t seed)
{
    if (length > 16)
        return check_of_long(bytes, length, seed);
    return (uint32_t)XXH3_64bits_withSeed(bytes, length, seed);
}

static inline void end_record(struct hrr_stream *stream, struct record record)
{
    size_t length = (size_t)(record.next - record.start);
    size_t size = length - 1 - record.size_width;
    uint32_t check;

    for (unsigned i = 1; i < record.size_width; i++, size >>= 7)
        record.start[i] = (uint8_t)(size | 0x80);
    record.start[record.size_width] = (uint8_t)size;
    check = check_of(record.start, length, stream->lane.journal.check);
    memcpy(record.next, &check, sizeof check);
    stream->lane.journal.check = check;
    stream->lane.next = record.next + sizeof check;
}

static __attribute__((noinline)) void write_number(struct hrr_stream *stream,
                                                   enum hrr_record_kind kind, uint64_t number)
{
    struct record record = begin_record(stream, kind, 0);

    add_number(&record, number);
    end_record(stream, record);
}

static __attribute__((noinline)) void write_attachments(struct hrr_stream *stream)
{
    struct record record = begin_record(stream, HRR_RECORD_ATTACHMENTS, stream->attachments.size);

    add_values(&record, &stream->attachments);
    end_record(stream, record);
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
    struct record record;
    uint64_t order;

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
    record = begin_record(stream, stream->local ? HRR_RECORD_LOCAL_ENTRY : HRR_RECORD_ENTRY,
                          stream->values.size);
    add_number(&record, stream->api_number - 1);
    add_number(&record, advance(&stream->lane_order, order));
    add_number(&record, advance(&stream->lane_ticks, hrr_clock_ticks(&writer->clock)));
    add_values(&record, &stream->values);
    end_record(stream, record);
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

__attribute__((flatten)) void hrr_stream_commit_return(struct hrr_stream *stream)
{
    struct record record;

    if (!prepare_commit(stream))
        return;
    if (stream->attachments.size > 0)
        write_attachments(stream);
    record = begin_record(stream, HRR_RECORD_RETURN, stream->values.size);
    if (!stream->local)
        add_number(&record, advance(&stream->lane_order, stream->return_order));
    add_number(&record, advance(&stream->lane_ticks, stream->return_ticks));
    add_values(&record, &stream->values);
    end_record(stream, record);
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
        end_record(stream, begin_record(stream, HRR_RECORD_THREAD_END, 0));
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
