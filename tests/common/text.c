#include "common/demangle/demangle.h"
#include "common/escape.h"
#include "tests/unit.h"

#include <string.h>

UNIT_TEST(terminal_text_holds_no_control_or_reordering_character)
{
    char out[64];

    assert_string_equal(hrr_escape_terminal(out, sizeof out, "a\033[2J\n\xff \xc3\xa9"),
                        "a\\x1b[2J\\n\\xff \xc3\xa9");
    assert_string_equal(hrr_escape_terminal(out, sizeof out, "\xe2\x80\xa8\xc2\x9b"),
                        "\\xe2\\x80\\xa8\\xc2\\x9b");
    assert_string_equal(hrr_escape_terminal(out, 8, "abcdefgh"), "abcd...");
}

UNIT_TEST(json_strings_are_valid_whatever_the_bytes)
{
    static const char text[] = "\"\\\n\0\xc0\x80\xed\xa0\x80";
    struct hrr_buffer buffer = {0};

    assert_true(hrr_buffer_append_json_string(&buffer, "\xc3\xa9", 2));
    assert_string_equal(hrr_buffer_text(&buffer), "\"\xc3\xa9\"");
    hrr_buffer_clear(&buffer);
    assert_true(hrr_buffer_append_json_string(&buffer, text, sizeof text - 1));
    assert_string_equal(hrr_buffer_text(&buffer),
                        "\"\\\"\\\\\\u000a\\u0000\\ufffd\\ufffd\\ufffd\\ufffd\\ufffd\"");
    hrr_buffer_free(&buffer);
}

UNIT_TEST(file_names_stay_in_their_folder_and_apart)
{
    struct hrr_file_name first;
    char text[400] = {0};

    assert_string_equal(hrr_escape_file_name("../x").text, "%2E.%2Fx");
    assert_string_equal(hrr_escape_file_name("-rf").text, "%2Drf");
    assert_string_equal(hrr_escape_file_name("").text, "%");
    memset(text, 'a', sizeof text - 1);
    first = hrr_escape_file_name(text);
    text[390] = 'b';
    assert_string_not_equal(hrr_escape_file_name(text).text, first.text);
}

UNIT_TEST(kernels_match_by_any_of_their_names)
{
    static const char mangled[] = "_Z5scaleIfEvPT_i";

    assert_true(hrr_demangle_matches(mangled, mangled));
    assert_true(hrr_demangle_matches(mangled, "scale<float>"));
    assert_true(hrr_demangle_matches(mangled, "void scale<float>(float*, int)"));
    assert_false(hrr_demangle_matches(mangled, "scale"));
    assert_string_equal(hrr_demangle("saxpy").text, "saxpy");
    assert_string_equal(hrr_demangle("_Z9short").text, "_Z9short");
}

UNIT_TEST(long_names_are_shortened_and_stay_distinct)
{
    char first[700] = "";
    char second[700] = "";

    memset(first, 'k', 600);
    memset(second, 'k', 600);
    second[500] = 'x';
    assert_string_equal(hrr_name_shorten("scale<float>").text, "scale<float>");
    assert_string_equal(hrr_demangle(first).text, first);
    assert_in_range(strlen(hrr_name_shorten(first).text), 80, 100);
    assert_true(hrr_demangle_matches(first, hrr_name_shorten(first).text));
    assert_false(hrr_demangle_matches(second, hrr_name_shorten(first).text));
}

UNIT_TEST(a_name_that_doubles_at_each_step_is_cut_short)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    struct hrr_buffer mangled = {0};
    struct hrr_demangled name;

    hrr_buffer_append_text(&mangled, "_Z1f1AIiiE");
    for (const char *digit = digits; *digit; digit++)
        hrr_buffer_printf(&mangled, "S_IS%c_S%c_E", *digit, *digit);
    name = hrr_demangle_signature(hrr_buffer_text(&mangled));
    assert_memory_equal(name.text, "f(A<int, int>, A<A<", 19);
    assert_string_equal(name.text + sizeof name.text - sizeof "...", "...");
    hrr_buffer_free(&mangled);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terminal_text_holds_no_control_or_reordering_character),
        cmocka_unit_test(json_strings_are_valid_whatever_the_bytes),
        cmocka_unit_test(file_names_stay_in_their_folder_and_apart),
        cmocka_unit_test(kernels_match_by_any_of_their_names),
        cmocka_unit_test(long_names_are_shortened_and_stay_distinct),
        cmocka_unit_test(a_name_that_doubles_at_each_step_is_cut_short),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
