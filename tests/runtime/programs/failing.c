/*
 * Preloaded: fails the Nth allocation or file operation that the capture library makes, where N is
 * FAIL_AT, and says so on stderr. Everyone else's go through.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static uintptr_t code_start;
static uintptr_t code_size;
static atomic_long countdown;

static int find_capture(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    (void)context;
    for (size_t i = 0; strstr(info->dlpi_name, "libhrr-capture") && i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type == PT_LOAD && (info->dlpi_phdr[i].p_flags & PF_X)) {
            code_start = info->dlpi_addr + info->dlpi_phdr[i].p_vaddr;
            code_size = info->dlpi_phdr[i].p_memsz;
        }
    }
    return 0;
}

__attribute__((constructor)) static void start(void)
{
    const char *text = getenv("FAIL_AT");

    countdown = text ? strtol(text, NULL, 10) : 0;
    dl_iterate_phdr(find_capture, NULL);
}

static bool fails(const void *caller, const char *function, int reason)
{
    if ((uintptr_t)caller - code_start >= code_size || --countdown != 0)
        return false;
    dprintf(STDERR_FILENO, "failing %s\n", function);
    errno = reason;
    return true;
}

#define FAILS(reason) fails(__builtin_return_address(0), __func__, reason)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
void *malloc(size_t size)
{
    return FAILS(ENOMEM) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return FAILS(ENOMEM) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    return FAILS(ENOMEM) ? NULL : __libc_realloc(memory, size);
}

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    return FAILS(ENOMEM)
               ? MAP_FAILED
               : (void *)syscall(SYS_mmap, address, size, protection, flags, file, offset);
}

ssize_t write(int file, const void *data, size_t size)
{
    return file != STDERR_FILENO && FAILS(EIO) ? -1 : syscall(SYS_write, file, data, size);
}

ssize_t pwrite(int file, const void *data, size_t size, off_t offset)
{
    return FAILS(EIO) ? -1 : syscall(SYS_pwrite64, file, data, size, offset);
}

ssize_t pwritev(int file, const struct iovec *pieces, int count, off_t offset)
{
    return FAILS(EIO) ? -1 : syscall(SYS_pwritev, file, pieces, count, offset, 0);
}

int fallocate(int file, int mode, off_t offset, off_t size)
{
    return FAILS(ENOSPC) ? -1 : (int)syscall(SYS_fallocate, file, mode, offset, size);
}

int mkdirat(int folder, const char *path, mode_t mode)
{
    return FAILS(ENOSPC) ? -1 : (int)syscall(SYS_mkdirat, folder, path, mode);
}

int renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    return FAILS(EIO) ? -1 : (int)syscall(SYS_renameat, from_folder, from, to_folder, to);
}

int openat(int folder, const char *path, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return FAILS(EMFILE) ? -1 : (int)syscall(SYS_openat, folder, path, flags, mode);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
