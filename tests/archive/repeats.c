/* A call that is written as a repeat reads like any other, and damage to it is found. */
#include "archive/format.h"
#include "common/file.h"
#include "tests/archive/sample.h"
#include "tests/unit.h"

#include <stdio.h>
#include <stdlib.h>

/* What a call is made of. Each takes few values, so that calls come again, whole or in part. */
struct recipe {
    char text[24];
    unsigned result;
    bool local;
    bool attaches;
};

static struct recipe next_recipe(unsigned *seed, int text_count)
{
    struct recipe recipe = {0};

    snprintf(recipe.text, sizeof recipe.text, "text %d", rand_r(seed) % text_count);
    recipe.result = rand_r(seed) % 4 == 0;
    recipe.local = rand_r(seed) % 2 == 0;
    recipe.attaches = rand_r(seed) % 16 == 0;
    return recipe;
}

static void write_calls(int count, int text_count)
{
    struct hrr_writer_options options = sample_options("a");
    struct hrr_writer *writer = sample_open(&options);
    uint32_t thread = 0;
    struct hrr_stream *stream = hrr_stream_open(writer, &thread);
    unsigned seed = 1;

    for (int i = 0; i < count; i++) {
        struct recipe recipe = next_recipe(&seed, text_count);
        struct hrr_encoder *encoder = hrr_stream_begin_entry(stream, SAMPLE_QUERY, 0, recipe.local);

        hrr_put_string(encoder, recipe.text);
        hrr_stream_commit_entry(stream);
        hrr_put_enum(hrr_stream_begin_return(stream), recipe.result);
        if (recipe.attaches)
            hrr_put_signed(hrr_stream_attach(stream, "index"), i);
        hrr_stream_commit_return(stream);
    }
    hrr_writer_close(writer);
}

static void assert_follows(const struct hrr_call *call, const struct recipe *recipe)
{
    assert_string_equal(hrr_value_text(hrr_value_at(&call->inputs, 0), ""), recipe->text);
    assert_int_equal(call->result.number, recipe->result);
    assert_int_equal(call->return_order, recipe->local ? 0 : call->entry_order + 1);
    assert_int_equal(hrr_value_number(hrr_value_find(&call->after, "index"), UINT64_MAX),
                     recipe->attaches ? call->index : UINT64_MAX);
}

/* Returns how many of the calls came as repeats. */
static int check_calls(const char *path, int count, int text_count)
{
    struct hrr_archive *archive = hrr_archive_open(path, 0, NULL);
    struct hrr_process *process = hrr_process_open(archive, 0, NULL);
    struct hrr_reader *reader = hrr_reader_open(process, NULL);
    struct recipe *repeats = calloc((size_t)count, sizeof *repeats);
    const struct hrr_call *call;
    struct hrr_call *kept = NULL;
    struct recipe last;
    unsigned seed = 1;
    int repeat_count = 0;

    for (int i = 0; i < count; i++) {
        struct recipe recipe = next_recipe(&seed, text_count);

        assert_true(hrr_reader_next(reader, &call, NULL) && call);
        assert_follows(call, &recipe);
        if (call->repeat) {
            if (!repeats[call->repeat].text[0])
                repeats[call->repeat] = recipe;
            assert_follows(call, &repeats[call->repeat]);
            repeat_count++;
        }
        /* The copy must outlive the slot that its call came from. */
        if (kept)
            assert_follows(kept, &last);
        free(kept);
        kept = hrr_reader_keep(reader, NULL);
        last = recipe;
    }
    assert_true(hrr_reader_next(reader, &call, NULL) && !call);
    free(kept);
    free(repeats);
    hrr_reader_close(reader);
    hrr_process_close(process);
    hrr_archive_close(archive);
    return repeat_count;
}

UNIT_TEST(repeats_come_back_from_folder_and_pack)
{
    enum {
        CALLS = 50000
    };
    /* With the second count, calls fight over their slots. */
    static const int text_counts[] = {3, HRR_REPEAT_SLOTS};

    for (int i = 0; i < 2; i++) {
        struct hrr_archive *archive;
        int repeat_count;

        write_calls(CALLS, text_counts[i]);
        archive = hrr_archive_open("a", 0, NULL);
        assert_true(hrr_archive_pack(archive, "a.pack", NULL));
        hrr_archive_close(archive);
        repeat_count = check_calls("a", CALLS, text_counts[i]);
        assert_in_range(repeat_count, CALLS / 10, CALLS);
        assert_int_equal(check_calls("a.pack", CALLS, text_counts[i]), repeat_count);
        sample_remove("a");
        sample_remove("a.pack");
    }
}

static void put(const char *path, const struct hrr_buffer *bytes)
{
    FILE *file = fopen(path, "r+");

    assert_non_null(file);
    assert_int_equal(fwrite(bytes->data, 1, bytes->size, file), bytes->size);
    assert_int_equal(fclose(file), 0);
}

UNIT_TEST(any_flipped_bit_among_repeats_is_found)
{
    enum {
        CALLS = 20
    };
    struct hrr_buffer lane = {0}, text = {0};
    struct sample_path path;

    write_calls(CALLS, 1);
    assert_in_range(check_calls("a", CALLS, 1), 1, CALLS);
    path = sample_file("a", "calls-0");
    assert_true(hrr_file_read(path.text, 1 << 20, &lane, NULL));
    for (size_t bit = 0; bit < 8 * lane.size; bit++) {
        lane.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        put(path.text, &lane);
        hrr_buffer_clear(&text);
        assert_false(sample_describe("a", 0, &text, NULL));
        lane.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    hrr_buffer_free(&lane);
    hrr_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(repeats_come_back_from_folder_and_pack),
        SAMPLE_TEST(any_flipped_bit_among_repeats_is_found),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
