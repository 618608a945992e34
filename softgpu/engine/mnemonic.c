#include "softgpu/engine/mnemonic.h"

#include "softgpu/memory/addresses.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

struct request {
    const struct hrr_backing *code;
    char *name;
    size_t size;
};

typedef int
create_function(const char *isa,
                uint64_t (*read)(uint64_t offset, char *to, uint64_t size, void *context),
                void (*print)(const char *text, void *context),
                void (*annotate)(uint64_t address, void *context), uint64_t *disassembler);
typedef int disassemble_function(uint64_t disassembler, uint64_t offset, void *context,
                                 uint64_t *size);

static uint64_t read_code(uint64_t offset, char *to, uint64_t size, void *context)
{
    const struct hrr_backing *code = ((struct request *)context)->code;

    if (offset >= code->size)
        return 0;
    size = hrr_lesser(size, code->size - offset);
    memcpy(to, code->bytes + offset, size);
    return size;
}

static void keep_first_word(const char *text, void *context)
{
    struct request *request = context;

    text += strspn(text, " \t");
    snprintf(request->name, request->size, "%.*s", (int)strcspn(text, " \t"), text);
}

static void ignore_address(uint64_t address HSA_UNUSED, void *context HSA_UNUSED)
{
}

void hrr_mnemonic_look_up(const struct hrr_loaded_code *code, uint64_t offset, char *name,
                          size_t size)
{
    struct request request = {code->backing, name, size};
    void *library = dlopen("libamd_comgr.so.3", RTLD_LAZY | RTLD_NOLOAD);
    uint64_t disassembler;
    uint64_t length;

    if (!library)
        library = dlopen("libamd_comgr.so.2", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return;

    create_function *create =
        (create_function *)dlsym(library, "amd_comgr_create_disassembly_info");
    disassemble_function *disassemble =
        (disassemble_function *)dlsym(library, "amd_comgr_disassemble_instruction");
    if (create && disassemble &&
        create(hrr_agents_isa(), read_code, keep_first_word, ignore_address, &disassembler) == 0)
        disassemble(disassembler, offset, &request, &length);
}
