#include "common/code_object/strip.h"
#include "tests/code_object/samples.h"

#include <string.h>

/* All zeros if there is none. */
static Elf64_Shdr section_named(const struct hrr_elf *elf, const char *name)
{
    for (size_t i = 0; i < elf->header.e_shnum; i++) {
        Elf64_Shdr section = hrr_elf_section(elf, i);

        if (strcmp(hrr_elf_section_name(elf, &section), name) == 0)
            return section;
    }
    return (Elf64_Shdr){0};
}

static void check_stripped(const struct sample_elf *sample)
{
    struct hrr_buffer stripped = {0};
    struct hrr_elf elf;
    Elf64_Shdr text;

    assert_true(hrr_elf_open(&elf, sample, sizeof *sample, NULL));
    assert_true(hrr_elf_strip(&elf, &stripped, NULL));
    assert_null(memmem(stripped.data, stripped.size, SAMPLE_SECRET, strlen(SAMPLE_SECRET)));

    assert_true(hrr_elf_open(&elf, stripped.data, stripped.size, NULL));
    assert_int_equal(elf.header.e_shnum, sample->header.e_shnum);
    text = section_named(&elf, ".text");
    assert_int_equal(text.sh_offset, offsetof(struct sample_elf, text));
    assert_string_equal((const char *)stripped.data + text.sh_offset, SAMPLE_CODE);
    hrr_buffer_free(&stripped);
}

static void private_sections_go_and_code_stays(void **state)
{
    struct sample_elf sample = sample_elf(SAMPLE_FLAGS_GFX90A);

    (void)state;
    check_stripped(&sample);
}

static void private_sections_inside_a_segment_are_blanked(void **state)
{
    struct sample_elf sample = sample_elf(SAMPLE_FLAGS_GFX90A);

    (void)state;
    sample.segment.p_filesz = offsetof(struct sample_elf, names);
    check_stripped(&sample);
}

static void overlapping_sections_are_refused(void **state)
{
    struct sample_elf sample = sample_elf(SAMPLE_FLAGS_GFX90A);
    struct hrr_buffer stripped = {0};
    struct hrr_error error;
    struct hrr_elf elf;

    (void)state;
    for (size_t i = 1; i <= 3; i++) {
        sample.sections[i].sh_offset = 0;
        sample.sections[i].sh_size = sizeof sample;
    }
    assert_true(hrr_elf_open(&elf, &sample, sizeof sample, NULL));
    assert_false(hrr_elf_strip(&elf, &stripped, &error));
    assert_int_equal(error.code, HRR_ERROR_INVALID);
    hrr_buffer_free(&stripped);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(private_sections_go_and_code_stays),
        cmocka_unit_test(private_sections_inside_a_segment_are_blanked),
        cmocka_unit_test(overlapping_sections_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
