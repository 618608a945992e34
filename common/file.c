#include "common/file.h"

#include "common/number.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 * 1024
};

static bool fail_limit(const char *path, size_t limit, struct hrr_error *error)
{
    return hrr_fail(error, HRR_ERROR_LIMIT, "%s is larger than %s", path,
                    hrr_size_format(limit).text);
}

static bool read_to_end(int descriptor, const char *path, size_t limit, struct hrr_buffer *content,
                        struct hrr_error *error)
{
    struct stat status;

    if (fstat(descriptor, &status) != 0)
        return hrr_fail_errno(error, "cannot read %s", path);
    if (S_ISREG(status.st_mode) && (uint64_t)status.st_size > limit)
        return fail_limit(path, limit, error);
    for (size_t total = 0; total <= limit;) {
        ssize_t count;

        if (!hrr_buffer_reserve(content, READ_SIZE))
            return hrr_fail_memory(error);
        count = TEMP_FAILURE_RETRY(read(descriptor, content->data + content->size, READ_SIZE));
        if (count < 0)
            return hrr_fail_errno(error, "cannot read %s", path);
        if (count == 0)
            return true;
        content->size += (size_t)count;
        total += (size_t)count;
    }
    return fail_limit(path, limit, error);
}

bool hrr_file_read(const char *path, size_t limit, struct hrr_buffer *content,
                   struct hrr_error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    size_t size_before = content->size;
    bool ok;

    if (descriptor < 0)
        return hrr_fail_errno(error, "cannot open %s", path);
    ok = read_to_end(descriptor, path, limit, content, error);
    if (!ok)
        content->size = size_before;
    close(descriptor);
    return ok;
}

bool hrr_write_all(int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(write(descriptor, (const char *)data + done, size - done));

        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

/* Creates a new file in the folder of `path`, since a rename cannot cross file systems. */
static int create_beside(int folder, const char *path, mode_t mode, char temporary[PATH_MAX])
{
    static atomic_uint serial;
    const char *slash = strrchr(path, '/');
    int prefix = slash ? (int)(slash + 1 - path) : 0;
    int descriptor;

    do {
        if (snprintf(temporary, PATH_MAX, "%.*s.hrr-%d-%u.tmp", prefix, path, getpid(), serial++) >=
            PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        descriptor = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

static bool replace(int folder, const char *path, const void *data, size_t size, mode_t mode,
                    bool durably, struct hrr_error *error)
{
    char temporary[PATH_MAX];
    int descriptor = create_beside(folder, path, mode, temporary);
    bool ok;

    if (descriptor < 0)
        return hrr_fail_errno(error, "cannot write %s", path);
    ok = hrr_write_all(descriptor, data, size) && (!durably || fsync(descriptor) == 0) &&
         renameat(folder, temporary, folder, path) == 0;
    if (!ok) {
        hrr_fail_errno(error, "cannot write %s", path);
        unlinkat(folder, temporary, 0);
    }
    close(descriptor);
    return ok;
}

bool hrr_file_replace(const char *path, const void *data, size_t size, mode_t mode,
                      struct hrr_error *error)
{
    return replace(AT_FDCWD, path, data, size, mode, true, error);
}

bool hrr_file_replace_at(int folder, const char *path, const void *data, size_t size, mode_t mode,
                         struct hrr_error *error)
{
    return replace(folder, path, data, size, mode, false, error);
}
