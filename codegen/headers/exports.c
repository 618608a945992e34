#include "codegen/headers/exports.h"

#include "codegen/base/refusal.h"
#include "codegen/base/text.h"
#include "common/array.h"
#include "common/code_object/elf.h"
#include "common/file.h"

#include <unistd.h>

/* Not hiprtc's functions, which are called hiprtcNAME. */
#define HIP_SYMBOL "^(__|_Z[0-9]+)?hip[A-Z]"

static const char *find_library(const char *include)
{
    static const char *const folders[] = {"lib", "lib64", "lib/x86_64-linux-gnu"};

    for (size_t i = 0; i < HRR_COUNT(folders); i++) {
        const char *path = hrr_pool_printf("%s/../%s/libamdhip64.so", include, folders[i]);

        if (access(path, F_OK) == 0)
            return path;
    }
    return NULL;
}

static struct hrr_list list_functions(const struct hrr_elf *elf)
{
    struct hrr_elf_symbols table = hrr_elf_symbols(elf, SHT_DYNSYM);
    struct hrr_list names = {0};

    for (size_t i = 0; i < table.count; i++) {
        struct hrr_elf_symbol symbol = hrr_elf_symbol(&table, i);

        if (symbol.entry.st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol.entry.st_info) == STT_FUNC &&
            hrr_text_matches(symbol.name, HIP_SYMBOL))
            hrr_list_add(&names, hrr_pool_copy(symbol.name));
    }
    return names;
}

struct hrr_exports hrr_exports_read(const char *include)
{
    struct hrr_exports exports = {.library = find_library(include)};
    struct hrr_buffer content = {0};
    struct hrr_error error;
    struct hrr_elf elf;

    if (!exports.library)
        return exports;
    if (hrr_file_read(exports.library, HRR_IMAGE_LIMIT, &content, &error) &&
        hrr_elf_open(&elf, content.data, content.size, &error))
        exports.symbols = list_functions(&elf);
    else
        hrr_refuse(&(struct hrr_origin){.file = exports.library}, "%s", error.message);
    hrr_buffer_free(&content);
    return exports;
}
