#include "common/array.h"
#include "common/half.h"
#include "common/hash.h"
#include "common/number.h"
#include "common/tolerance.h"
#include "tests/unit.h"

#include <math.h>

UNIT_TEST(numbers_take_digits_alone)
{
    static const char *const bad[] = {"",   "-1",  "+1",  " 1",
                                      "1 ", "0x1", "101", "18446744073709551617"};
    uint64_t number;

    assert_true(hrr_number_parse("100", 1, 100, &number, NULL));
    assert_int_equal(number, 100);
    for (size_t i = 0; i < HRR_COUNT(bad); i++)
        assert_false(hrr_number_parse(bad[i], 1, 100, &number, NULL));
    assert_string_equal(hrr_number_format(999).text, "999");
    assert_string_equal(hrr_number_format(UINT64_MAX).text, "18,446,744,073,709,551,615");
}

UNIT_TEST(sizes_are_in_powers_of_1024)
{
    static const char *const bad[] = {"", "K", "1.5", "1X", "16E", "1KiBs", "1."};
    uint64_t bytes;

    assert_true(hrr_size_parse("1.5g", &bytes, NULL));
    assert_int_equal(bytes, 3U << 29);
    assert_true(hrr_size_parse("2 MiB", &bytes, NULL));
    assert_int_equal(bytes, 2U << 20);
    for (size_t i = 0; i < HRR_COUNT(bad); i++)
        assert_false(hrr_size_parse(bad[i], &bytes, NULL));
    assert_string_equal(hrr_size_format(1023).text, "1023 B");
    assert_string_equal(hrr_size_format((1U << 20) - 1).text, "1.0 MiB");
    assert_string_equal(hrr_size_format(UINT64_MAX).text, "16.0 EiB");
}

UNIT_TEST(every_half_has_its_defined_value)
{
    enum {
        HALF_INFINITY = 0x7c00
    };

    for (int bits = 0; bits < HALF_INFINITY; bits++) {
        uint16_t half = (uint16_t)bits;
        int exponent = half >> 10;
        float value = exponent ? ldexpf((float)(1024 + (half & 1023)), exponent - 25)
                               : ldexpf((float)half, -24);

        assert_true(hrr_half_to_float(half) == value);
        assert_true(hrr_half_to_float(half | 0x8000) == -value);
    }
    assert_true(isinf(hrr_half_to_float(HALF_INFINITY)));
    assert_true(isnan(hrr_half_to_float(HALF_INFINITY | 1)));
    assert_true(hrr_bfloat_to_float(0xbfc0) == -1.5F);
}

UNIT_TEST(tolerance_never_passes_a_nan_or_an_infinity_for_a_number)
{
    const float expected[] = {100, NAN, INFINITY, 1, 1, 0};
    const float actual[] = {100.5F, NAN, INFINITY, NAN, INFINITY, 0.5F};
    struct hrr_comparison comparison;
    struct hrr_tolerance tolerance;

    assert_true(hrr_tolerance_parse("f32:0.1:0.01", &tolerance, NULL));
    assert_false(hrr_tolerance_compare(&tolerance, expected, actual, sizeof actual, &comparison));
    assert_int_equal(comparison.mismatches, 3);
    assert_int_equal(comparison.tolerated, 1);
    assert_int_equal(comparison.first_offset, 12);
    assert_false(hrr_tolerance_compare(&tolerance, "abcde", "abcdf", 5, &comparison));
    assert_int_equal(comparison.first_offset, 4);
}

UNIT_TEST(tolerance_does_not_read_integers_as_floats)
{
    const int32_t labels[] = {0, 3, -1, 9};
    const int32_t wrong[] = {1, 500000000, -2, 9};
    const struct {
        float score;
        int32_t label;
    } hit = {0.5F, 3}, miss = {0.5000001F, 4};
    const float zeros[2] = {0}, noise[] = {1e-9F, 0};
    struct hrr_tolerance tolerance = {HRR_ELEMENT_F16, 1e-3, 0};
    struct hrr_comparison comparison;

    for (; tolerance.type <= HRR_ELEMENT_F64; tolerance.type++) {
        assert_false(hrr_tolerance_compare(&tolerance, labels, wrong, sizeof wrong, &comparison));
        assert_int_equal(comparison.tolerated, 0);
    }
    tolerance.type = HRR_ELEMENT_F32;
    assert_false(hrr_tolerance_compare(&tolerance, labels, wrong, sizeof *wrong, &comparison));
    assert_true(hrr_tolerance_compare(&tolerance, &hit, &miss, sizeof hit, &comparison));
    assert_int_equal(comparison.tolerated, 2);
    assert_int_equal(comparison.ambiguous, 1);
    assert_true(hrr_tolerance_compare(&tolerance, zeros, noise, sizeof noise, &comparison));
    assert_int_equal(comparison.ambiguous, 0);
}

static void assert_tolerates_only_the_first(const char *text, const void *expected,
                                            const void *actual, size_t size)
{
    struct hrr_comparison comparison;
    struct hrr_tolerance tolerance;

    assert_true(hrr_tolerance_parse(text, &tolerance, NULL));
    assert_false(hrr_tolerance_compare(&tolerance, expected, actual, size, &comparison));
    assert_int_equal(comparison.tolerated, 1);
    assert_int_equal(comparison.first_offset, size / 2);
    assert_true(comparison.expected == 1 && comparison.actual == 2);
}

/* Each compares 1 and 1 with 1.25 and 2. */
UNIT_TEST(tolerance_reads_each_type)
{
    assert_tolerates_only_the_first("f16:0.25:0", (uint16_t[]){0x3c00, 0x3c00},
                                    (uint16_t[]){0x3d00, 0x4000}, 4);
    assert_tolerates_only_the_first("bf16:0.25:0", (uint16_t[]){0x3f80, 0x3f80},
                                    (uint16_t[]){0x3fa0, 0x4000}, 4);
    assert_tolerates_only_the_first("f64:0:0.25", (double[]){1, 1}, (double[]){1.25, 2}, 16);
}

UNIT_TEST(tolerance_is_written_in_full)
{
    static const char *const bad[] = {"f32",      "f32:1",     "i8:1:1",
                                      "f32:-1:0", "f32:nan:0", "f32:1:1:1"};
    struct hrr_tolerance tolerance;

    for (size_t i = 0; i < HRR_COUNT(bad); i++)
        assert_false(hrr_tolerance_parse(bad[i], &tolerance, NULL));
}

UNIT_TEST(hash_is_xxh3_128_however_the_bytes_arrive)
{
    static uint8_t bytes[100000];
    struct hrr_hasher hasher;

    assert_string_equal(hrr_hash_format(hrr_hash_bytes("", 0)).text,
                        "99aa06d3014798d86001c324468d497f");
    hrr_hasher_start(&hasher);
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(i * i >> 3);
    for (size_t done = 0; done < sizeof bytes; done += 625)
        hrr_hasher_add(&hasher, bytes + done, 625);
    assert_true(hrr_hash_equal(hrr_hasher_finish(&hasher), hrr_hash_bytes(bytes, sizeof bytes)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_take_digits_alone),
        cmocka_unit_test(sizes_are_in_powers_of_1024),
        cmocka_unit_test(every_half_has_its_defined_value),
        cmocka_unit_test(tolerance_never_passes_a_nan_or_an_infinity_for_a_number),
        cmocka_unit_test(tolerance_does_not_read_integers_as_floats),
        cmocka_unit_test(tolerance_is_written_in_full),
        cmocka_unit_test(tolerance_reads_each_type),
        cmocka_unit_test(hash_is_xxh3_128_however_the_bytes_arrive),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
