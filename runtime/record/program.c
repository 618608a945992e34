#include "runtime/record/program.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static int check_runnable(const char *path, struct hrr_error *error)
{
    struct stat status;

    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        errno = EISDIR;
    else if (access(path, X_OK) == 0)
        return 0;

    int outcome = errno == ENOENT || errno == ENOTDIR ? HRR_EXIT_NOT_FOUND : HRR_EXIT_CANNOT_RUN;
    hrr_fail_errno(error, "cannot run %s", path);
    return outcome;
}

static bool is_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

int hrr_program_find(const char *name, char *path, struct hrr_error *error)
{
    const char *folder = getenv("PATH");
    bool is_forbidden = false;

    if (strchr(name, '/')) {
        snprintf(path, PATH_MAX, "%s", name);
        return check_runnable(name, error);
    }
    for (folder = folder ? folder : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");

        snprintf(path, PATH_MAX, "%.*s%s/%s", length, folder, length ? "" : ".", name);
        if (check_runnable(path, NULL) == 0)
            return 0;
        /* As in a shell, a later one may still serve. */
        if (!is_forbidden && is_file(path))
            is_forbidden = check_runnable(path, error) != 0;
        folder += length;
        if (!*folder)
            break;
    }
    if (is_forbidden)
        return HRR_EXIT_CANNOT_RUN;
    if (check_runnable(name, NULL) == 0)
        hrr_fail(error, HRR_ERROR_NOT_FOUND, "%s is not on PATH; for the one here, write ./%s",
                 name, name);
    else
        hrr_fail(error, HRR_ERROR_NOT_FOUND, "there is no program called '%s' on PATH", name);
    return HRR_EXIT_NOT_FOUND;
}

static bool is_static(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    Elf64_Ehdr header;
    Elf64_Phdr segment;

    if (file < 0)
        return false;
    bool lacks_loader = pread(file, &header, sizeof header, 0) == sizeof header &&
                        memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    for (size_t i = 0; lacks_loader && i < header.e_phnum; i++) {
        off_t offset = (off_t)(header.e_phoff + i * sizeof segment);

        lacks_loader = pread(file, &segment, sizeof segment, offset) == sizeof segment &&
                       segment.p_type != PT_INTERP;
    }
    close(file);
    return lacks_loader;
}

static bool is_privileged(const char *path)
{
    struct stat status;

    return (stat(path, &status) == 0 && (status.st_mode & (S_ISUID | S_ISGID))) ||
           getxattr(path, "security.capability", NULL, 0) > 0;
}

const char *hrr_program_excuse(const char *path, const char *ranks)
{
    if (is_privileged(path))
        return "the program is setuid, setgid or has capabilities, so it takes no preloaded "
               "library";
    if (is_static(path) && !strstr(path, "/ld-linux"))
        return "the program is statically linked, so it takes no preloaded library";
    if (ranks)
        return "no process that called HIP had a rank in --ranks";
    return "no process called HIP, or each that did has said above why it is not recorded. If the "
           "work runs in a container, on another machine or with a cleared environment, put "
           "hrr-record in front of the program there";
}
