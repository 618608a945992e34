/*
 * ROCr finds no driver if its imports are bound past us. That happens when HIP is opened with
 * RTLD_DEEPBIND, as Julia does, or when an allocator that was preloaded earlier makes the mmap
 * system call itself. So we point those imports back at us, before ROCr runs.
 */
#include "common/array.h"
#include "common/interpose.h"
#include "softgpu/memory/addresses.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

static const char *const clients[] = {"libhsa-runtime64.so", "libhsakmt.so", "libdrm.so"};

static bool is_client(const char *path)
{
    for (size_t i = 0; i < HRR_COUNT(clients); i++) {
        if (strstr(path, clients[i]))
            return true;
    }
    return false;
}

static struct link_map *library_at(const void *address)
{
    struct link_map *library = NULL;
    Dl_info info;

    return dladdr1(address, &info, (void **)&library, RTLD_DL_LINKMAP) ? library : NULL;
}

static uint64_t dynamic_value(const struct link_map *library, int64_t tag)
{
    const Elf64_Dyn *entry = library->l_ld;

    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_un.d_val;
}

/* dlsym searches as its caller would, so it must be called from here, and not as a jump. */
static void *look_up_from_here(void *library, const char *name)
{
    void *volatile definition = dlsym(library, name);

    return definition;
}

/* Returns whether that changed it. */
static bool store(void **slot, void *definition)
{
    void *page = hrr_host_pointer(hrr_round_down((uintptr_t)slot, HRR_PAGE));

    if (!definition || *slot == definition || mprotect(page, HRR_PAGE, PROT_READ | PROT_WRITE) != 0)
        return false;
    *slot = definition;
    return true;
}

static bool is_interposed(const char *name)
{
    static const char *const prefixes[] = {"access",  "amdgpu_",  "closedir", "fopen",
                                           "ioctl",   "mmap",     "munmap",   "open",
                                           "readdir", "sem_open", "__open"};

    for (size_t i = 0; i < HRR_COUNT(prefixes); i++) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

/* The program's own comes first, since that is how replay steers addresses. */
static void *definition_of(const char *name)
{
    void *usual = look_up_from_here(RTLD_DEFAULT, name);
    const struct link_map *owner = library_at(usual);
    const struct link_map *ours = library_at((const void *)clients);

    if (!owner || owner == ours || owner->l_name[0] == '\0')
        return usual;
    return look_up_from_here(dlopen(ours->l_name, RTLD_LAZY | RTLD_NOLOAD), name);
}

static void rebind(const struct link_map *library)
{
    const Elf64_Rela *imports = hrr_host_pointer(dynamic_value(library, DT_JMPREL));
    const Elf64_Sym *symbols = hrr_host_pointer(dynamic_value(library, DT_SYMTAB));
    const char *names = hrr_host_pointer(dynamic_value(library, DT_STRTAB));
    void **lookup_slot = NULL;
    bool was_bypassed = false;

    for (size_t i = 0; i < dynamic_value(library, DT_PLTRELSZ) / sizeof(*imports); i++) {
        const char *name = names + symbols[ELF64_R_SYM(imports[i].r_info)].st_name;
        void **slot = hrr_host_pointer(library->l_addr + imports[i].r_offset);

        if (strcmp(name, "dlsym") == 0)
            lookup_slot = slot;
        else if (is_interposed(name))
            was_bypassed |= store(slot, definition_of(name));
    }
    if (was_bypassed && lookup_slot)
        store(lookup_slot, (void *)look_up_from_here);
}

/* Every library's start-up code calls this hook for profilers, and no library defines it. */
HRR_INTERPOSED void on_library_start(void) __asm__("__gmon_start__");

void on_library_start(void)
{
    const struct link_map *library = library_at(__builtin_return_address(0));

    if (library && is_client(library->l_name))
        rebind(library);
}
