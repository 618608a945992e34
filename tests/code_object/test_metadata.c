#include "common/array.h"
#include "common/code_object/metadata.h"
#include "tests/code_object/samples.h"

#include <msgpack.h>
#include <string.h>

static void pack_text(msgpack_packer *packer, const char *text)
{
    msgpack_pack_str_with_body(packer, text, strlen(text));
}

static void pack_argument(msgpack_packer *packer, const char *kind, uint32_t offset, uint32_t size)
{
    msgpack_pack_map(packer, 3);
    pack_text(packer, ".value_kind");
    pack_text(packer, kind);
    pack_text(packer, ".offset");
    msgpack_pack_uint32(packer, offset);
    pack_text(packer, ".size");
    msgpack_pack_uint32(packer, size);
}

static msgpack_sbuffer pack_kernel(uint32_t segment_size)
{
    msgpack_sbuffer note = {0};
    msgpack_packer packer = {&note, msgpack_sbuffer_write};

    msgpack_pack_map(&packer, 1);
    pack_text(&packer, "amdhsa.kernels");
    msgpack_pack_array(&packer, 1);
    msgpack_pack_map(&packer, 3);
    pack_text(&packer, ".name");
    pack_text(&packer, "scale");
    pack_text(&packer, ".kernarg_segment_size");
    msgpack_pack_uint32(&packer, segment_size);
    pack_text(&packer, ".args");
    msgpack_pack_array(&packer, 3);
    pack_argument(&packer, "by_value", 0, 4);
    pack_argument(&packer, "global_buffer", 8, 8);
    pack_argument(&packer, "hidden_global_offset_x", 16, 8);
    return note;
}

static void explicit_arguments_are_listed(void **state)
{
    msgpack_sbuffer note = pack_kernel(24);
    struct hrr_metadata *metadata = hrr_metadata_parse(note.data, note.size, NULL);

    (void)state;
    msgpack_sbuffer_destroy(&note);
    assert_non_null(metadata);
    assert_null(hrr_metadata_find(metadata, "scal"));

    const struct hrr_kernel_metadata *kernel = hrr_metadata_find(metadata, "scale");
    assert_ptr_equal(kernel, hrr_metadata_at(metadata, 0));
    assert_int_equal(kernel->argument_count, 2);
    assert_int_equal(kernel->arguments[0].size, 4);
    assert_int_equal(kernel->arguments[1].offset, 8);
    assert_string_equal(kernel->arguments[1].kind, "global_buffer");
    hrr_metadata_free(metadata);
}

static void argument_outside_its_segment_is_refused(void **state)
{
    msgpack_sbuffer note = pack_kernel(15);
    struct hrr_error error;

    (void)state;
    assert_null(hrr_metadata_parse(note.data, note.size, &error));
    assert_string_equal(error.message,
                        "kernel metadata: scale: argument 1 lies outside its segment");
    msgpack_sbuffer_destroy(&note);
}

static void every_cut_is_refused(void **state)
{
    msgpack_sbuffer note = pack_kernel(24);

    (void)state;
    for (size_t size = 1; size < note.size; size++)
        assert_null(hrr_metadata_parse(sample_at_edge(note.data, size), size, NULL));
    msgpack_sbuffer_destroy(&note);
}

static void missing_key_is_named(void **state)
{
    static const char *const keys[] = {".name", ".kernarg_segment_size", ".value_kind", ".offset"};

    (void)state;
    for (size_t i = 0; i < HRR_COUNT(keys); i++) {
        msgpack_sbuffer note = pack_kernel(24);
        struct hrr_error error;

        *(char *)memmem(note.data, note.size, keys[i], strlen(keys[i])) = '!';
        assert_null(hrr_metadata_parse(note.data, note.size, &error));
        assert_non_null(strstr(error.message, keys[i]));
        assert_non_null(strstr(error.message, " is missing"));
        msgpack_sbuffer_destroy(&note);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(explicit_arguments_are_listed),
        cmocka_unit_test(argument_outside_its_segment_is_refused),
        cmocka_unit_test(every_cut_is_refused),
        cmocka_unit_test(missing_key_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
