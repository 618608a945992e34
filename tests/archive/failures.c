/* Fails the Nth allocation or system call, for every N. The linker routes them through here. */
#include "common/file.h"
#include "tests/archive/sample.h"
#include "tests/unit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    unsigned countdown; /* 0 for never */
    bool lasting;       /* everything fails from then on, as on a disk that has gone */
    bool fired;
    bool cannot_reserve;
    bool cannot_rename;
    unsigned stops;
} faults;

static bool fails(int cause)
{
    if (faults.countdown == 0 || (faults.countdown > 1 && faults.countdown--))
        return false;
    faults.countdown = faults.lasting;
    faults.fired = true;
    errno = cause;
    return true;
}

#define WRAP(type, name, failure, cause, parameters, arguments)                                    \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return fails(cause) ? (failure) : __real_##name arguments;                                 \
    }

WRAP(void *, malloc, NULL, ENOMEM, (size_t size), (size))
WRAP(void *, calloc, NULL, ENOMEM, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, ENOMEM, (void *block, size_t size), (block, size))
WRAP(void *, aligned_alloc, NULL, ENOMEM, (size_t alignment, size_t size), (alignment, size))
WRAP(char *, strndup, NULL, ENOMEM, (const char *text, size_t size), (text, size))
WRAP(ssize_t, write, -1, ENOSPC, (int file, const void *data, size_t size), (file, data, size))
WRAP(ssize_t, pwrite, -1, ENOSPC, (int file, const void *data, size_t size, off_t offset),
     (file, data, size, offset))
WRAP(ssize_t, pread, -1, EIO, (int file, void *data, size_t size, off_t offset),
     (file, data, size, offset))
WRAP(int, openat, -1, EMFILE, (int folder, const char *name, int flags, mode_t mode),
     (folder, name, flags, mode))
WRAP(int, ftruncate, -1, EIO, (int file, off_t size), (file, size))
WRAP(int, fsync, -1, EIO, (int file), (file))

int __real_fallocate(int file, int mode, off_t offset, off_t size);
int __wrap_fallocate(int file, int mode, off_t offset, off_t size);
int __wrap_fallocate(int file, int mode, off_t offset, off_t size)
{
    errno = EOPNOTSUPP;
    return faults.cannot_reserve || fails(ENOSPC) ? -1 : __real_fallocate(file, mode, offset, size);
}

int __real_renameat2(int from_folder, const char *from, int folder, const char *to, unsigned flags);
int __wrap_renameat2(int from_folder, const char *from, int folder, const char *to, unsigned flags);
int __wrap_renameat2(int from_folder, const char *from, int folder, const char *to, unsigned flags)
{
    errno = EINVAL;
    return faults.cannot_rename ? -1 : __real_renameat2(from_folder, from, folder, to, flags);
}

static void arm(unsigned countdown, bool lasting)
{
    faults.countdown = countdown;
    faults.lasting = lasting;
    faults.fired = false;
    faults.stops = 0;
}

/* Returns whether the fault was reached. */
static bool disarm(void)
{
    faults.countdown = 0;
    return faults.fired;
}

static void count_stop(const char *reason, void *context)
{
    (void)context;
    faults.stops += reason[0] != '\0';
}

static int lowest_free_descriptor(void)
{
    int descriptor = dup(STDERR_FILENO);

    close(descriptor);
    return descriptor;
}

static void fail_each_step_of_writing(bool lasting, struct hrr_buffer *whole)
{
    struct hrr_writer_options options = sample_options("b");
    int descriptor = lowest_free_descriptor();
    unsigned stopped = 0;

    options.on_stop = count_stop;
    for (unsigned n = 1;; n++) {
        struct hrr_buffer text = {0};
        struct hrr_writer *writer;
        bool fired, opened;

        assert_true(hrr_folder_create("b", NULL, HRR_EXISTING_REPLACE, NULL));
        arm(n, lasting);
        errno = EDOM;
        writer = hrr_writer_open(&options, NULL);
        opened = writer != NULL;
        if (opened)
            sample_record(writer);
        hrr_writer_close(writer);
        fired = disarm();
        assert_int_equal(errno, EDOM);
        assert_int_equal(lowest_free_descriptor(), descriptor);
        assert_true(sample_describe("b", 0, &text, NULL));
        assert_in_range(faults.stops, 0, 1);
        stopped += faults.stops;
        if (!opened)
            assert_int_equal(text.size, 0);
        else if (faults.stops == 0)
            assert_string_equal(hrr_buffer_text(&text), hrr_buffer_text(whole));
        else
            assert_memory_equal(text.data, "incomplete, stopped", lasting ? 10 : 19);
        hrr_buffer_free(&text);
        if (!fired)
            break;
    }
    assert_true(stopped > 20);
}

UNIT_TEST(the_writer_is_whole_or_says_that_it_stopped)
{
    struct hrr_buffer whole = {0};

    sample_write("a");
    assert_true(sample_describe("a", 0, &whole, NULL));
    for (int mode = 0; mode < 4; mode++) {
        faults.cannot_reserve = mode & 2;
        fail_each_step_of_writing(mode & 1, &whole);
    }
    faults.cannot_reserve = false;
    hrr_buffer_free(&whole);
}

UNIT_TEST(a_folder_that_failed_can_be_made_again)
{
    for (unsigned n = 1;; n++) {
        struct hrr_error error = {0};
        bool ok;

        arm(n, false);
        ok = hrr_folder_create("a", "job", HRR_EXISTING_REFUSE, &error);
        if (!disarm())
            break;
        assert_true(ok || error.message[0] != '\0');
        assert_true(hrr_folder_create("a", "job", HRR_EXISTING_REFUSE, NULL));
        assert_int_equal(access("a/manifest.json", R_OK), 0);
        sample_remove("a");
    }
}

UNIT_TEST(the_reader_is_right_or_fails)
{
    struct hrr_buffer whole = {0}, text = {0};
    struct hrr_archive *archive;
    int descriptor = lowest_free_descriptor();

    sample_write("a");
    archive = hrr_archive_open("a", 0, NULL);
    assert_true(hrr_archive_pack(archive, "a.pack", NULL));
    hrr_archive_close(archive);
    assert_true(sample_describe("a", 0, &whole, NULL));
    assert_true(hrr_buffer_reserve(&text, 2 * whole.size + 4096));
    for (int mode = 0; mode < 4; mode++) {
        for (unsigned n = 1;; n++) {
            struct hrr_error error = {0};
            bool ok;

            hrr_buffer_clear(&text);
            arm(n, false);
            ok = sample_describe(mode & 1 ? "a.pack" : "a", mode & 2 ? HRR_OPEN_SALVAGE : 0, &text,
                                 &error);
            if (!disarm())
                break;
            if (ok)
                assert_string_equal(hrr_buffer_text(&text), hrr_buffer_text(&whole));
            else
                assert_in_range(error.code, HRR_ERROR_NO_MEMORY, HRR_ERROR_SYSTEM);
            assert_int_equal(lowest_free_descriptor(), descriptor);
        }
    }
    hrr_buffer_free(&text);
    hrr_buffer_free(&whole);
}

UNIT_TEST(a_pack_is_whole_or_absent)
{
    struct hrr_buffer whole = {0};
    struct hrr_archive *archive;

    sample_write("a");
    assert_true(sample_describe("a", 0, &whole, NULL));
    archive = hrr_archive_open("a", 0, NULL);
    for (unsigned n = 1; n == 1 || faults.fired; n++) {
        struct hrr_buffer text = {0};
        bool ok;

        assert_int_equal(mkdir("out", 0700), 0);
        arm(n, false);
        ok = hrr_archive_pack(archive, "out/a.pack", NULL);
        disarm();
        if (ok) {
            assert_true(sample_describe("out/a.pack", 0, &text, NULL));
            assert_string_equal(hrr_buffer_text(&text), hrr_buffer_text(&whole));
            unlink("out/a.pack");
        }
        assert_int_equal(rmdir("out"), 0);
        hrr_buffer_free(&text);
    }
    hrr_archive_close(archive);
    hrr_buffer_free(&whole);
}

/* As on NFS, which has no RENAME_NOREPLACE. */
UNIT_TEST(a_pack_gets_its_name_without_a_safe_rename)
{
    struct hrr_buffer text = {0};
    struct hrr_archive *archive;

    sample_write("a");
    archive = hrr_archive_open("a", 0, NULL);
    assert_int_equal(mkdir("out", 0700), 0);
    faults.cannot_rename = true;
    assert_true(hrr_archive_pack(archive, "out/a.pack", NULL));
    faults.cannot_rename = false;
    assert_true(sample_describe("out/a.pack", 0, &text, NULL));
    assert_true(unlink("out/a.pack") == 0 && rmdir("out") == 0);
    hrr_archive_close(archive);
    hrr_buffer_free(&text);
}

static void write_cut_sample(const char *path)
{
    struct stat lane;

    sample_remove(path);
    sample_write(path);
    assert_int_equal(stat(sample_file(path, "calls-1").text, &lane), 0);
    assert_int_equal(truncate(sample_file(path, "calls-0").text, 16), 0);
    assert_int_equal(truncate(sample_file(path, "calls-1").text, lane.st_size - 10), 0);
}

UNIT_TEST(an_interrupted_repair_can_be_run_again)
{
    struct hrr_buffer repaired = {0};
    bool changed;

    write_cut_sample("a");
    assert_true(hrr_archive_repair("a", &changed, NULL));
    assert_true(sample_describe("a", 0, &repaired, NULL));
    for (unsigned n = 1; n == 1 || faults.fired; n++) {
        struct hrr_buffer text = {0};

        write_cut_sample("a");
        arm(n, true);
        hrr_archive_repair("a", &changed, NULL);
        disarm();
        if (sample_describe("a", 0, &text, NULL))
            assert_string_equal(hrr_buffer_text(&text), hrr_buffer_text(&repaired));
        hrr_buffer_clear(&text);
        assert_true(hrr_archive_repair("a", &changed, NULL));
        assert_true(sample_describe("a", 0, &text, NULL));
        assert_string_equal(hrr_buffer_text(&text), hrr_buffer_text(&repaired));
        hrr_buffer_free(&text);
    }
    hrr_buffer_free(&repaired);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(the_writer_is_whole_or_says_that_it_stopped),
        SAMPLE_TEST(a_folder_that_failed_can_be_made_again),
        SAMPLE_TEST(the_reader_is_right_or_fails),
        SAMPLE_TEST(a_pack_is_whole_or_absent),
        SAMPLE_TEST(a_pack_gets_its_name_without_a_safe_rename),
        SAMPLE_TEST(an_interrupted_repair_can_be_run_again),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
