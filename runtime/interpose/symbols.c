#include "runtime/interpose/symbols.h"

/* What follows `prefix` in `text`, or NULL if it does not start so. */
static const char *after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++) {
        if (*text != *prefix)
            return NULL;
    }
    return text;
}

/* The loader relocates these addresses in place, unless the section is read-only. */
static const void *locate(uintptr_t base, const Elf64_Dyn *entry)
{
    uintptr_t address = entry->d_un.d_ptr;

    return (const void *)(address < base ? address + base : address);
}

/* A GNU hash table holds no count. The symbols end where the chain of the last bucket does. */
static void count_by_gnu_hash(struct hrr_symbols *symbols, const uint32_t *table)
{
    uint32_t bucket_count = table[0];
    uint32_t first_hashed = table[1];
    const uint32_t *buckets = table + 4 + 2 * (size_t)table[2];
    const uint32_t *chains = buckets + bucket_count;
    uint32_t last = 0;

    for (uint32_t i = 0; i < bucket_count; i++) {
        if (buckets[i] > last)
            last = buckets[i];
    }
    symbols->import_bound = symbols->count = first_hashed;
    if (last == 0 || last < first_hashed)
        return;
    while (!(chains[last - first_hashed] & 1))
        last++;
    symbols->count = (size_t)last + 1;
}

struct hrr_symbols hrr_symbols_of(uintptr_t base, const Elf64_Dyn *dynamic)
{
    struct hrr_symbols symbols = {.base = base, .soname = ""};
    const Elf64_Dyn *soname = NULL;

    for (const Elf64_Dyn *entry = dynamic; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_SYMTAB)
            symbols.table = locate(base, entry);
        else if (entry->d_tag == DT_STRTAB)
            symbols.names = locate(base, entry);
        else if (entry->d_tag == DT_SONAME)
            soname = entry;
        else if (entry->d_tag == DT_GNU_HASH && !symbols.count)
            count_by_gnu_hash(&symbols, locate(base, entry));
        else if (entry->d_tag == DT_HASH)
            symbols.import_bound = symbols.count = ((const uint32_t *)locate(base, entry))[1];
    }
    if (!symbols.table || !symbols.names)
        symbols.import_bound = symbols.count = 0;
    else if (soname)
        symbols.soname = symbols.names + soname->d_un.d_val;
    return symbols;
}

const char *hrr_symbols_export(const struct hrr_symbols *symbols, size_t index)
{
    const Elf64_Sym *symbol = &symbols->table[index];

    if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
        return NULL;
    return symbols->names + symbol->st_name;
}

const char *hrr_symbols_import(const struct hrr_symbols *symbols, size_t index)
{
    const Elf64_Sym *symbol = &symbols->table[index];

    return symbol->st_shndx == SHN_UNDEF ? symbols->names + symbol->st_name : NULL;
}

void *hrr_symbols_address(const struct hrr_symbols *symbols, size_t index)
{
    return (void *)(symbols->base + symbols->table[index].st_value);
}

void *hrr_symbols_find(const struct hrr_symbols *symbols, const char *wanted)
{
    for (size_t i = 0; i < symbols->count; i++) {
        const char *name = hrr_symbols_export(symbols, i);
        const char *rest = name ? after(name, wanted) : NULL;

        if (rest && !*rest)
            return hrr_symbols_address(symbols, i);
    }
    return NULL;
}

void *hrr_symbols_find_in_libc(const char *name)
{
    /* We need both libraries, so the walk ends among those that are never unloaded. */
    for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        struct hrr_symbols symbols = hrr_symbols_of(map->l_addr, map->l_ld);
        bool is_libc = after(symbols.soname, "libc.so.") || after(symbols.soname, "libdl.so.");
        void *address = is_libc ? hrr_symbols_find(&symbols, name) : NULL;

        if (address)
            return address;
    }
    return NULL;
}

bool hrr_symbol_looks_like_hip(const char *name)
{
    const char *rest = after(name, "_Z");

    if (rest) {
        for (name = rest; *name >= '0' && *name <= '9';)
            name++;
    } else if (after(name, "__")) {
        name += 2;
    }
    /* Not hiprtc, hipblas and their like. */
    rest = after(name, "hip");
    return rest && *rest >= 'A' && *rest <= 'Z';
}
