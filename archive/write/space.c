/* Keeps a recording within its size limit, and away from limits that would harm the program. */
#include "archive/write/ledger.h"
#include "archive/write/part.h"
#include "common/number.h"

#include <sys/resource.h>
#include <sys/statvfs.h>

enum {
    UNLIMITED_GRANT = 1 << 20,
    /* Left for the program's own files: this much, or less of a small disk. */
    DISK_RESERVE = 64 << 20,
    DISK_RESERVE_SHARE = 50,
};

static bool check_disk(int folder, uint64_t size, struct hrr_error *error)
{
    struct statvfs disk;
    uint64_t available, reserve;

    if (fstatvfs(folder, &disk) != 0 || disk.f_blocks == 0)
        return true;
    available = (uint64_t)disk.f_bavail * disk.f_frsize;
    reserve = (uint64_t)disk.f_blocks * disk.f_frsize / DISK_RESERVE_SHARE;
    if (reserve > DISK_RESERVE)
        reserve = DISK_RESERVE;
    return available >= size + reserve ||
           hrr_fail(error, HRR_ERROR_LIMIT, "the disk is nearly full (%s left)",
                    hrr_size_format(available).text);
}

static bool renew_grant(struct hrr_writer *writer, uint64_t size, struct hrr_error *error)
{
    uint64_t needed = size - writer->granted;
    uint64_t granted = needed + UNLIMITED_GRANT;
    struct rlimit limit;

    writer->file_limit = HRR_JOURNAL_MAX;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < writer->file_limit)
        writer->file_limit = limit.rlim_cur;
    if (!hrr_held_check(&writer->folder, error) ||
        !check_disk(writer->folder.descriptor, size, error))
        return false;
    if (writer->options.max_size &&
        !hrr_ledger_claim(writer->folder.descriptor, writer->options.max_size, needed, &granted,
                          error))
        return false;
    writer->granted += granted;
    return true;
}

bool hrr_part_claim_space(struct hrr_writer *writer, uint64_t size, uint64_t journal_size,
                          struct hrr_error *error)
{
    bool ok;

    pthread_mutex_lock(&writer->space_lock);
    ok = size <= writer->granted || renew_grant(writer, size, error);
    /* Going past this limit would kill the program with SIGXFSZ. */
    if (ok && sizeof(struct hrr_journal_header) + journal_size > writer->file_limit)
        ok = hrr_fail(error, HRR_ERROR_LIMIT, "a file reached the size limit of %s (ulimit -f)",
                      hrr_size_format(writer->file_limit).text);
    if (ok)
        writer->granted -= size;
    pthread_mutex_unlock(&writer->space_lock);
    return ok;
}
