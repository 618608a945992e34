/* Limits of size and shape, and the rules for an archive's folder. */
#include "archive/format.h"
#include "common/file.h"
#include "tests/archive/sample.h"
#include "tests/unit.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void assert_fails_with(const char *path, enum hrr_error_code code, const char *words)
{
    struct hrr_buffer text = {0};
    struct hrr_error error;

    assert_false(sample_describe(path, HRR_OPEN_SALVAGE, &text, &error));
    if (error.code != code || !strstr(error.message, words))
        fail_msg("error %d: %s", error.code, error.message);
    hrr_buffer_free(&text);
}

static void assert_stopped_by(const char *path, size_t index, const char *words)
{
    struct hrr_archive *archive = hrr_archive_open(path, 0, NULL);
    struct hrr_process *process = hrr_process_open(archive, index, NULL);
    struct hrr_buffer text = {0};

    assert_non_null(process);
    assert_false(hrr_process_info(process)->complete);
    assert_non_null(strstr(hrr_process_info(process)->stop_reason, words));
    assert_true(sample_describe(path, 0, &text, NULL));
    hrr_buffer_free(&text);
    hrr_process_close(process);
    hrr_archive_close(archive);
}

/* An archive whose one call has these bytes as its inputs. */
static void write_inputs(const char *path, struct hrr_encoder *inputs)
{
    struct hrr_writer_options options = sample_options(path);
    struct hrr_writer *writer = sample_open(&options);
    uint32_t thread = 0;
    struct hrr_stream *stream = hrr_stream_open(writer, &thread);

    hrr_put_raw(hrr_stream_begin_entry(stream, SAMPLE_QUERY, 0, false), inputs->data, inputs->size);
    hrr_stream_commit_entry(stream);
    hrr_writer_close(writer);
    hrr_encoder_free(inputs);
}

static void write_nested(const char *path, unsigned depth)
{
    struct hrr_encoder inputs = {0};

    for (unsigned i = 0; i < 2 * depth; i++)
        hrr_put_tag(&inputs, i < depth ? HRR_TAG_LIST : HRR_TAG_END, 0);
    write_inputs(path, &inputs);
}

UNIT_TEST(nesting_and_counts_have_limits)
{
    struct hrr_encoder inputs = {0};
    struct hrr_buffer text = {0};

    write_nested("at", HRR_LIMIT_DEPTH);
    assert_true(sample_describe("at", 0, &text, NULL));
    hrr_buffer_free(&text);
    write_nested("beyond", HRR_LIMIT_DEPTH + 1);
    assert_fails_with("beyond", HRR_ERROR_LIMIT, "nest more than 32 deep");
    hrr_put_list(&inputs);
    for (unsigned i = 0; i < HRR_LIMIT_VALUES; i++)
        hrr_put_null(&inputs);
    hrr_put_end(&inputs);
    write_inputs("many", &inputs);
    assert_fails_with("many", HRR_ERROR_LIMIT, "more than 4194304 values");
}

UNIT_TEST(malformed_values_are_named)
{
    static const struct {
        const char *bytes;
        const char *cause;
    } cases[] = {
        {"\x1f\x80", "a number does not end"},
        {"\x78", "a value is missing"},
        {"\x5f\xff\xff\xff\x7f", "runs past its record"},
        {"\x51xy", "does not end with a NUL"},
        {"\x80\x18", "a key is missing"},
        {"\x88\x90", "where the schema has none"},
        {"\x18\x18", "more values than fields"},
        {"\xf8", "cannot stand there"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct hrr_encoder inputs = {0};

        hrr_put_raw(&inputs, cases[i].bytes, strlen(cases[i].bytes));
        write_inputs("a", &inputs);
        assert_fails_with("a", HRR_ERROR_INVALID, cases[i].cause);
        sample_remove("a");
    }
}

UNIT_TEST(a_value_has_one_label_at_most)
{
    struct hrr_encoder inputs = {0};

    hrr_put_null(hrr_put_label(hrr_put_label(&inputs, "one"), "two"));
    write_inputs("a", &inputs);
    assert_fails_with("a", HRR_ERROR_INVALID, "cannot stand there");
}

static void change_file(const char *path, size_t offset, const void *data, size_t size)
{
    int descriptor = open(path, O_WRONLY);

    assert_int_equal(pwrite(descriptor, data, size, (off_t)offset), size);
    close(descriptor);
}

UNIT_TEST(declared_sizes_are_refused_unread)
{
    const uint64_t size = UINT64_C(1) << 40, commit = hrr_commit_word(size);
    struct hrr_buffer bytes = {0};
    struct hrr_status status;

    sample_write("record");
    change_file(sample_file("record", "calls-0").text, 8, &commit, sizeof commit);
    change_file(sample_file("record", "calls-0").text, 16, "\1\xff\xff\xff\xff\1", 6);
    assert_int_equal(truncate(sample_file("record", "calls-0").text, (off_t)size + 16), 0);
    assert_fails_with("record", HRR_ERROR_LIMIT, "larger than 64 MiB");
    assert_int_equal(
        rename(sample_file("record", "calls-0").text, sample_file("record", "notes").text), 0);
    assert_fails_with("record", HRR_ERROR_LIMIT, "notes are larger");

    sample_write("threads");
    assert_true(hrr_file_read(sample_file("threads", "status").text, 4096, &bytes, NULL));
    memcpy(&status, bytes.data, sizeof status);
    status.lane_count = HRR_LIMIT_LIVE_THREADS + 1;
    hrr_seal(&status, sizeof status);
    change_file(sample_file("threads", "status").text, 0, &status, sizeof status);
    assert_fails_with("threads", HRR_ERROR_LIMIT, "threads at once");
    hrr_buffer_free(&bytes);
}

/* A pack of four bytes that are no zstd frame, with this index. */
static void write_pack(const uint32_t *index, size_t size)
{
    struct hrr_format_header header = {.magic = HRR_MAGIC_PACK, .version = 1};
    struct hrr_pack_trailer trailer = {size, hrr_check(index, size, 0), 0};
    struct hrr_buffer pack = {0};

    hrr_seal(&header, sizeof header);
    hrr_seal(&trailer, sizeof trailer);
    hrr_buffer_append(&pack, &header, sizeof header);
    hrr_buffer_append_text(&pack, "junk");
    hrr_buffer_append(&pack, index, size);
    hrr_buffer_append(&pack, &trailer, sizeof trailer);
    assert_true(hrr_file_replace("a.pack", pack.data, pack.size, 0600, NULL));
    hrr_buffer_free(&pack);
}

UNIT_TEST(a_packs_index_is_not_trusted)
{
    static const uint32_t empty_processes[HRR_LIMIT_PROCESSES + 1];
    const uint32_t check = hrr_check("junk", 4, 0);
    const struct {
        uint32_t index[5]; /* files; a size in two halves; a block's size and check */
        size_t count;
        enum hrr_error_code code;
        const char *cause;
    } cases[] = {
        {{1, 0, 1 << 20}, 3, HRR_ERROR_LIMIT, "16 TiB"},
        {{1, 600, 0}, 3, HRR_ERROR_INVALID, "its index ends too soon"},
        {{1, 600, 0, 5, check}, 5, HRR_ERROR_INVALID, "a block of impossible size"},
        {{1, 600, 0, 3, check}, 5, HRR_ERROR_INVALID, "leaves bytes out"},
        {{1, 600, 0, 4, check}, 5, HRR_ERROR_INVALID, "does not decompress"},
        {{1, 9, 0, 4, check}, 5, HRR_ERROR_INVALID, "(status of process 0) is damaged"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_pack(cases[i].index, cases[i].count * sizeof *cases[i].index);
        assert_fails_with("a.pack", cases[i].code, cases[i].cause);
    }
    write_pack(empty_processes, sizeof empty_processes);
    assert_fails_with("a.pack", HRR_ERROR_LIMIT, "limit of 65536 processes");
}

UNIT_TEST(unknown_records_are_skipped)
{
    struct hrr_buffer before = {0}, after = {0}, lane = {0};
    uint8_t record[3 + HRR_CHECK_SIZE] = {99, 1, 0};
    uint64_t commit;
    uint32_t check;

    sample_write("a");
    assert_true(sample_describe("a", 0, &before, NULL));
    for (int i = 0; i < 2; i++) {
        struct sample_path path = sample_file("a", i == 0 ? "calls-0" : "notes");

        hrr_buffer_clear(&lane);
        assert_true(hrr_file_read(path.text, 4096, &lane, NULL));
        memcpy(&check, lane.data + lane.size - sizeof check, sizeof check);
        check = hrr_check(record, 3, check);
        memcpy(record + 3, &check, sizeof check);
        commit = hrr_commit_word(lane.size - 16 + sizeof record);
        change_file(path.text, lane.size, record, sizeof record);
        change_file(path.text, 8, &commit, sizeof commit);
    }
    assert_true(sample_describe("a", 0, &after, NULL));
    assert_string_equal(hrr_buffer_text(&after), hrr_buffer_text(&before));
    hrr_buffer_free(&before);
    hrr_buffer_free(&after);
    hrr_buffer_free(&lane);
}

static void fill_until_stopped(struct hrr_writer *writer, bool payloads)
{
    uint32_t thread = 0;
    struct hrr_stream *stream = hrr_stream_open(writer, &thread);
    uint64_t data[100] = {0};
    struct hrr_payload payload;

    for (; !hrr_writer_stopped(writer); data[0]++) {
        assert_true(data[0] < 1000000);
        if (payloads)
            hrr_writer_payload(writer, data, sizeof data, &payload);
        sample_query(stream, data[0], false);
    }
}

UNIT_TEST(processes_share_the_size_limit)
{
    struct hrr_writer_options options = sample_options("a");
    struct hrr_archive *archive;
    uint64_t total = 0;

    options.max_size = 300000;
    for (size_t i = 0; i < 2; i++) {
        struct hrr_writer *writer = sample_open(&options);

        fill_until_stopped(writer, true);
        hrr_writer_close(writer);
        assert_stopped_by("a", i, "size limit of");
    }
    archive = hrr_archive_open("a", 0, NULL);
    for (size_t i = 0; i < 2; i++) {
        struct hrr_process *process = hrr_process_open(archive, i, NULL);
        const struct hrr_process_info *info = hrr_process_info(process);

        total += info->call_bytes + info->note_bytes + info->payload_bytes;
        hrr_process_close(process);
    }
    hrr_archive_close(archive);
    assert_in_range(total, options.max_size * 8 / 10, options.max_size);
}

UNIT_TEST(the_file_size_limit_raises_no_signal)
{
    struct hrr_writer_options options = sample_options("a");
    struct rlimit old, low;

    getrlimit(RLIMIT_FSIZE, &old);
    low = (struct rlimit){100000, old.rlim_max};
    for (size_t i = 0; i < 2; i++) {
        struct hrr_writer *writer;

        setrlimit(RLIMIT_FSIZE, &low);
        writer = sample_open(&options);
        fill_until_stopped(writer, i == 1);
        hrr_writer_close(writer);
        setrlimit(RLIMIT_FSIZE, &old);
        assert_stopped_by("a", i, "ulimit -f");
    }
}

UNIT_TEST(a_record_beyond_the_limit_stops_the_writer)
{
    struct hrr_encoder inputs = {.data = calloc(1, HRR_LIMIT_RECORD_SIZE),
                                 .size = HRR_LIMIT_RECORD_SIZE};

    write_inputs("a", &inputs);
    assert_stopped_by("a", 0, "larger than 64 MiB");
}

UNIT_TEST(what_cannot_be_described_or_stored_stops_the_writer)
{
    const struct hrr_rows rows = {.data = "", .width = SIZE_MAX, .rows = 2, .slices = 1};
    struct hrr_writer_options options = sample_options("rows");
    struct hrr_writer *writer = sample_open(&options);
    struct hrr_payload payload;

    assert_false(hrr_writer_payload_rows(writer, &rows, &payload));
    hrr_writer_close(writer);
    assert_stopped_by("rows", 0, "too large to store");

    options.path = "early";
    options.release = NULL;
    writer = sample_open(&options);
    sample_query(hrr_stream_open(writer, &(uint32_t){0}), 0, false);
    hrr_writer_close(writer);
    assert_stopped_by("early", 0, "before its runtime was known");
}

UNIT_TEST(a_reused_descriptor_is_never_written)
{
    struct hrr_writer_options options = sample_options("a");
    struct hrr_writer *writer = sample_open(&options);
    int theirs = open("theirs", O_RDWR | O_CREAT, 0600);
    struct stat status;

    for (int descriptor = theirs + 1; descriptor < 1000; descriptor++) {
        if (fcntl(descriptor, F_GETFD) == FD_CLOEXEC)
            dup2(theirs, descriptor);
    }
    sample_record(writer);
    assert_true(hrr_writer_stopped(writer));
    hrr_writer_close(writer);
    assert_int_equal(fstat(theirs, &status), 0);
    assert_int_equal(status.st_size, 0);
}

static void assert_refuses(const char *path, const char *job, enum hrr_if_exists if_exists,
                           const char *words)
{
    struct hrr_error error;

    assert_false(hrr_folder_create(path, job, if_exists, &error));
    assert_non_null(strstr(error.message, words));
}

UNIT_TEST(nothing_is_overwritten_unasked)
{
    struct hrr_writer_options options = sample_options("a");
    struct hrr_writer *writer;
    struct stat status;
    size_t count;

    assert_true(hrr_folder_create("a", "one", HRR_EXISTING_REFUSE, NULL));
    writer = hrr_writer_open(&options, NULL);
    assert_true(hrr_folder_create("a/", "one", HRR_EXISTING_REPLACE, NULL));
    assert_refuses("a", "two", HRR_EXISTING_REFUSE, "already holds a recording");
    assert_refuses("a", NULL, HRR_EXISTING_REPLACE, "still being recorded");
    hrr_writer_close(writer);
    assert_true(hrr_folder_count_parts("a", SAMPLE_RUN, &count, NULL) && count == 1);
    assert_true(hrr_folder_count_parts("a", SAMPLE_RUN + 1, &count, NULL) && count == 0);
    assert_true(stat("a", &status) == 0 && (status.st_mode & 0777) == 0700);
    assert_true(stat(sample_file("a", "notes").text, &status) == 0 &&
                (status.st_mode & 0777) == 0600);

    assert_int_equal(symlink("a", "link"), 0);
    assert_refuses("link/", NULL, HRR_EXISTING_REPLACE, "symbolic link");
    assert_refuses("a/format", NULL, HRR_EXISTING_REPLACE, "not a folder");
    assert_refuses(".", NULL, HRR_EXISTING_REPLACE, "other files");
    assert_refuses("no/such", NULL, HRR_EXISTING_REPLACE, "No such file");
    assert_true(hrr_folder_create("a", NULL, HRR_EXISTING_REPLACE, NULL));
    assert_true(hrr_folder_count_parts("a", SAMPLE_RUN, &count, NULL) && count == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(nesting_and_counts_have_limits),
        SAMPLE_TEST(malformed_values_are_named),
        SAMPLE_TEST(a_value_has_one_label_at_most),
        SAMPLE_TEST(declared_sizes_are_refused_unread),
        SAMPLE_TEST(a_packs_index_is_not_trusted),
        SAMPLE_TEST(unknown_records_are_skipped),
        SAMPLE_TEST(processes_share_the_size_limit),
        SAMPLE_TEST(the_file_size_limit_raises_no_signal),
        SAMPLE_TEST(a_record_beyond_the_limit_stops_the_writer),
        SAMPLE_TEST(what_cannot_be_described_or_stored_stops_the_writer),
        SAMPLE_TEST(nothing_is_overwritten_unasked),
        SAMPLE_TEST(a_reused_descriptor_is_never_written),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
