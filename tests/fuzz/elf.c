#include "common/code_object/metadata.h"
#include "common/code_object/prune.h"
#include "common/code_object/strip.h"
#include "common/code_object/target.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

static void prune_copy(const uint8_t *data, size_t size)
{
    struct hrr_string_map kept = {0};
    uint8_t *copy = malloc(size);
    size_t pruned = 0;

    REQUIRE(copy);
    memcpy(copy, data, size);
    hrr_elf_prune(copy, size, &kept, &pruned, NULL);
    REQUIRE(pruned > 0 || memcmp(copy, data, size) == 0);
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hrr_buffer stripped = {0};
    struct hrr_elf elf;
    Elf64_Sym symbol;

    if (!hrr_elf_open(&elf, data, size, NULL))
        return 0;
    REQUIRE(hrr_target_of_elf(&elf).processor[0] != '\0');
    for (size_t i = 0; i < elf.header.e_shnum; i++) {
        Elf64_Shdr section = hrr_elf_section(&elf, i);

        if (strcmp(hrr_elf_section_name(&elf, &section), ".text") == 0 &&
            section.sh_type != SHT_NOBITS)
            REQUIRE(section.sh_offset + section.sh_size <= size);
    }
    if (hrr_elf_find_symbol(&elf, "saxpy.kd", &symbol))
        REQUIRE(symbol.st_shndx != SHN_UNDEF);
    hrr_metadata_free(hrr_metadata_read(&elf, NULL));
    if (hrr_elf_strip(&elf, &stripped, NULL))
        REQUIRE(hrr_elf_has_magic(stripped.data, stripped.size));
    hrr_buffer_free(&stripped);
    prune_copy(data, size);
    return 0;
}
