#include "matrix/runner/exports.h"

#include "common/code_object/elf.h"
#include "common/file.h"
#include "model/api/lookup.h"

#include <ctype.h>
#include <string.h>

#define LARGEST_LIBRARY ((size_t)2 << 30)

/* As hipMalloc and __hipRegisterVar are, and hiprtcVersion is not. */
static bool is_api_name(const char *name)
{
    name += strncmp(name, "__", 2) == 0 ? 2 : 0;
    return strncmp(name, "hip", 3) == 0 && isupper((unsigned char)name[3]);
}

static void mark_exports(struct hrr_matrix *matrix, const struct hrr_elf *library)
{
    struct hrr_elf_symbols symbols = hrr_elf_symbols(library, SHT_DYNSYM);

    for (size_t i = 0; i < symbols.count; i++) {
        struct hrr_elf_symbol symbol = hrr_elf_symbol(&symbols, i);
        int function = hrr_function_find(symbol.name);

        if (symbol.entry.st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol.entry.st_info) != STT_FUNC)
            continue;
        if (function >= 0)
            matrix->observations[function].exported = true;
        else if (is_api_name(symbol.name))
            hrr_matrix_fail(matrix, "the library",
                            hrr_matrix_text(matrix, "it exports %s, which no model or manifest has",
                                            symbol.name));
    }
}

bool hrr_matrix_read_exports(struct hrr_matrix *matrix, struct hrr_error *error)
{
    struct hrr_buffer content = {0};
    struct hrr_elf library;
    bool read = hrr_file_read(matrix->options.runtime, LARGEST_LIBRARY, &content, error);

    if (read && !hrr_elf_open(&library, content.data, content.size, error))
        read = hrr_fail_within(error, "%s", matrix->options.runtime);
    if (read)
        mark_exports(matrix, &library);
    hrr_buffer_free(&content);
    return read;
}
