#include "common/file.h"
#include "common/install_tree.h"
#include "common/log.h"
#include "common/preload.h"
#include "common/probe.h"
#include "tests/unit.h"

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

UNIT_TEST(probes_stop_at_an_unreadable_page)
{
    size_t page = (size_t)getpagesize();
    size_t size = 300 * page;
    char *memory = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    assert_true(hrr_probe_range(memory, size));
    assert_false(hrr_probe_range(memory, (size_t)1 << 40));
    assert_false(hrr_probe_range(memory, SIZE_MAX));
    assert_false(hrr_probe_range(NULL, 1));
    for (size_t bad = 0; bad < size; bad += page) {
        assert_int_equal(mprotect(memory + bad, page, PROT_NONE), 0);
        assert_true(hrr_probe_range(memory, bad));
        assert_false(hrr_probe_range(memory, size));
        assert_false(hrr_probe_range(memory + bad - 7, 8));
        assert_int_equal(mprotect(memory + bad, page, PROT_READ), 0);
    }
    munmap(memory, size);
}

UNIT_TEST(replacing_a_link_leaves_its_target_alone)
{
    char folder[] = "/tmp/hrr-test-XXXXXX";
    struct hrr_buffer content = {0};
    struct hrr_error error;

    assert_non_null(mkdtemp(folder));
    assert_int_equal(chdir(folder), 0);
    assert_true(hrr_file_replace("target", "old", 3, 0600, NULL));
    assert_int_equal(symlink("target", "link"), 0);
    assert_true(hrr_file_replace("link", "new", 3, 0600, NULL));
    assert_true(hrr_file_read("target", 3, &content, NULL));
    assert_true(hrr_file_read("link", 6, &content, NULL));
    assert_string_equal(hrr_buffer_text(&content), "oldnew");
    assert_false(hrr_file_read("link", 2, &content, &error));
    assert_int_equal(error.code, HRR_ERROR_LIMIT);
    assert_false(hrr_file_read("missing", 2, &content, &error));
    assert_non_null(strstr(error.message, "missing"));
    hrr_buffer_free(&content);
    assert_int_equal(unlink("link") | unlink("target"), 0);
    assert_int_equal(rmdir(folder), 0);
}

UNIT_TEST(reading_names_why_it_stopped)
{
    struct hrr_buffer content = {0};
    struct hrr_error error;

    assert_false(hrr_file_read("/dev/zero", 1024, &content, &error));
    assert_string_equal(error.message, "/dev/zero is larger than 1.0 KiB");
    assert_false(hrr_file_read("/", 1024, &content, &error));
    assert_string_equal(error.message, "cannot read /: Is a directory");
    assert_int_equal(content.size, 0);
    hrr_buffer_free(&content);
}

UNIT_TEST(a_missing_part_of_the_installation_is_named)
{
    struct hrr_error error;

    assert_null(hrr_private_path("absent.so", &error));
    assert_non_null(strstr(error.message, "installation of hrr is incomplete"));
    assert_non_null(strstr(error.message, "lib/hrr/absent.so"));
}

UNIT_TEST(a_folder_with_a_space_is_preloaded_through_a_private_link)
{
    static const char library[] = "/opt/my tools/libx.so";
    char folder[] = "/tmp/hrr-test-XXXXXX";
    char target[sizeof library] = "";
    struct hrr_error error;
    const char *list;
    char *link;

    assert_non_null(mkdtemp(folder));
    assert_int_equal(setenv("TMPDIR", folder, 1) | unsetenv("LD_PRELOAD"), 0);
    assert_false(hrr_preload_add("/opt/lib x.so", &error));
    assert_string_equal(error.message, "LD_PRELOAD cannot name /opt/lib x.so");
    assert_true(hrr_preload_add(library, NULL));
    assert_true(hrr_preload_add(library, NULL));
    list = getenv("LD_PRELOAD");
    link = strdup(list ? list : "");
    assert_null(strpbrk(link, " :"));
    assert_true(readlink(dirname(link), target, sizeof target - 1) > 0);
    assert_string_equal(target, "/opt/my tools");

    assert_int_equal(unlink(link), 0);
    assert_int_equal(chmod(dirname(link), 0777), 0);
    assert_false(hrr_preload_add(library, &error));
    assert_non_null(strstr(error.message, "is not a folder of this user alone"));
    assert_int_equal(rmdir(link), 0);
    assert_int_equal(rmdir(folder) | unsetenv("TMPDIR") | unsetenv("LD_PRELOAD"), 0);
    free(link);
}

UNIT_TEST(a_warning_is_one_line_given_once_and_survives_a_closed_pipe)
{
    int saved = dup(STDERR_FILENO);
    char line[64] = "";
    int ends[2];
    int kept;

    assert_int_equal(pipe(ends), 0);
    hrr_log_set_level(HRR_LOG_WARNING);
    dup2(ends[1], STDERR_FILENO);
    hrr_warn_once("a\n%d", 1);
    hrr_warn_once("a\n%d", 1);
    hrr_log_info("below the level");
    assert_true(read(ends[0], line, sizeof line - 1) > 0);
    close(ends[0]);
    errno = EDOM;
    hrr_log_error("nobody reads this");
    kept = errno;
    dup2(saved, STDERR_FILENO);
    assert_string_equal(line, "hrr: warning: a\\n1\n");
    assert_int_equal(kept, EDOM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(probes_stop_at_an_unreadable_page),
        cmocka_unit_test(replacing_a_link_leaves_its_target_alone),
        cmocka_unit_test(reading_names_why_it_stopped),
        cmocka_unit_test(a_missing_part_of_the_installation_is_named),
        cmocka_unit_test(a_folder_with_a_space_is_preloaded_through_a_private_link),
        cmocka_unit_test(a_warning_is_one_line_given_once_and_survives_a_closed_pipe),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
