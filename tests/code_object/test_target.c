#include "common/array.h"
#include "common/code_object/target.h"
#include "tests/code_object/samples.h"

static struct hrr_target parse(const char *text)
{
    struct hrr_target target;

    assert_true(hrr_target_parse(text, &target));
    return target;
}

static void names_are_parsed(void **state)
{
    static const char *const names[][2] = {
        {"gfx90a", "gfx90a"},
        {"amdgcn-amd-amdhsa--gfx90a:xnack-:sramecc+", "gfx90a:sramecc+:xnack-"},
        {"hipv4-amdgcn-amd-amdhsa--gfx9-4-generic:xnack+", "gfx9-4-generic:xnack+"},
        {"hip-amdgcn-amd-amdhsa-gfx906", "gfx906"},
    };
    static const char *const others[] = {"",
                                         "gfx",
                                         "host-x86_64-unknown-linux",
                                         "gfx90a:xnack",
                                         "gfx90a:turbo+",
                                         "hip-spirv64-amd-amdhsa--amdgcnspirv"};
    struct hrr_target target;

    (void)state;
    for (size_t i = 0; i < HRR_COUNT(names); i++) {
        target = parse(names[i][0]);
        assert_string_equal(hrr_target_format(&target).text, names[i][1]);
    }
    for (size_t i = 0; i < HRR_COUNT(others); i++) {
        assert_false(hrr_target_parse(others[i], &target));
        assert_string_equal(target.processor, "");
    }
}

static void devices_run_matching_code(void **state)
{
    static const struct {
        const char *device;
        const char *code;
        bool runs;
    } rows[] = {
        {"gfx90a:sramecc+:xnack-", "gfx90a", true},
        {"gfx90a:sramecc+:xnack-", "gfx90a:xnack-", true},
        {"gfx90a:sramecc+:xnack-", "gfx90a:xnack+", false},
        {"gfx90a:sramecc+:xnack-", "gfx90a:sramecc-", false},
        {"gfx90a:sramecc+:xnack-", "gfx908", false},
        {"gfx90a", "gfx9-generic", false},
        {"gfx942:xnack+", "gfx9-4-generic", true},
        {"gfx942:xnack+", "gfx9-4-generic:xnack-", false},
        {"gfx1100", "gfx11-generic", true},
        {"gfx1100", "gfx1101", false},
        {"gfx1399", "gfx13-generic", true},
    };

    (void)state;
    for (size_t i = 0; i < HRR_COUNT(rows); i++) {
        struct hrr_target device = parse(rows[i].device);
        struct hrr_target code = parse(rows[i].code);

        if (hrr_target_runs(&device, &code) != rows[i].runs)
            fail_msg("%s on %s", rows[i].code, rows[i].device);
    }
}

static void elf_flags_give_the_target(void **state)
{
    static const struct {
        uint32_t flags;
        const char *target;
    } rows[] = {
        {0x53f, "gfx90a"},
        {0xe3f, "gfx90a:sramecc+:xnack-"},
        {0x74c, "gfx942:xnack+"},
        {0x0fe, "unknown-0xfe"},
    };

    (void)state;
    for (size_t i = 0; i < HRR_COUNT(rows); i++) {
        struct sample_elf sample = sample_elf(rows[i].flags);
        struct hrr_elf elf;

        assert_true(hrr_elf_open(&elf, &sample, sizeof sample, NULL));
        struct hrr_target target = hrr_target_of_elf(&elf);
        assert_string_equal(hrr_target_format(&target).text, rows[i].target);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_parsed),
        cmocka_unit_test(devices_run_matching_code),
        cmocka_unit_test(elf_flags_give_the_target),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
