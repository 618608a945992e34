#include "softgpu/loader/code.h"
#include "softgpu/loader/layout.h"
#include "tests/unit.h"

#include <string.h>

#define ADDRESS UINT64_C(0x123400000000)
#define LOADED_AT 16
#define LOADED_SIZE 48

enum {
    DEFINED = 1,
    EXTERNAL = 2
};

/* A code object with one segment and one relocation, of the word at LOADED_AT + 8. */
struct file {
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    Elf64_Shdr sections[4];
    Elf64_Sym symbols[3];
    Elf64_Rela relocation;
    char names[8];
    uint64_t words[2];
};

#define PLACE_OF(member)                                                                           \
    .sh_offset = offsetof(struct file, member), .sh_size = sizeof(((struct file *)NULL)->member)

static struct file file_with(uint32_t symbol, uint32_t type)
{
    return (struct file){
        .header = {.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_DYN,
                   .e_machine = EM_AMDGPU,
                   .e_phoff = offsetof(struct file, segment),
                   .e_shoff = offsetof(struct file, sections),
                   .e_phentsize = sizeof(Elf64_Phdr),
                   .e_phnum = 1,
                   .e_shentsize = sizeof(Elf64_Shdr),
                   .e_shnum = 4},
        .segment = {.p_type = PT_LOAD,
                    .p_offset = offsetof(struct file, words),
                    .p_vaddr = LOADED_AT,
                    .p_filesz = 16,
                    .p_memsz = LOADED_SIZE - LOADED_AT},
        .sections =
            {
                [1] = {.sh_type = SHT_DYNSYM,
                       PLACE_OF(symbols),
                       .sh_link = 2,
                       .sh_entsize = sizeof(Elf64_Sym)},
                [2] = {.sh_type = SHT_STRTAB, PLACE_OF(names)},
                [3] = {.sh_type = SHT_RELA, .sh_flags = SHF_ALLOC, PLACE_OF(relocation)},
            },
        .symbols = {[DEFINED] = {.st_shndx = 1, .st_value = 0x20}, [EXTERNAL] = {.st_name = 1}},
        .relocation = {LOADED_AT + 8, ELF64_R_INFO(symbol, type), 3},
        .names = "\0absent",
        .words = {77, UINT64_MAX},
    };
}

static uint64_t loaded[LOADED_SIZE / 8];
static struct hrr_error error;

static bool load(const struct file *file, const struct hrr_string_map *externals)
{
    static const struct hrr_string_map none;
    struct hrr_layout layout = {(uint8_t *)loaded, 0, ADDRESS, externals ? externals : &none};
    struct hrr_elf elf;

    memset(loaded, 0xcd, sizeof(loaded));
    assert_true(hrr_elf_open(&elf, file, sizeof(*file), &error));
    if (!hrr_layout_measure(&elf, &layout.size, &error))
        return false;
    assert_int_equal(layout.size, LOADED_SIZE);
    return hrr_layout_fill(&elf, &layout, &error);
}

static void expect_word(struct file file, const struct hrr_string_map *externals, uint64_t word)
{
    const uint64_t expected[] = {0, 0, 77, word, 0, 0};

    assert_true(load(&file, externals));
    assert_memory_equal(loaded, expected, sizeof(expected));
}

static void expect_error(struct file file, const char *text)
{
    assert_false(load(&file, NULL));
    assert_non_null(strstr(error.message, text));
}

UNIT_TEST(relocations_are_applied)
{
    expect_word(file_with(0, 0), NULL, UINT64_MAX);
    expect_word(file_with(DEFINED, 1), NULL, 0xffffffff00000023);
    expect_word(file_with(DEFINED, 2), NULL, 0xffffffff00001234);
    expect_word(file_with(DEFINED, 3), NULL, ADDRESS + 0x23);
    expect_word(file_with(0, 13), NULL, ADDRESS + 3);
}

UNIT_TEST(undefined_symbols_come_from_outside)
{
    struct file file = file_with(EXTERNAL, 3);
    struct hrr_string_map externals = {0};
    struct hrr_string_map_entry *entry = hrr_string_map_insert(&externals, "absent");

    entry->number = 0x5000;
    expect_word(file, &externals, 0x5003);
    hrr_string_map_free(&externals);
    expect_error(file, "absent is undefined");
    file.symbols[EXTERNAL].st_info = ELF64_ST_INFO(STB_WEAK, STT_OBJECT);
    expect_word(file, NULL, 3);
}

UNIT_TEST(malformed_files_are_refused)
{
    const struct file good = file_with(0, 13);
    struct file file = good;

    expect_error(file_with(3, 3), "symbol 3 of 3");
    expect_error(file_with(0, 99), "type 99");
    file.relocation.r_offset = LOADED_SIZE - 7;
    expect_error(file, "outside its segments");
    file.relocation.r_offset = UINT64_MAX - 3;
    expect_error(file, "outside its segments");
    file = good;
    file.segment.p_memsz = 8;
    expect_error(file, "impossible size");
    file = good;
    file.segment.p_vaddr = UINT64_MAX - 8;
    expect_error(file, "impossible size");
    file = good;
    file.segment.p_type = PT_NULL;
    expect_error(file, "no segment");
    file = good;
    file.header.e_machine = EM_X86_64;
    expect_error(file, "not linked code for an AMD GPU");
}

static void expect_refusal(const struct file *file, const char *text)
{
    static const struct hrr_string_map none;

    assert_null(hrr_code_load(hrr_agent_at(1), file, sizeof(*file), &none, &error));
    assert_non_null(strstr(error.message, text));
    assert_int_equal(hrr_agent_at(1)->memory_used, 0);
}

UNIT_TEST(code_that_this_gpu_cannot_run_is_refused)
{
    enum {
        VERSION_4 = 2,
        GFX908 = 0x30,
        GFX90A = 0x3f
    };
    struct file file = file_with(0, 0);

    assert_int_equal(hsa_init(), HSA_OK);
    expect_refusal(&file, "version 2 is too old");
    file.header.e_ident[EI_ABIVERSION] = VERSION_4;
    file.header.e_flags = GFX908;
    expect_refusal(&file, "it is for gfx908, and this GPU is gfx90a:sramecc+:xnack-");
    file.header.e_flags = GFX90A;
    file.symbols[DEFINED] = (Elf64_Sym){.st_name = 1,
                                        .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT),
                                        .st_shndx = 1,
                                        .st_value = 8,
                                        .st_size = UINT64_MAX};
    expect_refusal(&file, "the symbol absent lies outside its segments");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(relocations_are_applied),
        cmocka_unit_test(undefined_symbols_come_from_outside),
        cmocka_unit_test(malformed_files_are_refused),
        cmocka_unit_test(code_that_this_gpu_cannot_run_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
