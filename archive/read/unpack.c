#include "archive/read/unpack.h"

#include "archive/disk.h"
#include "archive/format.h"
#include "common/array.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum {
    CACHED_BLOCKS = 16,
    LARGEST_STORED_BLOCK = ZSTD_COMPRESSBOUND(HRR_PACK_BLOCK_SIZE),
    LARGEST_INDEX = 1 << 30,
};

struct block {
    uint64_t position;
    uint32_t stored_size;
    uint32_t check;
};

struct file {
    uint64_t size;
    size_t first_block;
};

struct part {
    size_t first_file;
    uint32_t file_count;
};

struct cached_block {
    uint8_t *data;
    size_t block;
    uint64_t last_use; /* 0 if it holds nothing */
};

struct hrr_pack {
    int descriptor;
    const char *path;
    struct part *parts;
    size_t part_count, part_capacity;
    struct file *files;
    size_t file_count, file_capacity;
    struct block *blocks;
    size_t block_count, block_capacity;

    pthread_mutex_t lock; /* of all below */
    ZSTD_DCtx *zstd;
    uint8_t *stored;
    struct cached_block cache[CACHED_BLOCKS];
    uint64_t uses;
};

struct index {
    const uint8_t *next;
    size_t left;
    uint64_t start;    /* in the pack, where the blocks end */
    uint64_t position; /* of the next block */
    uint64_t unpacked_size;
};

static bool fail_at(const struct hrr_pack *pack, uint64_t offset, const char *cause,
                    struct hrr_error *error)
{
    return hrr_fail(error, HRR_ERROR_INVALID, "%s is damaged at offset %" PRIu64 ": %s", pack->path,
                    offset, cause);
}

static bool read_at(const struct hrr_pack *pack, uint64_t offset, void *data, size_t size,
                    struct hrr_error *error)
{
    ssize_t count = hrr_disk_read(pack->descriptor, data, size, offset);

    if (count < 0)
        return hrr_fail_errno(error, "cannot read %s", pack->path);
    return (size_t)count == size || fail_at(pack, offset + (uint64_t)count, "it is cut off", error);
}

static bool take(const struct hrr_pack *pack, struct index *index, void *field, size_t size,
                 struct hrr_error *error)
{
    if (size > index->left)
        return fail_at(pack, index->start, "its index ends too soon", error);
    memcpy(field, index->next, size);
    index->next += size;
    index->left -= size;
    return true;
}

static bool parse_file(struct hrr_pack *pack, struct index *index, struct hrr_error *error)
{
    struct file file = {.first_block = pack->block_count};

    if (!take(pack, index, &file.size, sizeof file.size, error))
        return false;
    if (file.size > HRR_LIMIT_UNPACKED_SIZE - index->unpacked_size)
        return hrr_fail(error, HRR_ERROR_LIMIT, "%s unpacks to more than the limit of %d TiB",
                        pack->path, (int)(HRR_LIMIT_UNPACKED_SIZE >> 40));
    index->unpacked_size += file.size;
    for (uint64_t offset = 0; offset < file.size; offset += HRR_PACK_BLOCK_SIZE) {
        struct block block = {.position = index->position};

        if (!take(pack, index, &block.stored_size, sizeof block.stored_size, error) ||
            !take(pack, index, &block.check, sizeof block.check, error))
            return false;
        index->position += block.stored_size;
        if (block.stored_size == 0 || block.stored_size > LARGEST_STORED_BLOCK ||
            index->position > index->start)
            return fail_at(pack, index->start, "its index has a block of impossible size", error);
        if (!HRR_ARRAY_RESERVE(pack->blocks, pack->block_capacity, pack->block_count + 1))
            return hrr_fail_memory(error);
        pack->blocks[pack->block_count++] = block;
    }
    if (!HRR_ARRAY_RESERVE(pack->files, pack->file_capacity, pack->file_count + 1))
        return hrr_fail_memory(error);
    pack->files[pack->file_count++] = file;
    return true;
}

static bool parse_index(struct hrr_pack *pack, struct index *index, struct hrr_error *error)
{
    while (index->left > 0) {
        struct part part = {.first_file = pack->file_count};

        if (pack->part_count == HRR_LIMIT_PROCESSES)
            return hrr_fail(error, HRR_ERROR_LIMIT, "%s has more than the limit of %u processes",
                            pack->path, HRR_LIMIT_PROCESSES);
        if (!take(pack, index, &part.file_count, sizeof part.file_count, error))
            return false;
        for (uint32_t i = 0; i < part.file_count; i++) {
            if (!parse_file(pack, index, error))
                return false;
        }
        if (!HRR_ARRAY_RESERVE(pack->parts, pack->part_capacity, pack->part_count + 1))
            return hrr_fail_memory(error);
        pack->parts[pack->part_count++] = part;
    }
    return index->position == index->start ||
           fail_at(pack, index->position, "its index leaves bytes out", error);
}

static bool load_index(struct hrr_pack *pack, uint64_t size, struct hrr_error *error)
{
    struct index index = {.position = sizeof(struct hrr_format_header)};
    struct hrr_pack_trailer trailer;
    uint8_t *bytes;
    bool ok;

    if (size < index.position + sizeof trailer)
        return fail_at(pack, size, "it is cut off", error);
    size -= sizeof trailer;
    if (!read_at(pack, size, &trailer, sizeof trailer, error))
        return false;
    if (!hrr_is_sealed(&trailer, sizeof trailer) || trailer.index_size > size - index.position ||
        trailer.index_size > LARGEST_INDEX)
        return fail_at(pack, size, "it is cut off, or its end was changed", error);
    index.start = size - trailer.index_size;
    index.left = trailer.index_size;
    index.next = bytes = malloc(index.left + 1);
    if (!bytes)
        return hrr_fail_memory(error);
    ok = read_at(pack, index.start, bytes, index.left, error) &&
         (hrr_check(bytes, index.left, 0) == trailer.index_check ||
          fail_at(pack, index.start, "its index has a wrong checksum", error)) &&
         parse_index(pack, &index, error);
    free(bytes);
    return ok;
}

struct hrr_pack *hrr_unpack_open(int descriptor, const char *path, uint64_t size,
                                 struct hrr_error *error)
{
    struct hrr_pack *pack = malloc(sizeof *pack);

    if (!pack) {
        hrr_disk_close(descriptor);
        hrr_fail_memory(error);
        return NULL;
    }
    *pack = (struct hrr_pack){
        .descriptor = descriptor,
        .path = path,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .zstd = ZSTD_createDCtx(),
        .stored = malloc(LARGEST_STORED_BLOCK),
    };
    if (pack->zstd && pack->stored ? load_index(pack, size, error) : hrr_fail_memory(error))
        return pack;
    hrr_unpack_close(pack);
    return NULL;
}

void hrr_unpack_close(struct hrr_pack *pack)
{
    if (!pack)
        return;
    for (size_t i = 0; i < CACHED_BLOCKS; i++)
        free(pack->cache[i].data);
    ZSTD_freeDCtx(pack->zstd);
    free(pack->stored);
    free(pack->blocks);
    free(pack->files);
    free(pack->parts);
    hrr_disk_close(pack->descriptor);
    free(pack);
}

size_t hrr_unpack_part_count(const struct hrr_pack *pack)
{
    return pack->part_count;
}

bool hrr_unpack_size(const struct hrr_pack *pack, size_t part, uint32_t file, uint64_t *size)
{
    if (file >= pack->parts[part].file_count)
        return false;
    *size = pack->files[pack->parts[part].first_file + file].size;
    return true;
}

static bool decompress(struct hrr_pack *pack, size_t number, uint8_t *data, size_t size,
                       struct hrr_error *error)
{
    const struct block *block = &pack->blocks[number];

    if (!read_at(pack, block->position, pack->stored, block->stored_size, error))
        return false;
    if (hrr_check(pack->stored, block->stored_size, 0) != block->check)
        return fail_at(pack, block->position, "a block has a wrong checksum", error);
    return ZSTD_decompressDCtx(pack->zstd, data, size, pack->stored, block->stored_size) == size ||
           fail_at(pack, block->position, "a block does not decompress to its size", error);
}

static const uint8_t *load_block(struct hrr_pack *pack, size_t number, size_t size,
                                 struct hrr_error *error)
{
    struct cached_block *oldest = &pack->cache[0];

    for (struct cached_block *slot = pack->cache; slot < pack->cache + CACHED_BLOCKS; slot++) {
        if (slot->last_use != 0 && slot->block == number) {
            slot->last_use = ++pack->uses;
            return slot->data;
        }
        if (slot->last_use < oldest->last_use)
            oldest = slot;
    }
    oldest->last_use = 0;
    if (!oldest->data)
        oldest->data = malloc(HRR_PACK_BLOCK_SIZE);
    if (!oldest->data) {
        hrr_fail_memory(error);
        return NULL;
    }
    if (!decompress(pack, number, oldest->data, size, error))
        return NULL;
    oldest->block = number;
    oldest->last_use = ++pack->uses;
    return oldest->data;
}

bool hrr_unpack_read(struct hrr_pack *pack, size_t part, uint32_t file, uint64_t offset, void *data,
                     size_t size, struct hrr_error *error)
{
    const struct file *stored = &pack->files[pack->parts[part].first_file + file];
    uint8_t *to = data;

    pthread_mutex_lock(&pack->lock);
    while (size > 0) {
        size_t skip = offset % HRR_PACK_BLOCK_SIZE;
        uint64_t rest = stored->size - (offset - skip);
        size_t block_size = rest < HRR_PACK_BLOCK_SIZE ? rest : HRR_PACK_BLOCK_SIZE;
        size_t count = block_size - skip < size ? block_size - skip : size;
        const uint8_t *block =
            load_block(pack, stored->first_block + offset / HRR_PACK_BLOCK_SIZE, block_size, error);

        if (!block)
            break;
        memcpy(to, block + skip, count);
        to += count;
        offset += count;
        size -= count;
    }
    pthread_mutex_unlock(&pack->lock);
    return size == 0;
}
