#include "archive/disk.h"

#include "archive/format.h"
#include "common/array.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int hrr_disk_open(int folder, const char *name, int flags)
{
    int descriptor = openat(folder, name, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY,
                            S_IRUSR | S_IWUSR);
    struct stat status;

    if (descriptor < 0)
        return -1;
    if (fstat(descriptor, &status) == 0) {
        if (S_ISREG(status.st_mode))
            return descriptor;
        errno = S_ISDIR(status.st_mode) ? EISDIR : EMEDIUMTYPE;
    }
    hrr_disk_close(descriptor);
    return -1;
}

int hrr_disk_open_folder(int folder, const char *name)
{
    return openat(folder, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
}

void hrr_disk_close(int descriptor)
{
    int saved = errno;

    if (descriptor >= 0)
        close(descriptor);
    errno = saved;
}

ssize_t hrr_disk_read(int descriptor, void *data, size_t size, uint64_t offset)
{
    size_t done = 0;

    while (done < size) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pread(descriptor, (char *)data + done, size - done, (off_t)(offset + done)));

        if (count < 0)
            return -1;
        if (count == 0)
            break;
        done += (size_t)count;
    }
    return (ssize_t)done;
}

bool hrr_disk_write(int descriptor, const void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(
            pwrite(descriptor, (const char *)data + done, size - done, (off_t)(offset + done)));

        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

bool hrr_disk_lock(int descriptor, bool wait)
{
    struct flock lock = {.l_type = F_WRLCK};

    return TEMP_FAILURE_RETRY(fcntl(descriptor, wait ? F_OFD_SETLKW : F_OFD_SETLK, &lock)) == 0;
}

bool hrr_disk_lacks_locks(int cause)
{
    return cause == ENOLCK || cause == ENOSYS || cause == EOPNOTSUPP || cause == EINVAL;
}

void hrr_disk_unlock(int descriptor)
{
    struct flock lock = {.l_type = F_UNLCK};

    fcntl(descriptor, F_OFD_SETLK, &lock);
}

bool hrr_disk_is_locked(int descriptor)
{
    struct flock lock = {.l_type = F_RDLCK};

    return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static bool add_name(struct hrr_names *names, const char *name, size_t length)
{
    errno = ENOMEM;
    if (!HRR_ARRAY_RESERVE(names->items, names->capacity, names->count + 1))
        return false;
    names->items[names->count] = strndup(name, length);
    if (!names->items[names->count])
        return false;
    names->count++;
    return true;
}

void hrr_names_free(struct hrr_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    *names = (struct hrr_names){0};
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

static bool add_entries(DIR *listing, const char *prefix, struct hrr_names *names)
{
    for (;;) {
        const struct dirent *entry;

        errno = 0;
        entry = readdir(listing);
        if (!entry)
            return errno == 0;
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
            strncmp(entry->d_name, prefix, strlen(prefix)) != 0)
            continue;
        if (!add_name(names, entry->d_name, strlen(entry->d_name)))
            return false;
    }
}

bool hrr_disk_list(int folder, const char *prefix, struct hrr_names *names)
{
    int descriptor = hrr_disk_open_folder(folder, ".");
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    bool ok;
    int cause;

    if (!listing) {
        hrr_disk_close(descriptor);
        return false;
    }
    ok = add_entries(listing, prefix, names);
    cause = errno;
    closedir(listing);
    if (names->count > 1)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    errno = cause;
    return ok;
}

static bool trim_journal(int descriptor)
{
    struct hrr_journal_header header;
    struct stat status;
    uint64_t size;

    if (hrr_disk_read(descriptor, &header, sizeof header, 0) != sizeof header ||
        fstat(descriptor, &status) != 0)
        return false;
    size = header.commit >> 16;
    if (header.commit != hrr_commit_word(size) || (uint64_t)status.st_size <= sizeof header + size)
        return true;
    return ftruncate(descriptor, (off_t)(sizeof header + size)) == 0;
}

bool hrr_disk_trim_lanes(int part, uint32_t lane_count)
{
    bool ok = true;

    for (uint32_t lane = 0; ok && lane < lane_count; lane++) {
        int descriptor = hrr_disk_open(part, hrr_lane_name(lane).text, O_RDWR);

        ok = descriptor >= 0 && trim_journal(descriptor);
        hrr_disk_close(descriptor);
    }
    return ok;
}
