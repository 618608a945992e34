#include "archive/write/held.h"

#include "archive/disk.h"

#include <fcntl.h>
#include <sys/stat.h>

/* Up here ours do not change the numbers that the program's own files get. */
enum {
    FIRST_DESCRIPTOR = 700
};

bool hrr_held_adopt(struct hrr_held *held, int descriptor)
{
    struct stat status;
    int moved;

    held->descriptor = -1;
    if (descriptor < 0)
        return false;
    moved = fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR);
    if (moved < 0)
        moved = fcntl(descriptor, F_DUPFD_CLOEXEC, 3);
    hrr_disk_close(descriptor);
    if (moved < 0 || fstat(moved, &status) != 0) {
        hrr_disk_close(moved);
        return false;
    }
    *held = (struct hrr_held){.descriptor = moved, .device = status.st_dev, .inode = status.st_ino};
    return true;
}

static bool is_still_ours(const struct hrr_held *held)
{
    struct stat status;

    return held->descriptor >= 0 && fstat(held->descriptor, &status) == 0 &&
           status.st_dev == held->device && status.st_ino == held->inode;
}

bool hrr_held_check(const struct hrr_held *held, struct hrr_error *error)
{
    return is_still_ours(held) ||
           hrr_fail(error, HRR_ERROR_SYSTEM, "the program closed the archive's files");
}

void hrr_held_close(struct hrr_held *held)
{
    if (is_still_ours(held))
        hrr_disk_close(held->descriptor);
    held->descriptor = -1;
}
