/* The promises of include/hrr/archive.h, which no release may take back. */
#include "tests/archive/sample.h"
#include "tests/unit.h"

#define ASSERT_AT(type, member, offset) assert_int_equal(offsetof(struct type, member), offset)

UNIT_TEST(the_layouts_stay)
{
    assert_int_equal(sizeof(struct hrr_error), 516);
    assert_int_equal(sizeof(struct hrr_payload), 32);
    assert_int_equal(sizeof(struct hrr_value), 56);
    ASSERT_AT(hrr_value, number, 24);
    ASSERT_AT(hrr_archive_info, damage, 24);
    ASSERT_AT(hrr_process_info, notes, 64);
    ASSERT_AT(hrr_process_info, payload_bytes, 136);
    ASSERT_AT(hrr_call, entry_order, 32);
    ASSERT_AT(hrr_call, after, 288);
    assert_int_equal(HRR_ERROR_LIMIT, 6);
    assert_int_equal(HRR_VALUE_RECORD, 16);
}

UNIT_TEST(codes_tell_damage_from_other_trouble)
{
    struct hrr_archive *archive;
    struct hrr_error error;

    sample_write("a");
    assert_null(hrr_archive_open("a", HRR_OPEN_SALVAGE << 1, &error));
    assert_int_equal(error.code, HRR_ERROR_UNSUPPORTED);
    assert_null(hrr_archive_open("absent", 0, &error));
    assert_int_equal(error.code, HRR_ERROR_NOT_FOUND);
    archive = hrr_archive_open("a", 0, NULL);
    assert_null(hrr_process_open(archive, 1, &error));
    assert_int_equal(error.code, HRR_ERROR_NOT_FOUND);
    assert_false(hrr_archive_pack(archive, "a", &error));
    assert_int_equal(error.code, HRR_ERROR_SYSTEM);
    hrr_archive_close(archive);
}

UNIT_TEST(an_unreadable_pointer_is_not_taken_for_its_number)
{
    const struct hrr_value count = {.kind = HRR_VALUE_UNREADABLE, .number = 0x1000};

    assert_int_equal(hrr_value_number(&count, 7), 7);
}

static void write_a_bad_call_and_a_good_one(const char *path)
{
    struct hrr_writer_options options = sample_options(path);
    struct hrr_writer *writer = sample_open(&options);
    uint32_t thread = 0;
    struct hrr_stream *stream = hrr_stream_open(writer, &thread);
    struct hrr_encoder *inputs = hrr_stream_begin_entry(stream, SAMPLE_CREATE, 0, false);

    hrr_put_null(inputs);
    hrr_put_struct(inputs);
    for (int field = 0; field < 3; field++)
        hrr_put_null(inputs);
    hrr_stream_commit_entry(stream);
    sample_query(stream, 5, false);
    hrr_writer_close(writer);
}

UNIT_TEST(a_call_that_does_not_decode_stays_skimmed)
{
    struct hrr_archive *archive;
    struct hrr_process *process;
    struct hrr_reader *reader;
    const struct hrr_call *call;
    struct hrr_error error;

    write_a_bad_call_and_a_good_one("a");
    archive = hrr_archive_open("a", 0, NULL);
    process = hrr_process_open(archive, 0, NULL);
    reader = hrr_reader_open(process, NULL);
    assert_false(hrr_reader_decode(reader, &error));
    assert_string_equal(error.message, "no call has been read");
    assert_null(hrr_reader_keep(reader, NULL));
    assert_true(hrr_reader_skim(reader, &call, NULL));
    assert_false(hrr_reader_decode(reader, &error));
    assert_non_null(strstr(error.message, "a struct does not end"));
    assert_int_equal(call->inputs.kind, HRR_VALUE_ABSENT);
    assert_true(hrr_reader_next(reader, &call, NULL));
    assert_int_equal(hrr_value_number(hrr_value_find(&call->outputs, "value"), 0), 5);
    hrr_reader_close(reader);
    hrr_process_close(process);
    hrr_archive_close(archive);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_layouts_stay),
        SAMPLE_TEST(codes_tell_damage_from_other_trouble),
        cmocka_unit_test(an_unreadable_pointer_is_not_taken_for_its_number),
        SAMPLE_TEST(a_call_that_does_not_decode_stays_skimmed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
