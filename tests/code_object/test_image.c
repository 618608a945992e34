#include "common/code_object/image.h"
#include "tests/code_object/samples.h"

#include <string.h>

static const uint64_t tebibyte = UINT64_C(1) << 40;

/* Reads what a gfx90a would load from the edge of memory. Returns the error, if there is one. */
static enum hrr_error_code read_for_gfx90a(const void *data, size_t size)
{
    struct sample_elf expected = sample_elf(SAMPLE_FLAGS_GFX90A);
    struct hrr_error error = {0};
    struct hrr_target device;
    struct hrr_image *image =
        hrr_image_open(sample_at_edge(data, size), HRR_IMAGE_UNKNOWN_SIZE, &error);

    if (!image)
        return error.code;
    assert_true(hrr_target_parse("gfx90a:sramecc+:xnack-", &device));
    size_t match = hrr_image_next_match(image, &device, 0);
    assert_int_equal(match, hrr_image_count(image) - 1);

    const void *elf = hrr_image_read(image, match, &size, &error);
    if (elf) {
        assert_int_equal(size, sizeof expected);
        assert_memory_equal(elf, &expected, size);
    }
    hrr_image_close(image);
    return error.code;
}

/* The whole is read, and no shorter start of it is. */
static void check_every_length(const void *data, size_t size)
{
    assert_int_equal(read_for_gfx90a(data, size), HRR_ERROR_NONE);
    while (size-- > 0)
        assert_int_equal(read_for_gfx90a(data, size), HRR_ERROR_INVALID);
}

static void bare_elf_ends_where_its_headers_say(void **state)
{
    struct sample_elf elf = sample_elf(SAMPLE_FLAGS_GFX90A);

    (void)state;
    check_every_length(&elf, sizeof elf);
}

static void bundle_gives_the_entry_for_the_device(void **state)
{
    struct hrr_buffer bundle = sample_bundle();

    (void)state;
    check_every_length(bundle.data, bundle.size);
    hrr_buffer_free(&bundle);
}

static void compressed_bundles_of_each_version_and_method(void **state)
{
    struct hrr_buffer bundle = sample_bundle();

    (void)state;
    for (uint16_t version = 1; version <= 3; version++) {
        for (int use_zstd = 0; use_zstd <= 1; use_zstd++) {
            struct hrr_buffer packed = sample_compress(&bundle, version, use_zstd);

            check_every_length(packed.data, packed.size);
            hrr_buffer_free(&packed);
        }
    }
    hrr_buffer_free(&bundle);
}

static void compressed_bundle_with_a_false_header(void **state)
{
    struct hrr_buffer bundle = sample_bundle();
    struct hrr_buffer packed = sample_compress(&bundle, 1, true);

    (void)state;
    packed.data[8]++;
    assert_int_equal(read_for_gfx90a(packed.data, packed.size), HRR_ERROR_INVALID);
    packed.data[4] = 9;
    assert_int_equal(read_for_gfx90a(packed.data, packed.size), HRR_ERROR_UNSUPPORTED);
    hrr_buffer_free(&packed);
    hrr_buffer_free(&bundle);
}

static void false_sizes_cause_no_fault(void **state)
{
    const uint64_t sizes[] = {tebibyte, UINT64_MAX};

    (void)state;
    for (size_t i = 0; i < 2; i++) {
        struct hrr_buffer bundle = sample_bundle();
        struct sample_elf section = sample_elf(SAMPLE_FLAGS_GFX90A);
        struct sample_elf segment = section;

        memcpy(bundle.data + sample_bundle_last_size_at(), &sizes[i], sizeof sizes[i]);
        section.sections[2].sh_size = sizes[i];
        segment.segment.p_filesz = sizes[i];
        assert_int_equal(read_for_gfx90a(bundle.data, bundle.size), HRR_ERROR_INVALID);
        assert_int_equal(read_for_gfx90a(&section, sizeof section), HRR_ERROR_INVALID);
        assert_int_equal(read_for_gfx90a(&segment, sizeof segment), HRR_ERROR_INVALID);
        hrr_buffer_free(&bundle);
    }
}

static void other_things_are_no_image(void **state)
{
    struct sample_elf host = sample_elf(SAMPLE_FLAGS_GFX90A);

    (void)state;
    host.header.e_machine = EM_X86_64;
    assert_int_equal(read_for_gfx90a(&host, sizeof host), HRR_ERROR_UNSUPPORTED);
    assert_int_equal(read_for_gfx90a(".version 7.0", 12), HRR_ERROR_UNSUPPORTED);
    assert_null(hrr_image_open_file("/dev/null", NULL));
}

static void assert_refused(const void *data, size_t size, const char *words)
{
    struct hrr_error error;

    assert_null(hrr_image_open(data, size, &error));
    if (!strstr(error.message, words))
        fail_msg("'%s' lacks '%s'", error.message, words);
}

static void each_fault_of_an_elf_header_is_named(void **state)
{
    const struct sample_elf whole = sample_elf(SAMPLE_FLAGS_GFX90A);
    struct sample_elf elf = whole;

    (void)state;
    elf.header.e_ident[EI_CLASS] = ELFCLASS32;
    assert_refused(&elf, sizeof elf, "not a 64-bit little-endian");
    elf = whole;
    elf.header.e_shentsize--;
    assert_refused(&elf, sizeof elf, "wrong entry size");
    elf = whole;
    elf.header.e_shnum = 0;
    assert_refused(&elf, sizeof elf, "over 65,279 sections");
}

static void each_fault_of_a_bundle_is_named(void **state)
{
    enum {
        COUNT_AT = 24,
        NAME_LENGTH_AT = COUNT_AT + 24,
        PLAIN_SIZE_AT = 16, /* in a compressed bundle of version 3 */
    };
    struct hrr_buffer bundle = sample_bundle();
    struct hrr_buffer packed = sample_compress(&bundle, 3, true);

    (void)state;
    memcpy(packed.data + PLAIN_SIZE_AT, &tebibyte, sizeof tebibyte);
    assert_refused(packed.data, packed.size, "declares over 8 GiB");
    memcpy(bundle.data + NAME_LENGTH_AT, &tebibyte, sizeof tebibyte);
    assert_refused(bundle.data, bundle.size, "name has 1099511627776 bytes");
    memcpy(bundle.data + COUNT_AT, &tebibyte, sizeof tebibyte);
    assert_refused(bundle.data, bundle.size, "declares 1099511627776 entries");
    bundle.data[COUNT_AT - 1] = '!';
    assert_refused(bundle.data, bundle.size, "neither an ELF code object nor a bundle");
    assert_refused("__", 2, "neither an ELF code object nor a bundle");
    hrr_buffer_free(&packed);
    hrr_buffer_free(&bundle);
}

static void corrupt_stream_is_named(void **state)
{
    enum {
        STREAM_AT = 32
    };
    struct hrr_buffer bundle = sample_bundle();

    (void)state;
    for (int use_zstd = 0; use_zstd <= 1; use_zstd++) {
        struct hrr_buffer packed = sample_compress(&bundle, 3, use_zstd);

        packed.data[STREAM_AT] ^= 0xff;
        assert_refused(packed.data, packed.size, "corrupt or cut off");
        hrr_buffer_free(&packed);
    }
    hrr_buffer_free(&bundle);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bare_elf_ends_where_its_headers_say),
        cmocka_unit_test(bundle_gives_the_entry_for_the_device),
        cmocka_unit_test(compressed_bundles_of_each_version_and_method),
        cmocka_unit_test(compressed_bundle_with_a_false_header),
        cmocka_unit_test(false_sizes_cause_no_fault),
        cmocka_unit_test(other_things_are_no_image),
        cmocka_unit_test(each_fault_of_an_elf_header_is_named),
        cmocka_unit_test(each_fault_of_a_bundle_is_named),
        cmocka_unit_test(corrupt_stream_is_named),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
