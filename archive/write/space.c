/* Keeps a recording within its size limit, and away from limits that would harm the program. */
#include "archive/write/ledger.h"
#include "archive/write/part.h"
#include "common/arithmetic.h"
#include "common/number.h"

#include <sys/resource.h>
#include <sys/statvfs.h>

enum {
    /* Granted beyond what is needed, so that the limits are not looked at for each write. */
    LARGEST_SPARE = 1 << 20,
    SPARE_SHARE = 8,
    /* Left for the program's own files: this much, or less of a small disk. */
    DISK_RESERVE = 64 << 20,
    DISK_RESERVE_SHARE = 50,
};

/* Lowers `*spare` to a share of what is free beyond `size` and the reserve. */
static bool check_disk(int folder, uint64_t size, uint64_t *spare, struct hrr_error *error)
{
    struct statvfs disk;
    uint64_t available, reserve;

    if (fstatvfs(folder, &disk) != 0 || disk.f_blocks == 0)
        return true;
    available = (uint64_t)disk.f_bavail * disk.f_frsize;
    reserve =
        hrr_lesser((uint64_t)disk.f_blocks * disk.f_frsize / DISK_RESERVE_SHARE, DISK_RESERVE);
    if (available < size + reserve)
        return hrr_fail(error, HRR_ERROR_LIMIT, "the disk is nearly full (%s left)",
                        hrr_size_format(available).text);
    *spare = hrr_lesser(*spare, (available - size - reserve) / SPARE_SHARE);
    return true;
}

static bool renew_grant(struct hrr_writer *writer, uint64_t size, struct hrr_error *error)
{
    uint64_t needed = size - writer->granted;
    uint64_t spare = LARGEST_SPARE;
    int folder = writer->folder.descriptor;
    struct rlimit limit;

    writer->file_limit = HRR_JOURNAL_MAX;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0)
        writer->file_limit = hrr_lesser(writer->file_limit, limit.rlim_cur);
    if (!hrr_held_check(&writer->folder, error) || !check_disk(folder, size, &spare, error))
        return false;
    if (writer->options.max_size &&
        !hrr_ledger_claim(folder, writer->options.max_size, needed, &spare, error))
        return false;
    writer->granted += needed + spare;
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

void hrr_part_return_space(struct hrr_writer *writer, uint64_t size)
{
    pthread_mutex_lock(&writer->space_lock);
    writer->granted += size;
    pthread_mutex_unlock(&writer->space_lock);
}
