/* What the writer is given is what the reader hands out. */
#include "common/array.h"
#include "common/file.h"
#include "tests/archive/sample.h"
#include "tests/unit.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define CREATE_ENTRY                                                                               \
    "create {upload=<40 bytes>} {made=- shape=shape:{width=-300 state=failure:5 "                  \
    "inner=shape:{width=2 state=9 inner=-}} anything=[text \1\2 1.5 null -1 event:3]}"

static const char expected[] =
    "complete\n"
    "{kernel={id=1 name=saxpy} unreplayable={api=create reason=a \"reason\"}}\n"
    "thread 0 device 0 order 0-0 query {} {value=-} success:0 {value=10} {}\n"
    "thread 0 device 1 order 3-6 " CREATE_ENTRY
    " success:0 {made=stream:4096 shape=- anything=-} {size=64}\n"
    "thread 1 device 0 order 4-5 query {} {value=-} success:0 {value=11} {}\n"
    "thread 0 device 0 order 0-0 query {} {value=-} success:0 {value=12} {} last\n"
    "thread 1 device 0 order 7-8 query {} {value=-} success:0 {value=13} {}\n"
    "thread 1 device 1 order 9-0 " CREATE_ENTRY "\n";

struct opened {
    struct hrr_archive *archive;
    struct hrr_process *process;
    struct hrr_reader *reader;
};

static struct opened open_first(const char *path)
{
    struct opened opened = {.archive = hrr_archive_open(path, 0, NULL)};

    assert_non_null(opened.archive);
    opened.process = hrr_process_open(opened.archive, 0, NULL);
    assert_non_null(opened.process);
    opened.reader = hrr_reader_open(opened.process, NULL);
    assert_non_null(opened.reader);
    return opened;
}

static void close_all(struct opened opened)
{
    hrr_reader_close(opened.reader);
    hrr_process_close(opened.process);
    hrr_archive_close(opened.archive);
}

static const struct hrr_call *next_call(struct opened opened)
{
    const struct hrr_call *call;
    struct hrr_error error;

    if (!hrr_reader_next(opened.reader, &call, &error))
        fail_msg("%s", error.message);
    return call;
}

static void pack(const char *from, const char *to)
{
    struct hrr_archive *archive = hrr_archive_open(from, 0, NULL);

    assert_true(archive && hrr_archive_pack(archive, to, NULL));
    hrr_archive_close(archive);
}

UNIT_TEST(values_come_back_from_folder_and_pack)
{
    const char *const paths[] = {"a", "a/", "a.pack", "again.pack"};

    sample_write("a");
    pack("a", "a.pack");
    pack("a.pack", "again.pack");
    for (size_t i = 0; i < 4; i++) {
        struct hrr_buffer text = {0};

        assert_true(sample_describe(paths[i], 0, &text, NULL));
        assert_string_equal(hrr_buffer_text(&text), expected);
        hrr_buffer_free(&text);
    }
}

UNIT_TEST(payloads_are_stored_once_and_without_gaps)
{
    static uint8_t image[3][700][1024], plain[3][600][1000];
    struct hrr_rows rows = {image, 1000, 600, 1024, 3, sizeof image[0]};
    struct hrr_writer_options options = sample_options("a");
    struct hrr_writer *writer = sample_open(&options);
    struct hrr_payload pitched, same, changed, empty;

    for (size_t i = 0; i < sizeof image; i++)
        ((uint8_t *)image)[i] = (uint8_t)(i * 2654435761U >> 13);
    for (size_t row = 0; row < 1800; row++)
        memcpy(plain[row / 600][row % 600], image[row / 600][row % 600], 1000);
    assert_true(hrr_writer_payload_rows(writer, &rows, &pitched));
    assert_true(hrr_writer_payload(writer, plain, sizeof plain, &same));
    assert_memory_equal(&pitched, &same, sizeof same);
    image[2][599][999]++;
    assert_true(hrr_writer_payload_rows(writer, &rows, &changed));
    assert_true(hrr_writer_payload(writer, NULL, 0, &empty));
    hrr_writer_close(writer);
    pack("a", "a.pack");
    for (int packed = 0; packed < 2; packed++) {
        struct opened opened = open_first(packed ? "a.pack" : "a");
        uint8_t *first = hrr_payload_load(opened.process, &pitched, NULL);

        assert_int_equal(hrr_process_info(opened.process)->payload_bytes, 2 * sizeof plain);
        assert_memory_equal(first, plain, sizeof plain);
        assert_true(hrr_payload_read(opened.process, &changed, first, NULL));
        assert_int_equal(first[sizeof plain - 1], image[2][599][999]);
        assert_true(hrr_payload_read(opened.process, &empty, first, NULL));
        free(first);
        close_all(opened);
    }
}

static uint64_t restless[(5 << 20) / sizeof(uint64_t)];

static void *keep_changing(void *is_over)
{
    for (size_t i = 0; !*(atomic_bool *)is_over; i += 509)
        __atomic_fetch_add(&restless[i % HRR_COUNT(restless)], 1, __ATOMIC_RELAXED);
    return NULL;
}

UNIT_TEST(a_payload_that_changes_meanwhile_matches_its_hash)
{
    struct hrr_writer_options options = sample_options("a");
    struct hrr_writer *writer = sample_open(&options);
    struct hrr_payload payloads[8];
    atomic_bool is_over = false;
    pthread_t thread;

    assert_int_equal(pthread_create(&thread, NULL, keep_changing, &is_over), 0);
    for (size_t i = 0; i < HRR_COUNT(payloads); i++)
        assert_true(hrr_writer_payload(writer, restless, sizeof restless >> i, &payloads[i]));
    is_over = true;
    pthread_join(thread, NULL);
    hrr_writer_close(writer);

    struct opened opened = open_first("a");
    for (size_t i = 0; i < HRR_COUNT(payloads); i++)
        assert_true(hrr_payload_read(opened.process, &payloads[i], restless, NULL));
    close_all(opened);
}

UNIT_TEST(blocks_are_stored_once_each)
{
    enum {
        BLOCK = 100000
    };
    static const char kinds[] = "abbcadeea";
    static uint8_t bytes[(sizeof kinds - 1) * BLOCK];
    struct hrr_writer_options options = sample_options("a");
    struct hrr_writer *writer = sample_open(&options);
    struct hrr_payload blocks[sizeof kinds - 1], single;

    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)kinds[i / BLOCK];
    assert_true(hrr_writer_payload(writer, bytes + 5 * (size_t)BLOCK, BLOCK, &single));
    assert_true(hrr_writer_blocks(writer, bytes, sizeof bytes - 1, BLOCK, blocks));
    assert_memory_equal(&blocks[5], &single, sizeof single);
    hrr_writer_close(writer);

    struct opened opened = open_first("a");
    assert_int_equal(hrr_process_info(opened.process)->payload_bytes, 6 * BLOCK - 1);
    for (size_t i = 0; i < sizeof kinds - 1; i++) {
        uint8_t *block = hrr_payload_load(opened.process, &blocks[i], NULL);

        assert_non_null(block);
        assert_int_equal(blocks[i].size, BLOCK - !kinds[i + 1]);
        assert_memory_equal(block, bytes + i * BLOCK, blocks[i].size);
        free(block);
    }
    close_all(opened);
}

enum {
    THREADS = 4,
    CALLS_EACH = 20000,
};

struct worker {
    struct hrr_writer *writer;
    uint64_t number;
    uint64_t limit;
    volatile uint64_t *finished;
};

static void *work(void *context)
{
    const struct worker *worker = context;
    uint32_t thread = 0;
    struct hrr_stream *stream = hrr_stream_open(worker->writer, &thread);

    for (uint64_t i = 0; i < worker->limit; i++) {
        sample_query(stream, i * THREADS + worker->number, i % 3 != 0);
        worker->finished[worker->number] = i + 1;
        if (i % 5000 == 4999) {
            hrr_stream_close(stream);
            stream = hrr_stream_open(worker->writer, &thread);
        }
    }
    return NULL;
}

static void record_threads(const char *path, uint64_t limit, volatile uint64_t *finished)
{
    struct hrr_writer_options options = sample_options(path);
    struct hrr_writer *writer = sample_open(&options);
    struct worker workers[THREADS];
    pthread_t threads[THREADS];

    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){writer, i, limit, finished};
        pthread_create(&threads[i], NULL, work, &workers[i]);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    hrr_writer_close(writer);
}

static void assert_holds_in_order(const char *path, const volatile uint64_t *finished)
{
    struct opened opened = open_first(path);
    uint64_t counts[THREADS] = {0}, order = 0;
    const struct hrr_call *call;

    while ((call = next_call(opened))) {
        uint64_t value = hrr_value_number(hrr_value_find(&call->outputs, "value"), 0);

        assert_true(call->thread < THREADS);
        if (call->entry_order != 0) {
            assert_true(call->entry_order > order);
            order = call->entry_order;
        }
        if (call->returned)
            assert_int_equal(value / THREADS, counts[value % THREADS]++);
    }
    for (size_t i = 0; i < THREADS; i++)
        assert_in_range(counts[i], finished[i], finished[i] + 1);
    close_all(opened);
}

UNIT_TEST(threads_merge_in_order)
{
    uint64_t finished[THREADS] = {0};

    record_threads("a", CALLS_EACH, finished);
    assert_holds_in_order("a", finished);
    pack("a", "a.pack");
    assert_holds_in_order("a.pack", finished);
}

/* So many that they have to share the reader's buffers. */
UNIT_TEST(hundreds_of_lanes_merge_in_order)
{
    struct hrr_writer_options options = sample_options("a");
    struct hrr_writer *writer = sample_open(&options);
    struct hrr_stream *streams[300];
    struct opened opened;

    for (size_t i = 0; i < HRR_COUNT(streams); i++)
        streams[i] = hrr_stream_open(writer, &(uint32_t){0});
    for (size_t i = 0; i < 3 * HRR_COUNT(streams); i++)
        sample_query(streams[i * 7 % HRR_COUNT(streams)], i, false);
    hrr_writer_close(writer);
    opened = open_first("a");
    for (size_t i = 0; i < 3 * HRR_COUNT(streams); i++) {
        const struct hrr_call *call = next_call(opened);

        assert_int_equal(call->thread, i % HRR_COUNT(streams));
        assert_int_equal(hrr_value_number(hrr_value_find(&call->outputs, "value"), 0), i);
    }
    assert_null(next_call(opened));
    close_all(opened);
}

UNIT_TEST(a_kill_loses_no_finished_call)
{
    volatile uint64_t *finished =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    unsigned seed = 1;

    for (int round = 0; round < 20; round++) {
        uint64_t moment = 1 + (uint64_t)rand_r(&seed) % 3000;
        struct opened opened;
        bool changed;
        int status;
        pid_t child;

        memset((void *)finished, 0, THREADS * sizeof *finished);
        child = fork();
        if (child == 0) {
            record_threads("a", 5 * CALLS_EACH, finished);
            pause();
        }
        while (finished[0] + finished[1] + finished[2] + finished[3] < moment)
            usleep(50);
        kill(child, SIGKILL);
        waitpid(child, &status, 0);
        assert_holds_in_order("a", finished);
        if (round % 2 == 0)
            assert_true(hrr_archive_repair("a", &changed, NULL));
        assert_true(hrr_folder_store_ending("a", SAMPLE_RUN, (uint32_t)child, status, NULL));
        assert_holds_in_order("a", finished);
        opened = open_first("a");
        assert_int_equal(hrr_process_info(opened.process)->ending, HRR_ENDING_SIGNALLED);
        assert_int_equal(hrr_process_info(opened.process)->ending_code, SIGKILL);
        assert_null(hrr_process_info(opened.process)->stop_reason);
        close_all(opened);
        sample_remove("a");
    }
}

UNIT_TEST(a_small_call_is_small)
{
    struct hrr_writer_options options = sample_options("a");
    struct hrr_writer *writer = sample_open(&options);
    uint32_t thread = 0;
    struct hrr_stream *stream = hrr_stream_open(writer, &thread);
    struct stat file;

    for (int i = 0; i < CALLS_EACH; i++)
        sample_query(stream, 0, true);
    hrr_writer_close(writer);
    assert_int_equal(stat(sample_file("a", "calls-0").text, &file), 0);
    assert_in_range(file.st_size, CALLS_EACH, 24 * CALLS_EACH);
}

UNIT_TEST(times_are_in_nanoseconds)
{
    struct hrr_writer_options options = sample_options("a");
    struct hrr_writer *writer = sample_open(&options);
    uint32_t thread = 0;
    struct hrr_stream *stream = hrr_stream_open(writer, &thread);
    struct timespec start, end;
    struct opened opened;

    clock_gettime(CLOCK_MONOTONIC, &start);
    hrr_stream_begin_entry(stream, SAMPLE_QUERY, 0, false);
    hrr_stream_commit_entry(stream);
    usleep(20000);
    hrr_stream_begin_return(stream);
    hrr_stream_commit_return(stream);
    clock_gettime(CLOCK_MONOTONIC, &end);
    hrr_writer_close(writer);
    opened = open_first("a");
    assert_in_range(next_call(opened)->duration_ns, 19000000,
                    (end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec +
                        1000000);
    close_all(opened);
}

UNIT_TEST(a_large_call_spans_windows)
{
    static uint8_t bytes[3 << 20];
    struct hrr_writer_options options = sample_options("a");
    struct hrr_writer *writer = sample_open(&options);
    uint32_t thread = 0;
    struct hrr_stream *stream = hrr_stream_open(writer, &thread);
    struct opened opened;

    bytes[0] = 1;
    bytes[sizeof bytes - 1] = 2;
    for (size_t size = 3; size <= sizeof bytes; size *= 2) {
        hrr_put_bytes(hrr_stream_begin_entry(stream, SAMPLE_QUERY, 0, false), bytes, size);
        hrr_stream_commit_entry(stream);
    }
    hrr_writer_close(writer);
    opened = open_first("a");
    for (size_t size = 3; size <= sizeof bytes; size *= 2) {
        const struct hrr_call *call = next_call(opened);

        assert_false(call->returned);
        assert_int_equal(hrr_value_at(&call->inputs, 0)->bytes.size, size);
        assert_memory_equal(hrr_value_at(&call->inputs, 0)->bytes.data, bytes, size);
    }
    assert_null(next_call(opened));
    close_all(opened);
}

UNIT_TEST(a_value_can_be_put_again)
{
    struct hrr_writer_options options = sample_options("b");
    struct hrr_writer *writer = sample_open(&options);
    struct hrr_buffer before = {0}, after = {0};
    struct hrr_encoder fields = {0};
    const struct hrr_call *call;
    struct opened opened;

    sample_write("a");
    opened = open_first("a");
    next_call(opened);
    call = next_call(opened);
    hrr_buffer_append_text(&before, "copy=");
    sample_describe_value(&call->inputs, &before);
    hrr_put_unsigned(hrr_put_key(&fields, "id"), 3);
    hrr_put_value(hrr_put_key(&fields, "copy"), &call->inputs);
    hrr_writer_note(writer, "call", &fields);
    hrr_writer_close(writer);
    close_all(opened);
    opened = open_first("b");
    assert_null(hrr_process_note(opened.process, "call", 2));
    assert_null(hrr_process_note(opened.process, "kernel", 3));
    sample_describe_value(hrr_value_find(hrr_process_note(opened.process, "call", 3), "copy"),
                          &after);
    assert_string_equal(hrr_buffer_text(&after), hrr_buffer_text(&before));
    close_all(opened);
    hrr_buffer_free(&before);
    hrr_buffer_free(&after);
}

UNIT_TEST(each_reason_is_listed_once_as_json)
{
    struct hrr_writer_options options = sample_options("a");
    struct hrr_writer *writer = sample_open(&options);
    struct hrr_buffer manifest = {0};

    assert_true(hrr_writer_unreplayable(writer, "a\"b", "one\\"));
    assert_true(hrr_writer_unreplayable(writer, "a\"b", "two\xff"));
    assert_false(hrr_writer_unreplayable(writer, "a\"b", "one\\"));
    hrr_writer_close(writer);
    assert_true(hrr_file_read("a/manifest.json", 4096, &manifest, NULL));
    assert_non_null(
        strstr(hrr_buffer_text(&manifest), "\"a\\\"b\": [\"one\\\\\", \"two\\ufffd\"]"));
    hrr_buffer_free(&manifest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(values_come_back_from_folder_and_pack),
        SAMPLE_TEST(payloads_are_stored_once_and_without_gaps),
        SAMPLE_TEST(a_payload_that_changes_meanwhile_matches_its_hash),
        SAMPLE_TEST(blocks_are_stored_once_each),
        SAMPLE_TEST(threads_merge_in_order),
        SAMPLE_TEST(hundreds_of_lanes_merge_in_order),
        SAMPLE_TEST(a_kill_loses_no_finished_call),
        SAMPLE_TEST(a_small_call_is_small),
        SAMPLE_TEST(times_are_in_nanoseconds),
        SAMPLE_TEST(a_large_call_spans_windows),
        SAMPLE_TEST(a_value_can_be_put_again),
        SAMPLE_TEST(each_reason_is_listed_once_as_json),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
