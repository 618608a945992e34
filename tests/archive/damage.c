/* An archive that is cut or changed never reads as if it were whole, and repair loses nothing. */
#include "common/array.h"
#include "common/file.h"
#include "tests/archive/sample.h"
#include "tests/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const file_names[] = {"../format", "status",  "notes",
                                         "payloads",  "calls-0", "calls-1"};

struct file {
    struct sample_path path;
    struct hrr_buffer bytes;
};

struct original {
    struct file files[HRR_COUNT(file_names) + 1]; /* the last is the pack */
    struct hrr_buffer description;
};

static void put(const struct file *file, size_t size)
{
    FILE *stream = fopen(file->path.text, "w");

    assert_non_null(stream);
    assert_int_equal(fwrite(file->bytes.data, 1, size, stream), size);
    assert_int_equal(fclose(stream), 0);
}

static void make_original(struct original *original)
{
    struct hrr_archive *archive;

    *original = (struct original){0};
    sample_write("a");
    archive = hrr_archive_open("a", 0, NULL);
    assert_true(hrr_archive_pack(archive, "a.pack", NULL));
    hrr_archive_close(archive);
    for (size_t i = 0; i < HRR_COUNT(original->files); i++) {
        struct file *file = &original->files[i];

        file->path = i < HRR_COUNT(file_names) ? sample_file("a", file_names[i])
                                               : (struct sample_path){"a.pack"};
        assert_true(hrr_file_read(file->path.text, 1 << 20, &file->bytes, NULL));
    }
    assert_true(sample_describe("a", 0, &original->description, NULL));
}

static void free_original(struct original *original)
{
    for (size_t i = 0; i < HRR_COUNT(original->files); i++)
        hrr_buffer_free(&original->files[i].bytes);
    hrr_buffer_free(&original->description);
}

static size_t count_calls(struct hrr_buffer *description)
{
    size_t count = 0;

    for (const char *at = hrr_buffer_text(description); (at = strstr(at, "\nthread ")); at++)
        count++;
    return count;
}

/* Whatever is read must be what was written, though a call may have lost its return. */
static void assert_calls_are_original(struct hrr_buffer *description, struct original *original)
{
    for (const char *at = hrr_buffer_text(description); (at = strstr(at, " order ")); at++) {
        const char *call = strchr(at + strlen(" order "), ' ');
        char line[512];

        snprintf(line, sizeof line, "%.*s", (int)strcspn(call, "\n"), call);
        assert_non_null(strstr(hrr_buffer_text(&original->description), line));
    }
}

static void assert_is_refused(const struct file *file, struct original *original)
{
    const char *path = strcmp(file->path.text, "a.pack") == 0 ? "a.pack" : "a";
    struct hrr_buffer text = {0};
    struct hrr_error error;

    assert_false(sample_describe(path, 0, &text, &error));
    assert_non_null(strstr(error.message, strrchr(file->path.text, '/')
                                              ? strrchr(file->path.text, '/')
                                              : file->path.text));
    if (error.code != HRR_ERROR_UNSUPPORTED)
        assert_non_null(strstr(error.message, " offset "));
    sample_describe(path, HRR_OPEN_SALVAGE, &text, &error);
    assert_calls_are_original(&text, original);
    hrr_buffer_free(&text);
}

UNIT_TEST(a_cut_at_any_byte_is_found)
{
    struct original original;

    make_original(&original);
    for (struct file *file = original.files; file < original.files + HRR_COUNT(original.files);
         file++) {
        for (size_t size = 0; size < file->bytes.size; size++) {
            put(file, size);
            assert_is_refused(file, &original);
        }
        put(file, file->bytes.size);
    }
    free_original(&original);
}

UNIT_TEST(any_flipped_bit_is_found)
{
    struct original original;

    make_original(&original);
    for (struct file *file = original.files; file < original.files + HRR_COUNT(original.files);
         file++) {
        for (size_t bit = 0; bit < 8 * file->bytes.size; bit++) {
            file->bytes.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
            put(file, file->bytes.size);
            assert_is_refused(file, &original);
            file->bytes.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        }
        put(file, file->bytes.size);
    }
    free_original(&original);
}

UNIT_TEST(seeded_bursts_of_flips_are_found)
{
    struct original original;
    unsigned seed = 8;

    make_original(&original);
    for (int round = 0; round < 1000; round++) {
        const struct file *file =
            &original.files[(size_t)rand_r(&seed) % HRR_COUNT(original.files)];
        struct file changed = {.path = file->path};

        hrr_buffer_append(&changed.bytes, file->bytes.data, file->bytes.size);
        for (int flips = 3 + 2 * (rand_r(&seed) % 8); flips > 0; flips--)
            changed.bytes.data[(size_t)rand_r(&seed) % file->bytes.size] ^=
                (uint8_t)(1 << rand_r(&seed) % 8);
        put(&changed, file->bytes.size);
        assert_is_refused(file, &original);
        put(file, file->bytes.size);
        hrr_buffer_free(&changed.bytes);
    }
    free_original(&original);
}

UNIT_TEST(a_missing_or_swapped_file_is_found)
{
    struct original original;
    struct hrr_buffer text = {0};
    struct hrr_error error;

    make_original(&original);
    for (size_t i = 1; i < HRR_COUNT(file_names); i++) {
        const struct file *file = &original.files[i];

        assert_int_equal(unlink(file->path.text), 0);
        assert_false(sample_describe("a", 0, &text, &error));
        assert_non_null(strstr(error.message, "is missing"));
        assert_int_equal(mkfifo(file->path.text, 0600), 0);
        assert_false(sample_describe("a", 0, &text, &error));
        assert_non_null(strstr(error.message, "not a regular file"));
        assert_int_equal(unlink(file->path.text), 0);
        assert_int_equal(symlink("../../a.pack", file->path.text), 0);
        assert_false(sample_describe("a", 0, &text, &error));
        assert_non_null(strstr(error.message, "not a regular file"));
        assert_int_equal(unlink(file->path.text), 0);
        put(file, file->bytes.size);
    }
    sample_write("b");
    assert_int_equal(rename(sample_file("b", "calls-0").text, sample_file("a", "calls-0").text), 0);
    assert_false(sample_describe("a", 0, &text, &error));
    assert_non_null(strstr(error.message, "wrong checksum"));
    hrr_buffer_free(&text);
    free_original(&original);
}

UNIT_TEST(repair_keeps_every_whole_record)
{
    struct original original;

    make_original(&original);
    for (size_t i = 2; i < HRR_COUNT(file_names); i++) {
        const struct file *file = &original.files[i];
        size_t calls = 0;

        for (size_t size = 0; size < file->bytes.size; size++) {
            struct hrr_buffer salvaged = {0}, repaired = {0};
            bool changed, readable;

            put(&original.files[1], original.files[1].bytes.size);
            put(file, size);
            readable = sample_describe("a", HRR_OPEN_SALVAGE, &salvaged, NULL);
            assert_true(hrr_archive_repair("a", &changed, NULL) && changed);
            assert_true(hrr_archive_repair("a", &changed, NULL) && !changed);
            assert_int_equal(sample_describe("a", 0, &repaired, NULL), readable);
            assert_non_null(strstr(hrr_buffer_text(&repaired), "incomplete, stopped\n"));
            assert_int_equal(count_calls(&repaired), count_calls(&salvaged));
            assert_true(count_calls(&repaired) >= calls);
            calls = count_calls(&repaired);
            assert_calls_are_original(&repaired, &original);
            hrr_buffer_free(&salvaged);
            hrr_buffer_free(&repaired);
        }
        if (strncmp(file_names[i], "calls", 5) == 0)
            assert_in_range(calls, SAMPLE_CALLS - 1, SAMPLE_CALLS);
        put(file, file->bytes.size);
    }
    free_original(&original);
}

UNIT_TEST(a_lost_status_loses_no_call)
{
    struct original original;
    const struct file *status = &original.files[1];

    make_original(&original);
    for (int cut = 0; cut < 2; cut++) {
        struct hrr_buffer salvaged = {0}, repaired = {0};
        bool changed;

        put(status, status->bytes.size - 1);
        assert_true(cut || unlink(status->path.text) == 0);
        assert_true(sample_describe("a", HRR_OPEN_SALVAGE, &salvaged, NULL));
        assert_string_equal(hrr_buffer_text(&salvaged) + strlen("incomplete, stopped"),
                            hrr_buffer_text(&original.description) + strlen("complete"));
        assert_true(hrr_archive_repair("a", &changed, NULL) && changed);
        assert_true(hrr_archive_repair("a", &changed, NULL) && !changed);
        assert_true(sample_describe("a", 0, &repaired, NULL));
        assert_string_equal(hrr_buffer_text(&repaired), hrr_buffer_text(&salvaged));
        hrr_buffer_free(&salvaged);
        hrr_buffer_free(&repaired);
    }
    free_original(&original);
}

UNIT_TEST(repair_leaves_a_whole_archive_and_inner_damage_alone)
{
    struct original original;
    struct hrr_buffer now = {0};
    struct hrr_error error;
    struct file *lane = &original.files[4];
    bool changed;

    make_original(&original);
    assert_true(hrr_archive_repair("a", &changed, NULL));
    assert_false(changed);
    for (size_t offset = 16; offset < 60; offset++) {
        lane->bytes.data[offset] ^= 0x40;
        put(lane, lane->bytes.size);
        assert_false(hrr_archive_repair("a", &changed, &error));
        assert_non_null(strstr(error.message, "would lose"));
        hrr_buffer_clear(&now);
        assert_true(hrr_file_read(lane->path.text, 1 << 20, &now, NULL));
        assert_int_equal(now.size, lane->bytes.size);
        assert_memory_equal(now.data, lane->bytes.data, now.size);
        lane->bytes.data[offset] ^= 0x40;
    }
    assert_false(hrr_archive_repair("a.pack", &changed, &error));
    hrr_buffer_free(&now);
    free_original(&original);
}

/* A power failure can lose a file's last sectors, or the last change to its header. */
UNIT_TEST(repair_mends_what_a_power_failure_leaves)
{
    struct hrr_writer_options options = sample_options("a");
    struct hrr_writer *writer = sample_open(&options);
    uint32_t thread = 0;
    struct hrr_stream *stream = hrr_stream_open(writer, &thread);
    struct file lane = {.path = sample_file("a", "calls-0")};
    struct hrr_buffer text = {0};
    struct hrr_error error;
    uint8_t early_header[16];
    bool changed;

    sample_query(stream, 0, false);
    assert_false(hrr_archive_repair("a", &changed, &error));
    assert_non_null(strstr(error.message, "still being written"));
    assert_true(hrr_file_read(lane.path.text, 1 << 20, &lane.bytes, NULL));
    memcpy(early_header, hrr_buffer_text(&lane.bytes), sizeof early_header);
    for (uint64_t i = 1; i < 200; i++)
        sample_query(stream, i, false);
    hrr_writer_close(writer);
    hrr_buffer_clear(&lane.bytes);
    assert_true(hrr_file_read(lane.path.text, 1 << 20, &lane.bytes, NULL));
    memcpy(lane.bytes.data, early_header, sizeof early_header);
    put(&lane, lane.bytes.size);
    assert_true(hrr_archive_repair("a", &changed, NULL) && changed);
    assert_true(sample_describe("a", 0, &text, NULL));
    assert_int_equal(count_calls(&text), 200);

    hrr_buffer_clear(&lane.bytes);
    assert_true(hrr_file_read(lane.path.text, 1 << 20, &lane.bytes, NULL));
    memset(lane.bytes.data + 2048, 0, lane.bytes.size - 2048);
    put(&lane, lane.bytes.size);
    assert_true(hrr_archive_repair("a", &changed, NULL) && changed);
    hrr_buffer_clear(&text);
    assert_true(sample_describe("a", 0, &text, NULL));
    assert_in_range(count_calls(&text), 2048 / 32, 2048 / 16);
    assert_non_null(strstr(hrr_buffer_text(&text), "incomplete, stopped\n"));
    hrr_buffer_free(&text);
    hrr_buffer_free(&lane.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(a_cut_at_any_byte_is_found),
        SAMPLE_TEST(any_flipped_bit_is_found),
        SAMPLE_TEST(seeded_bursts_of_flips_are_found),
        SAMPLE_TEST(a_missing_or_swapped_file_is_found),
        SAMPLE_TEST(repair_keeps_every_whole_record),
        SAMPLE_TEST(a_lost_status_loses_no_call),
        SAMPLE_TEST(repair_leaves_a_whole_archive_and_inner_damage_alone),
        SAMPLE_TEST(repair_mends_what_a_power_failure_leaves),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
