/* The C library's calls that take a path. Those for the driver's files stop here. */
#undef _FORTIFY_SOURCE

#include "common/interpose.h"
#include "softgpu/driver/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static mode_t mode_after(int flags, va_list arguments)
{
    return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
}

HRR_INTERPOSED int open(const char *path, int flags, ...)
{
    const struct hrr_file *file;
    va_list arguments;

    va_start(arguments, flags);
    mode_t mode = mode_after(flags, arguments);
    va_end(arguments);
    return hrr_files_find(path, &file) ? hrr_files_open(file, flags)
                                       : HRR_NEXT(open)(path, flags, mode);
}

HRR_INTERPOSED int openat(int folder, const char *path, int flags, ...)
{
    const struct hrr_file *file;
    va_list arguments;

    va_start(arguments, flags);
    mode_t mode = mode_after(flags, arguments);
    va_end(arguments);
    return hrr_files_find(path, &file) ? hrr_files_open(file, flags)
                                       : HRR_NEXT(openat)(folder, path, flags, mode);
}

/* What fortified programs call when there is no mode. */
__attribute__((used)) static int open_without_mode(const char *path, int flags)
{
    return open(path, flags, 0);
}

HRR_INTERPOSED FILE *fopen(const char *path, const char *mode)
{
    const struct hrr_file *file;

    if (!hrr_files_find(path, &file))
        return HRR_NEXT(fopen)(path, mode);

    int descriptor = hrr_files_open(file, O_CLOEXEC);
    FILE *stream = descriptor < 0 ? NULL : fdopen(descriptor, mode);
    if (descriptor >= 0 && !stream)
        close(descriptor);
    return stream;
}

HRR_INTERPOSED int access(const char *path, int mode)
{
    const struct hrr_file *file;

    if (!hrr_files_find(path, &file))
        return HRR_NEXT(access)(path, mode);
    if (!file)
        errno = ENOENT;
    return file ? 0 : -1;
}

static int describe(const char *path, struct stat *status, int flags)
{
    const struct hrr_file *file;

    if (!hrr_files_find(path, &file))
        return (int)syscall(SYS_newfstatat, AT_FDCWD, path, status, flags);
    if (!file) {
        errno = ENOENT;
        return -1;
    }
    *status = (struct stat){.st_mode = S_IFREG | 0444, .st_nlink = 1, .st_blksize = BUFSIZ};
    if (file->is_folder)
        status->st_mode = S_IFDIR | 0555;
    if (file->is_device)
        status->st_mode = S_IFCHR | 0666;
    return 0;
}

/* Before glibc 2.33, stat and lstat were inline functions, so these have names of their own. */
__attribute__((used)) static int describe_target(const char *path, struct stat *status)
{
    return describe(path, status, 0);
}

__attribute__((used)) static int describe_link(const char *path, struct stat *status)
{
    return describe(path, status, AT_SYMLINK_NOFOLLOW);
}

/* For performance counters, which we lack, the thunk of ROCm 5.2 would leave files in /dev/shm. */
HRR_INTERPOSED sem_t *sem_open(const char *name, int flags, ...)
{
    va_list arguments;

    if (strcmp(name, "hsakmt_semaphore") == 0) {
        errno = EACCES;
        return SEM_FAILED;
    }
    va_start(arguments, flags);
    mode_t mode = mode_after(flags, arguments);
    unsigned value = flags & O_CREAT ? va_arg(arguments, unsigned) : 0;
    va_end(arguments);
    return HRR_NEXT(sem_open)(name, flags, mode, value);
}

/* One of our folders, being read. Its stream is a real one, so that other calls on it are safe. */
struct listing {
    DIR *stream;
    const struct hrr_buffer *names;
    size_t position;
    struct dirent entry;
    LIST_ENTRY(listing) link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, listing) listings;
static atomic_uint listing_count;

HRR_INTERPOSED DIR *opendir(const char *path)
{
    const struct hrr_file *file;

    if (!hrr_files_find(path, &file))
        return HRR_NEXT(opendir)(path);
    if (!file || !file->is_folder) {
        errno = file ? ENOTDIR : ENOENT;
        return NULL;
    }

    struct listing *listing = malloc(sizeof(*listing));
    DIR *stream = listing ? HRR_NEXT(opendir)("/") : NULL;
    if (!stream) {
        free(listing);
        return NULL;
    }
    *listing = (struct listing){.stream = stream, .names = &file->content};
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&listings, listing, link);
    listing_count++;
    pthread_mutex_unlock(&lock);
    return stream;
}

static struct listing *listing_of(const DIR *stream)
{
    if (listing_count == 0)
        return NULL;
    pthread_mutex_lock(&lock);
    struct listing *listing = LIST_FIRST(&listings);
    while (listing && listing->stream != stream)
        listing = LIST_NEXT(listing, link);
    pthread_mutex_unlock(&lock);
    return listing;
}

HRR_INTERPOSED struct dirent *readdir(DIR *stream)
{
    struct listing *listing = listing_of(stream);

    if (!listing)
        return HRR_NEXT(readdir)(stream);
    if (listing->position == listing->names->size)
        return NULL;

    const char *name = (const char *)listing->names->data + listing->position;
    listing->position += strlen(name) + 1;
    listing->entry = (struct dirent){.d_ino = listing->position, .d_reclen = sizeof(struct dirent)};
    snprintf(listing->entry.d_name, sizeof(listing->entry.d_name), "%s", name);
    return &listing->entry;
}

HRR_INTERPOSED int closedir(DIR *stream)
{
    struct listing *listing = listing_of(stream);

    if (listing) {
        pthread_mutex_lock(&lock);
        LIST_REMOVE(listing, link);
        listing_count--;
        pthread_mutex_unlock(&lock);
        free(listing);
    }
    return HRR_NEXT(closedir)(stream);
}

HRR_ALSO_AS(open64, open);
HRR_ALSO_AS(openat64, openat);
HRR_ALSO_AS(__open_2, open_without_mode);
HRR_ALSO_AS(__open64_2, open_without_mode);
HRR_ALSO_AS(fopen64, fopen);
HRR_ALSO_AS(readdir64, readdir);
HRR_ALSO_AS(stat, describe_target);
HRR_ALSO_AS(stat64, describe_target);
HRR_ALSO_AS(lstat, describe_link);
HRR_ALSO_AS(lstat64, describe_link);
