/*
 * Makes each journal's header agree with the whole records that it holds. A part is examined
 * before anything in it is changed, a loss is marked before it is hidden, and every change is one
 * small write, so a repair that is interrupted can simply be run again.
 */
#include "archive/read/cursor.h"
#include "archive/read/part.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOSS_REASON "the archive was cut off, and repair kept what was left"

struct mend {
    uint64_t size; /* that the journal should commit */
    bool needed;
    bool loses;
};

static bool only_zeros_follow(const struct hrr_source *source, uint64_t offset, bool *zeros,
                              struct hrr_error *error)
{
    static const uint8_t blank[4096];
    uint8_t piece[sizeof blank];

    for (*zeros = true; *zeros && offset < source->size; offset += sizeof piece) {
        size_t size = source->size - offset < sizeof piece ? source->size - offset : sizeof piece;

        if (!hrr_source_read(source, offset, piece, size, error))
            return false;
        *zeros = memcmp(piece, blank, size) == 0;
    }
    return true;
}

/* Whether the bad record at the cursor is the torn last one, as a power failure leaves it. */
static bool is_torn_end(const struct hrr_cursor *cursor, bool *torn, struct hrr_error *error)
{
    enum {
        SECTOR_SIZE = 512
    };
    const struct hrr_source *source = cursor->source;
    uint64_t position = source->header_size + cursor->offset;
    uint64_t end = cursor->offset;
    const uint8_t *start = hrr_cursor_bytes(cursor, cursor->offset);
    const uint8_t *content;
    uint64_t size;

    /* Only whole sectors go missing, and the first of them must begin inside this record. */
    content = hrr_record_content(start, hrr_cursor_bytes(cursor, cursor->buffer_end), &size);
    if (*start != 0 && content && size <= HRR_LIMIT_RECORD_SIZE) {
        uint64_t last = position + (uint64_t)(content - start) + size + HRR_CHECK_SIZE - 1;

        if (last / SECTOR_SIZE > position / SECTOR_SIZE)
            end = last / SECTOR_SIZE * SECTOR_SIZE - source->header_size;
    }
    *torn = false;
    return end >= source->size || only_zeros_follow(source, end, torn, error);
}

/* Follows the chain of checks as far as it holds, past the committed size too. */
static bool find_last_record(struct hrr_source *source, uint64_t process_id, uint64_t committed,
                             uint64_t *end, struct hrr_error *error)
{
    struct hrr_error problem;
    struct hrr_cursor cursor;
    struct hrr_record record;
    bool ok, torn = false;

    /* A record that runs past the end is the cut, if there is one, and otherwise is damage. */
    source->committed = committed > source->size ? committed : source->size;
    hrr_cursor_start(&cursor, source, process_id);
    while ((ok = hrr_cursor_next(&cursor, &record, &problem)) && record.kind != 0)
        cursor.keep = cursor.offset;
    *end = cursor.offset;
    if (!ok && (problem.code == HRR_ERROR_INVALID || problem.code == HRR_ERROR_LIMIT) &&
        cursor.buffer_end > cursor.offset)
        ok = cursor.offset >= committed || (is_torn_end(&cursor, &torn, &problem) && torn);
    hrr_cursor_free(&cursor);
    if (ok)
        return true;
    return hrr_fail(error, problem.code, "%s%s", problem.message,
                    problem.code == HRR_ERROR_INVALID ? "; repair would lose what follows" : "");
}

static bool examine(const struct hrr_part *part, uint32_t file, uint64_t process_id,
                    struct mend *mend, struct hrr_error *error)
{
    struct hrr_error problem;
    struct hrr_source source;
    bool whole = hrr_source_open(&source, part, file, &problem);
    uint64_t committed = source.committed;
    struct stat status = {0};

    if (!whole && problem.code != HRR_ERROR_INVALID)
        return hrr_fail(error, problem.code, "%s", problem.message);
    if (fstatat(part->folder, hrr_source_name(file).text, &status, AT_SYMLINK_NOFOLLOW) == 0
            ? !S_ISREG(status.st_mode)
            : errno != ENOENT)
        return hrr_fail(error, HRR_ERROR_INVALID, "%s",
                        whole ? "a file has changed" : problem.message);
    source.header_size = sizeof(struct hrr_journal_header);
    source.size =
        status.st_size > source.header_size ? (uint64_t)status.st_size - source.header_size : 0;
    /* Without a header, all of the file may have been committed. */
    if (!whole && committed <= source.size)
        committed = source.size + 1;
    if (file == HRR_SOURCE_PAYLOADS)
        mend->size = source.size;
    else if (!find_last_record(&source, process_id, committed, &mend->size, error))
        return false;
    mend->loses = mend->size < committed;
    mend->needed = mend->size != committed || source.size != committed;
    return true;
}

static bool apply(const struct hrr_part *part, uint32_t file, uint64_t size,
                  struct hrr_error *error)
{
    const struct hrr_journal_header header = {.magic = HRR_MAGIC_JOURNAL,
                                              .commit = hrr_commit_word(size)};
    int descriptor = hrr_disk_open(part->folder, hrr_source_name(file).text, O_RDWR | O_CREAT);
    bool ok = descriptor >= 0 && hrr_disk_write(descriptor, &header, sizeof header, 0) &&
              fsync(descriptor) == 0 && ftruncate(descriptor, (off_t)(sizeof header + size)) == 0;

    hrr_disk_close(descriptor);
    return ok ||
           hrr_source_fail_errno(&(struct hrr_source){.part = part, .file = file}, "write", error);
}

static bool mark_loss(const struct hrr_part *part, int descriptor, struct hrr_status_file *state,
                      struct hrr_error *error)
{
    hrr_status_set_stopped(&state->status, LOSS_REASON);
    state->status.flags |= HRR_STATUS_CUT;
    hrr_seal(&state->status, sizeof state->status);
    return (hrr_disk_write(descriptor, state, HRR_STATUS_FILE_SIZE, 0) && fsync(descriptor) == 0) ||
           hrr_source_fail_errno(&(struct hrr_source){.part = part}, "write", error);
}

static bool lacks_status(const struct hrr_part *part, int status_file)
{
    struct stat file;

    return fstat(status_file, &file) == 0 && file.st_size < HRR_STATUS_FILE_SIZE &&
           hrr_part_can_rebuild_status(part);
}

static bool repair_locked(const struct hrr_part *part, int status_file, bool *changed,
                          struct hrr_error *error)
{
    struct hrr_status_file state;
    struct mend *mends;
    uint32_t file_count;
    bool ok = true, loses = lacks_status(part, status_file);

    if (loses ? !hrr_part_rebuild_status(part, &state, error)
              : !hrr_part_read_status(part, &state, error))
        return false;
    file_count = HRR_SOURCE_FIRST_LANE + state.status.lane_count;
    mends = calloc(file_count, sizeof *mends);
    if (!mends)
        return hrr_fail_memory(error);
    for (uint32_t file = HRR_SOURCE_NOTES; ok && file < file_count; file++) {
        ok = examine(part, file, state.status.id, &mends[file], error);
        loses |= mends[file].loses;
    }
    ok = ok && (!loses || mark_loss(part, status_file, &state, error));
    *changed |= ok && loses;
    for (uint32_t file = HRR_SOURCE_NOTES; ok && file < file_count; file++) {
        ok = !mends[file].needed || apply(part, file, mends[file].size, error);
        *changed |= mends[file].needed;
    }
    free(mends);
    return ok;
}

/* With no `changed`, it only makes sure that the part is not being written. */
static bool visit_part(const struct hrr_archive *archive, size_t index, bool *changed,
                       struct hrr_error *error)
{
    struct hrr_part part;
    int status_file;
    bool ok;

    if (!hrr_part_open(&part, archive, index, error))
        return false;
    status_file = hrr_disk_open(part.folder, HRR_FILE_STATUS,
                                O_RDWR | (hrr_part_can_rebuild_status(&part) ? O_CREAT : 0));
    if (status_file < 0)
        ok = hrr_source_fail_errno(&(struct hrr_source){.part = &part}, "write", error);
    else if (hrr_disk_lock(status_file, false))
        ok = !changed || repair_locked(&part, status_file, changed, error);
    else if (hrr_disk_lacks_locks(errno))
        ok = hrr_fail(error, HRR_ERROR_UNSUPPORTED,
                      "%s may still be being written, and its file system has no locks to tell; "
                      "repair a copy on another",
                      archive->path);
    else
        ok = hrr_fail(error, HRR_ERROR_SYSTEM,
                      "%s is still being written; repair it once its program has ended",
                      archive->path);
    hrr_disk_close(status_file);
    hrr_disk_close(part.folder);
    return ok;
}

bool hrr_archive_repair(const char *path, bool *changed, struct hrr_error *error)
{
    struct hrr_archive *archive = hrr_archive_open(path, 0, error);
    bool ok = archive != NULL;

    *changed = false;
    if (ok && archive->pack)
        ok = hrr_fail(error, HRR_ERROR_UNSUPPORTED,
                      "%s is packed, and only a folder can be repaired", archive->path);
    for (size_t i = 0; ok && i < archive->info.process_count; i++)
        ok = visit_part(archive, i, NULL, error);
    for (size_t i = 0; ok && i < archive->info.process_count; i++)
        ok = visit_part(archive, i, changed, error);
    hrr_archive_close(archive);
    return ok;
}
