#include "common/code_object/image.h"

#include "common/arena.h"
#include "common/code_object/decompress.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_ENTRIES = 4096,
    LONGEST_NAME = 1024,
    MAGIC_SIZE = 4,
};

static const char bundle_magic[] = "__CLANG_OFFLOAD_BUNDLE__";

struct entry {
    struct hrr_image_entry described;
    uint64_t offset;
    uint64_t size;
};

struct hrr_image {
    struct hrr_span span; /* the ELF or the plain bundle */
    struct entry *entries;
    size_t count;
    struct hrr_arena arena;
    struct hrr_buffer decompressed;
    void *mapping;
    size_t mapping_size;
};

static bool not_an_image(struct hrr_error *error)
{
    return hrr_fail(error, HRR_ERROR_UNSUPPORTED, "it is neither an ELF code object nor a bundle");
}

static bool open_code_object(const struct hrr_span *span, struct hrr_elf *elf,
                             struct hrr_error *error)
{
    size_t extent = 0;

    if (!hrr_elf_extent(span, &extent, error) || !hrr_elf_open(elf, span->data, extent, error))
        return false;
    if (elf->header.e_machine != EM_AMDGPU)
        return hrr_fail(error, HRR_ERROR_UNSUPPORTED, "it is an ELF file, but not for an AMD GPU");
    return true;
}

static bool reserve_entries(struct hrr_image *image, size_t count, struct hrr_error *error)
{
    image->entries = hrr_arena_array(&image->arena, count, sizeof *image->entries);
    image->count = count;
    return image->entries || hrr_fail_memory(error);
}

static bool list_bare_elf(struct hrr_image *image, struct hrr_error *error)
{
    struct hrr_elf elf;

    if (!open_code_object(&image->span, &elf, error) || !reserve_entries(image, 1, error))
        return false;
    image->entries[0] = (struct entry){{"", hrr_target_of_elf(&elf)}, 0, elf.size};
    image->span = (struct hrr_span){.data = elf.data, .size = elf.size};
    return true;
}

static bool read_entry(struct hrr_image *image, uint64_t *at, struct entry *entry,
                       struct hrr_error *error)
{
    struct {
        uint64_t offset;
        uint64_t size;
        uint64_t name_length;
    } row;

    if (!hrr_span_copy(&image->span, *at, &row, sizeof row, "the bundle's table", error))
        return false;
    if (row.name_length > LONGEST_NAME)
        return hrr_fail(error, HRR_ERROR_INVALID, "a bundle entry's name has %" PRIu64 " bytes",
                        row.name_length);
    char *name = hrr_arena_alloc(&image->arena, row.name_length + 1);
    if (!name)
        return hrr_fail_memory(error);
    if (!hrr_span_copy(&image->span, *at + sizeof row, name, row.name_length,
                       "a bundle entry's name", error))
        return false;

    *entry = (struct entry){.described.name = name, .offset = row.offset, .size = row.size};
    hrr_target_parse(name, &entry->described.target);
    *at += sizeof row + row.name_length;
    return true;
}

static bool list_bundle(struct hrr_image *image, struct hrr_error *error)
{
    struct {
        char magic[sizeof bundle_magic - 1];
        uint64_t count;
    } header;
    uint64_t at = sizeof header;

    if (!hrr_span_copy(&image->span, 0, &header, sizeof header, "the bundle's header", error))
        return false;
    if (memcmp(header.magic, bundle_magic, sizeof header.magic) != 0)
        return not_an_image(error);
    if (header.count == 0 || header.count > MOST_ENTRIES)
        return hrr_fail(error, HRR_ERROR_INVALID, "the bundle declares %" PRIu64 " entries",
                        header.count);
    if (!reserve_entries(image, header.count, error))
        return false;
    for (size_t i = 0; i < image->count; i++) {
        if (!read_entry(image, &at, &image->entries[i], error))
            return false;
    }
    return true;
}

static bool list_entries(struct hrr_image *image, struct hrr_error *error)
{
    char magic[MAGIC_SIZE];

    if (image->span.size < sizeof magic)
        return not_an_image(error);
    if (!hrr_span_copy(&image->span, 0, magic, sizeof magic, "the image's header", error))
        return false;
    if (hrr_elf_has_magic(magic, sizeof magic))
        return list_bare_elf(image, error);
    if (memcmp(magic, HRR_COMPRESSED_MAGIC, sizeof magic) == 0) {
        struct hrr_buffer *plain = &image->decompressed;
        if (!hrr_bundle_decompress(&image->span, plain, error))
            return false;
        image->span = (struct hrr_span){.data = plain->data, .size = plain->size};
    } else if (memcmp(magic, bundle_magic, sizeof magic) != 0) {
        return not_an_image(error);
    }
    return list_bundle(image, error);
}

struct hrr_image *hrr_image_open(const void *data, size_t size, struct hrr_error *error)
{
    struct hrr_image *image = calloc(1, sizeof *image);

    if (!image) {
        hrr_fail_memory(error);
        return NULL;
    }
    image->span = (struct hrr_span){data, size, size == HRR_IMAGE_UNKNOWN_SIZE};
    if (!list_entries(image, error)) {
        hrr_image_close(image);
        return NULL;
    }
    return image;
}

static void *map_file(const char *path, size_t *size, struct hrr_error *error)
{
    /* Without O_NONBLOCK, opening a pipe would wait for its writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    void *mapping = MAP_FAILED;
    struct stat status;

    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        hrr_fail_errno(error, "cannot open it");
    } else if (!S_ISREG(status.st_mode) || status.st_size == 0) {
        not_an_image(error);
    } else {
        *size = (size_t)status.st_size;
        mapping = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (mapping == MAP_FAILED)
            hrr_fail_errno(error, "cannot map it");
    }
    if (descriptor >= 0)
        close(descriptor);
    return mapping == MAP_FAILED ? NULL : mapping;
}

struct hrr_image *hrr_image_open_file(const char *path, struct hrr_error *error)
{
    size_t size = 0;
    void *mapping = map_file(path, &size, error);
    struct hrr_image *image = mapping ? hrr_image_open(mapping, size, error) : NULL;

    if (image) {
        image->mapping = mapping;
        image->mapping_size = size;
    } else if (mapping) {
        munmap(mapping, size);
    }
    return image;
}

void hrr_image_close(struct hrr_image *image)
{
    if (!image)
        return;
    if (image->mapping)
        munmap(image->mapping, image->mapping_size);
    hrr_buffer_free(&image->decompressed);
    hrr_arena_free(&image->arena);
    free(image);
}

size_t hrr_image_count(const struct hrr_image *image)
{
    return image->count;
}

const struct hrr_image_entry *hrr_image_entry(const struct hrr_image *image, size_t index)
{
    return &image->entries[index].described;
}

size_t hrr_image_next_match(const struct hrr_image *image, const struct hrr_target *device,
                            size_t from)
{
    for (size_t i = from; i < image->count; i++) {
        if (hrr_target_runs(device, &image->entries[i].described.target))
            return i;
    }
    return image->count;
}

const void *hrr_image_read(struct hrr_image *image, size_t index, size_t *size,
                           struct hrr_error *error)
{
    const struct entry *entry = &image->entries[index];
    struct hrr_elf elf;

    if (!hrr_span_require(&image->span, entry->offset, entry->size, "the bundle's entry", error))
        return NULL;
    struct hrr_span bytes = {.data = image->span.data + entry->offset, .size = entry->size};
    if (!open_code_object(&bytes, &elf, error))
        return NULL;
    *size = elf.size;
    return elf.data;
}
