/* Writes an archive as one file of compressed blocks, which unpack.c reads in place. */
#include "archive/read/pack.h"

#include "archive/encoder.h"
#include "archive/read/cursor.h"
#include "archive/read/process.h"
#include "common/arithmetic.h"
#include "common/buffer.h"
#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum {
    STORED_MAX = ZSTD_COMPRESSBOUND(HRR_PACK_BLOCK_SIZE),
    LEVEL = 3,
    /* Floats gain almost nothing, so a block whose sample does not shrink is only wrapped. */
    SAMPLE_SIZE = 8192,
    SAMPLE_WORTHWHILE = SAMPLE_SIZE * 7 / 8,
    WRAPPING_LEVEL = -100,
};

struct packer {
    int descriptor;
    const char *path;
    ZSTD_CCtx *zstd;
    struct hrr_buffer index;
    hrr_pack_editor *edit;
    void *edit_context;
    struct hrr_substitutes substitutes; /* of the process being added */
    /* The file being added. */
    bool holds_payloads;
    size_t size_place; /* in the index */
    uint64_t size;
    size_t block_size;
    uint8_t block[HRR_PACK_BLOCK_SIZE];
    uint8_t stored[STORED_MAX];
};

static bool write_bytes(struct packer *packer, const void *data, size_t size,
                        struct hrr_error *error)
{
    return hrr_write_all(packer->descriptor, data, size) ||
           hrr_fail_errno(error, "cannot write %s", packer->path);
}

static int choose_level(struct packer *packer)
{
    const uint8_t *sample = packer->block + packer->block_size / 2;

    if (!packer->holds_payloads || packer->block_size < HRR_PACK_BLOCK_SIZE ||
        ZSTD_compressCCtx(packer->zstd, packer->stored, STORED_MAX, sample, SAMPLE_SIZE, 1) <
            SAMPLE_WORTHWHILE)
        return LEVEL;
    return WRAPPING_LEVEL;
}

static bool flush_block(struct packer *packer, struct hrr_error *error)
{
    size_t size;
    uint32_t entry[2];

    if (packer->block_size == 0)
        return true;
    size = ZSTD_compressCCtx(packer->zstd, packer->stored, STORED_MAX, packer->block,
                             packer->block_size, choose_level(packer));
    if (ZSTD_isError(size))
        return hrr_fail(error, HRR_ERROR_NO_MEMORY, "cannot compress: %s", ZSTD_getErrorName(size));
    packer->size += packer->block_size;
    packer->block_size = 0;
    entry[0] = (uint32_t)size;
    entry[1] = hrr_check(packer->stored, size, 0);
    hrr_buffer_append(&packer->index, entry, sizeof entry);
    return write_bytes(packer, packer->stored, size, error);
}

static void begin_file(struct packer *packer, bool holds_payloads)
{
    packer->holds_payloads = holds_payloads;
    packer->size = 0;
    packer->size_place = packer->index.size;
    hrr_buffer_extend(&packer->index, sizeof packer->size);
}

static bool add_bytes(struct packer *packer, const void *data, size_t size, struct hrr_error *error)
{
    for (size_t done = 0; done < size;) {
        size_t room = HRR_PACK_BLOCK_SIZE - packer->block_size;
        size_t count = size - done < room ? size - done : room;

        memcpy(packer->block + packer->block_size, (const uint8_t *)data + done, count);
        packer->block_size += count;
        done += count;
        if (count == room && !flush_block(packer, error))
            return false;
    }
    return true;
}

static bool end_file(struct packer *packer, struct hrr_error *error)
{
    if (!flush_block(packer, error))
        return false;
    if (packer->index.failed)
        return hrr_fail_memory(error);
    memcpy(packer->index.data + packer->size_place, &packer->size, sizeof packer->size);
    return true;
}

static bool add_status(struct packer *packer, const struct hrr_process *process,
                       struct hrr_error *error)
{
    struct hrr_status_file state = process->state;

    if (process->info.damage) {
        hrr_status_set_stopped(&state.status, "it was packed from a damaged archive");
        state.status.flags |= HRR_STATUS_CUT;
    } else if (process->info.live) {
        hrr_status_set_stopped(&state.status, "it was packed while still being recorded");
    }
    hrr_seal(&state.status, sizeof state.status);
    begin_file(packer, false);
    return add_bytes(packer, &state, HRR_STATUS_FILE_SIZE, error) && end_file(packer, error);
}

/* A payload's value ends with its hash, which is long enough to occur nowhere by chance. */
static bool add_note(struct packer *packer, const void *data, size_t size, struct hrr_error *error)
{
    const uint8_t *record = data;

    for (size_t i = 0; i < packer->substitutes.count; i++) {
        const struct hrr_substitute *substitute = &packer->substitutes.items[i];
        const struct hrr_hash old = {substitute->payload.hash_low, substitute->payload.hash_high};
        const uint8_t *found = memmem(record, size, &old, sizeof old);
        size_t before = found ? (size_t)(found - record) : 0;

        if (found)
            return add_bytes(packer, record, before, error) &&
                   add_bytes(packer, &substitute->hash, sizeof old, error) &&
                   add_bytes(packer, found + sizeof old, size - before - sizeof old, error);
    }
    return add_bytes(packer, record, size, error);
}

/* The records lose their checks, which would not compress. The blocks' checks take over. */
static bool add_records(struct packer *packer, const struct hrr_process *process,
                        const struct hrr_source *source, struct hrr_error *error)
{
    struct hrr_cursor cursor;
    struct hrr_record record;
    bool ok;

    begin_file(packer, false);
    hrr_cursor_start(&cursor, source, process->state.status.id);
    do {
        ok = hrr_cursor_next(&cursor, &record, error) &&
             (record.kind == 0 || (record.kind == HRR_RECORD_NOTE ? add_note : add_bytes)(
                                      packer, hrr_cursor_bytes(&cursor, record.offset),
                                      record.content + record.size - record.offset, error));
        cursor.keep = cursor.offset;
    } while (ok && record.kind != 0);
    hrr_cursor_free(&cursor);
    return ok && end_file(packer, error);
}

static void substitute_in_block(struct packer *packer)
{
    for (size_t i = 0; i < packer->substitutes.count; i++) {
        const struct hrr_substitute *substitute = &packer->substitutes.items[i];
        const struct hrr_payload *payload = &substitute->payload;
        uint64_t start = hrr_greater(payload->offset, packer->size);
        uint64_t end =
            hrr_lesser(payload->offset + payload->size, packer->size + packer->block_size);

        if (start < end)
            memcpy(packer->block + (start - packer->size),
                   substitute->bytes + (start - payload->offset), end - start);
    }
}

static bool add_payloads(struct packer *packer, const struct hrr_source *source,
                         struct hrr_error *error)
{
    begin_file(packer, true);
    while (packer->size < source->size) {
        uint64_t left = source->size - packer->size;

        packer->block_size = left < HRR_PACK_BLOCK_SIZE ? left : HRR_PACK_BLOCK_SIZE;
        if (!hrr_source_read(source, packer->size, packer->block, packer->block_size, error))
            return false;
        substitute_in_block(packer);
        if (!flush_block(packer, error))
            return false;
    }
    return end_file(packer, error);
}

static bool add_process(struct packer *packer, const struct hrr_process *process,
                        struct hrr_error *error)
{
    uint32_t file_count = HRR_SOURCE_FIRST_LANE + process->lane_count;
    bool ok;

    hrr_buffer_append(&packer->index, &file_count, sizeof file_count);
    ok = (!packer->edit ||
          packer->edit(process, &packer->substitutes, packer->edit_context, error)) &&
         add_status(packer, process, error) &&
         add_records(packer, process, &process->notes_source, error) &&
         add_payloads(packer, &process->payloads, error);
    for (uint32_t i = 0; ok && i < process->lane_count; i++)
        ok = add_records(packer, process, &process->lanes[i], error);
    while (packer->substitutes.count > 0)
        free(packer->substitutes.items[--packer->substitutes.count].bytes);
    return ok;
}

static bool write_pack(struct packer *packer, const struct hrr_archive *archive,
                       struct hrr_error *error)
{
    struct hrr_format_header header = {.magic = HRR_MAGIC_PACK,
                                       .version = archive->info.format_version};
    struct hrr_pack_trailer trailer;
    bool ok;

    hrr_seal(&header, sizeof header);
    ok = write_bytes(packer, &header, sizeof header, error);
    for (size_t i = 0; ok && i < archive->info.process_count; i++) {
        struct hrr_process *process = hrr_process_open(archive, i, error);

        ok = process && add_process(packer, process, error);
        hrr_process_close(process);
    }
    if (!ok)
        return false;
    trailer.index_size = packer->index.size;
    trailer.index_check = hrr_check(packer->index.data, packer->index.size, 0);
    hrr_seal(&trailer, sizeof trailer);
    return write_bytes(packer, packer->index.data, packer->index.size, error) &&
           write_bytes(packer, &trailer, sizeof trailer, error) &&
           (fsync(packer->descriptor) == 0 ||
            hrr_fail_errno(error, "cannot write %s", packer->path));
}

static bool refuse_existing(const char *path, struct hrr_error *error)
{
    return hrr_fail(error, HRR_ERROR_SYSTEM, "%s already exists; remove it or choose another name",
                    path);
}

/* Gives the finished file its name, without replacing another. */
static bool publish(const char *temporary, const char *path, struct hrr_error *error)
{
    if (renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_NOREPLACE) == 0)
        return true;
    if ((errno == EINVAL || errno == ENOSYS) && link(temporary, path) == 0) {
        unlink(temporary);
        return true;
    }
    return errno == EEXIST ? refuse_existing(path, error)
                           : hrr_fail_errno(error, "cannot create %s", path);
}

static bool create_pack(struct packer *packer, const struct hrr_archive *archive, char *temporary,
                        struct hrr_error *error)
{
    bool ok;

    packer->descriptor = mkostemp(temporary, O_CLOEXEC);
    if (packer->descriptor < 0)
        return hrr_fail_errno(error, "cannot create %s", packer->path);
    ok = write_pack(packer, archive, error) && publish(temporary, packer->path, error);
    if (!ok)
        unlink(temporary);
    hrr_disk_close(packer->descriptor);
    return ok;
}

bool hrr_archive_pack_edited(const struct hrr_archive *archive, const char *path,
                             hrr_pack_editor *edit, void *context, struct hrr_error *error)
{
    struct hrr_buffer temporary = {0};
    struct packer *packer;
    struct stat existing;
    bool ok;

    if (lstat(path, &existing) == 0)
        return refuse_existing(path, error);
    packer = calloc(1, sizeof *packer);
    if (!packer)
        return hrr_fail_memory(error);
    packer->path = path;
    packer->edit = edit;
    packer->edit_context = context;
    packer->zstd = ZSTD_createCCtx();
    ok = packer->zstd && hrr_buffer_printf(&temporary, "%s.partial-XXXXXX", path)
             ? create_pack(packer, archive, (char *)temporary.data, error)
             : hrr_fail_memory(error);
    hrr_buffer_free(&temporary);
    hrr_buffer_free(&packer->index);
    ZSTD_freeCCtx(packer->zstd);
    free(packer->substitutes.items);
    free(packer);
    return ok;
}

bool hrr_archive_pack(const struct hrr_archive *archive, const char *path, struct hrr_error *error)
{
    return hrr_archive_pack_edited(archive, path, NULL, NULL, error);
}
