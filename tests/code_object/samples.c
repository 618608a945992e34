#include "tests/code_object/samples.h"

#include "common/array.h"
#include "common/code_object/elf.h"

#include <string.h>
#include <sys/mman.h>
#include <zlib.h>
#include <zstd.h>

enum {
    PAGE = 4096,
    ROW_SIZE = 3 * sizeof(uint64_t),
    BUNDLE_HEADER_SIZE = 32,
    ABI_VERSION_4 = 2,
};

static const char *const entry_names[] = {
    "host-x86_64-unknown-linux",
    "hipv4-amdgcn-amd-amdhsa--gfx908",
    "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-",
};

static Elf64_Shdr section(uint32_t name, uint32_t type, size_t offset, size_t size)
{
    return (Elf64_Shdr){.sh_name = name, .sh_type = type, .sh_offset = offset, .sh_size = size};
}

struct sample_elf sample_elf(uint32_t flags)
{
    struct sample_elf elf = {
        .header = {.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, 1, 64, ABI_VERSION_4},
                   .e_type = ET_DYN,
                   .e_machine = EM_AMDGPU,
                   .e_flags = flags,
                   .e_phoff = offsetof(struct sample_elf, segment),
                   .e_phentsize = sizeof(Elf64_Phdr),
                   .e_phnum = 1,
                   .e_shoff = offsetof(struct sample_elf, sections),
                   .e_shentsize = sizeof(Elf64_Shdr),
                   .e_shnum = HRR_COUNT(elf.sections),
                   .e_shstrndx = 4},
        .segment = {.p_type = PT_LOAD, .p_filesz = offsetof(struct sample_elf, debug)},
        .text = SAMPLE_CODE,
        .debug = SAMPLE_SECRET,
        .comment = SAMPLE_SECRET,
        .names = "\0.text\0.debug_str\0.comment\0.shstrtab",
    };

    elf.sections[1] = section(1, SHT_PROGBITS, offsetof(struct sample_elf, text), 16);
    elf.sections[1].sh_flags = SHF_ALLOC;
    elf.sections[2] = section(7, SHT_PROGBITS, offsetof(struct sample_elf, debug), 32);
    elf.sections[3] = section(18, SHT_PROGBITS, offsetof(struct sample_elf, comment), 32);
    elf.sections[4] = section(27, SHT_STRTAB, offsetof(struct sample_elf, names), 48);
    return elf;
}

static size_t row_at(size_t index)
{
    size_t offset = BUNDLE_HEADER_SIZE;

    for (size_t i = 0; i < index; i++)
        offset += ROW_SIZE + strlen(entry_names[i]);
    return offset;
}

size_t sample_bundle_last_size_at(void)
{
    return row_at(HRR_COUNT(entry_names) - 1) + sizeof(uint64_t);
}

struct hrr_buffer sample_bundle(void)
{
    struct sample_elf files[] = {sample_elf(SAMPLE_FLAGS_GFX908), sample_elf(SAMPLE_FLAGS_GFX90A)};
    uint64_t count = HRR_COUNT(entry_names);
    uint64_t offset = row_at(count);
    struct hrr_buffer bundle = {0};

    hrr_buffer_append_text(&bundle, "__CLANG_OFFLOAD_BUNDLE__");
    hrr_buffer_append(&bundle, &count, sizeof count);
    for (size_t i = 0; i < count; i++) {
        uint64_t row[] = {offset, i ? sizeof files[0] : 0, strlen(entry_names[i])};

        hrr_buffer_append(&bundle, row, sizeof row);
        hrr_buffer_append_text(&bundle, entry_names[i]);
        offset += row[1];
    }
    assert_true(hrr_buffer_append(&bundle, files, sizeof files));
    return bundle;
}

struct hrr_buffer sample_compress(const struct hrr_buffer *plain, uint16_t version, bool use_zstd)
{
    uint8_t stream[PAGE];
    uLongf stream_size = sizeof stream;
    uint16_t method = use_zstd;
    size_t width = version < 3 ? sizeof(uint32_t) : sizeof(uint64_t);
    uint64_t hash = 0;
    struct hrr_buffer packed = {0};

    if (use_zstd)
        stream_size = ZSTD_compress(stream, sizeof stream, plain->data, plain->size, 1);
    else
        assert_int_equal(compress(stream, &stream_size, plain->data, plain->size), Z_OK);

    uint64_t total = 8 + 2 * width + sizeof hash + stream_size;
    hrr_buffer_append_text(&packed, "CCOB");
    hrr_buffer_append(&packed, &version, sizeof version);
    hrr_buffer_append(&packed, &method, sizeof method);
    if (version > 1)
        hrr_buffer_append(&packed, &total, width);
    hrr_buffer_append(&packed, &plain->size, width);
    hrr_buffer_append(&packed, &hash, sizeof hash);
    assert_true(hrr_buffer_append(&packed, stream, stream_size));
    return packed;
}

void *sample_at_edge(const void *data, size_t size)
{
    static char *pages;

    if (!pages) {
        pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_int_equal(mprotect(pages + PAGE, PAGE, PROT_NONE), 0);
    }
    assert_in_range(size, 0, PAGE);
    return memcpy(pages + PAGE - size, data, size);
}
