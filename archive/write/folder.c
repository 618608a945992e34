/* The folder of an archive, as hrr-record sees it before and after the program runs. */
#include "archive/write/folder.h"

#include "archive/disk.h"
#include "archive/format.h"
#include "archive/write/clock.h"
#include "archive/write/guard.h"
#include "archive/write/ledger.h"
#include "archive/writer.h"
#include "common/file.h"
#include "common/hash.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

uint64_t hrr_unique_id(void)
{
    struct hrr_guard guard = hrr_guard_enter();
    uint64_t sources[4] = {0, hrr_clock_read_ns(CLOCK_REALTIME), hrr_now(), (uint64_t)getpid()};
    uint64_t id;

    if (getrandom(&sources[0], sizeof sources[0], GRND_NONBLOCK) < 0)
        sources[0] = (uintptr_t)&guard;
    id = hrr_hash_bytes(sources, sizeof sources).low;
    hrr_guard_leave(guard);
    return id ? id : 1;
}

static void explain_unopened(const char *path, struct hrr_error *error)
{
    struct stat status;
    int cause = errno;

    if (lstat(path, &status) != 0 || S_ISDIR(status.st_mode)) {
        errno = cause;
        hrr_fail_errno(error, "cannot open the folder %s", path);
    } else {
        hrr_fail(error, HRR_ERROR_INVALID, "%s exists and is %s; choose another name", path,
                 S_ISLNK(status.st_mode) ? "a symbolic link" : "not a folder");
    }
}

int hrr_folder_open(const char *path, struct hrr_error *error)
{
    char plain[PATH_MAX];
    size_t length = strlen(path);
    struct stat status;
    int folder;

    /* A trailing slash would follow a link in spite of O_NOFOLLOW. */
    while (length > 1 && path[length - 1] == '/')
        length--;
    if (length >= sizeof plain) {
        hrr_fail(error, HRR_ERROR_LIMIT, "the archive's path is too long");
        return -1;
    }
    memcpy(plain, path, length);
    plain[length] = '\0';
    folder = hrr_disk_open_folder(AT_FDCWD, plain);
    if (folder < 0) {
        explain_unopened(plain, error);
        return -1;
    }
    if (fstat(folder, &status) == 0 && status.st_uid != geteuid() && geteuid() != 0) {
        hrr_fail(error, HRR_ERROR_INVALID, "%s belongs to another user; choose another name", path);
        hrr_disk_close(folder);
        return -1;
    }
    return folder;
}

bool hrr_folder_remove_part(int folder, const char *name)
{
    struct hrr_names files = {0};
    int part = hrr_disk_open_folder(folder, name);
    bool ok = part >= 0 && hrr_disk_list(part, "", &files);

    for (size_t i = 0; ok && i < files.count; i++)
        ok = unlinkat(part, files.items[i], 0) == 0;
    hrr_disk_close(part);
    hrr_names_free(&files);
    return ok && unlinkat(folder, name, AT_REMOVEDIR) == 0;
}

/* Returns the part's status file, or -1. */
static int open_status(int folder, const char *name, int flags, struct hrr_status *status)
{
    int part = hrr_disk_open_folder(folder, name);
    int descriptor = part < 0 ? -1 : hrr_disk_open(part, HRR_FILE_STATUS, flags);

    hrr_disk_close(part);
    if (descriptor < 0)
        return -1;
    /* A live writer may be rewriting it, but never changes the fields that identify it. */
    if (hrr_disk_read(descriptor, status, sizeof *status, 0) != sizeof *status)
        *status = (struct hrr_status){0};
    return descriptor;
}

static bool remove_parts(int folder, const char *path, const struct hrr_names *parts,
                         struct hrr_error *error)
{
    for (size_t i = 0; i < parts->count; i++) {
        struct hrr_status status;
        int descriptor = open_status(folder, parts->items[i], O_RDONLY, &status);
        bool live = descriptor >= 0 && hrr_disk_is_locked(descriptor);

        hrr_disk_close(descriptor);
        if (live)
            return hrr_fail(error, HRR_ERROR_INVALID,
                            "%s is still being recorded by process %u; choose another name", path,
                            status.pid);
    }
    if (unlinkat(folder, HRR_FILE_ROSTER, 0) != 0 && errno != ENOENT)
        return hrr_fail_errno(error, "cannot remove %s/" HRR_FILE_ROSTER, path);
    for (size_t i = 0; i < parts->count; i++) {
        if (!hrr_folder_remove_part(folder, parts->items[i]))
            return hrr_fail_errno(error, "cannot remove %s/%s", path, parts->items[i]);
    }
    return true;
}

static bool read_header(int folder, struct hrr_format_header *header)
{
    int descriptor = hrr_disk_open(folder, HRR_FILE_FORMAT, O_RDONLY);
    bool ours = descriptor >= 0 &&
                hrr_disk_read(descriptor, header, sizeof *header, 0) == sizeof *header &&
                memcmp(header->magic, HRR_MAGIC_FOLDER, HRR_MAGIC_SIZE) == 0;

    hrr_disk_close(descriptor);
    return ours;
}

/* Whether `name` can be left by a process that is making the archive, or died doing so. */
static bool is_early_file(int folder, const char *name)
{
    struct stat status;

    if (strncmp(name, ".hrr-", 5) == 0)
        return true;
    return strcmp(name, HRR_FILE_LEDGER) == 0 &&
           fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && status.st_size == 0;
}

static bool check_is_ours_or_empty(int folder, const char *path, struct hrr_error *error)
{
    struct hrr_format_header header;
    struct hrr_names entries = {0};
    bool listed =
        hrr_disk_list(folder, "", &entries) || hrr_fail_errno(error, "cannot read %s", path);
    bool empty = true;

    for (size_t i = 0; i < entries.count; i++)
        empty = empty && is_early_file(folder, entries.items[i]);
    hrr_names_free(&entries);
    /* The header is written before all else, so it is looked for last. */
    return listed && (empty || read_header(folder, &header) ||
                      hrr_fail(error, HRR_ERROR_INVALID,
                               "%s is a folder with other files in it; choose another name", path));
}

static bool claim_folder(int folder, int ledger, const char *path, const char *job,
                         enum hrr_if_exists if_exists, struct hrr_error *error)
{
    struct hrr_format_header header = {.magic = HRR_MAGIC_FOLDER, .version = HRR_FORMAT_VERSION};
    struct hrr_format_header found;
    struct hrr_names parts = {0};
    bool ok;

    if (job) {
        struct hrr_hash hash = hrr_hash_bytes(job, strlen(job));

        memcpy(header.job, &hash, sizeof header.job);
    }
    hrr_seal(&header, sizeof header);
    if (read_header(folder, &found) &&
        (if_exists == HRR_EXISTING_JOIN || (job && memcmp(&found, &header, sizeof header) == 0)))
        return hrr_format_header_check(&found, sizeof found, HRR_MAGIC_FOLDER, path, error) &&
               (faccessat(folder, HRR_FILE_MANIFEST, F_OK, 0) == 0 ||
                hrr_ledger_reset(folder, ledger, error));

    if (!hrr_disk_list(folder, HRR_PART_PREFIX, &parts))
        ok = hrr_fail_errno(error, "cannot read %s", path);
    else if (parts.count > 0 && if_exists != HRR_EXISTING_REPLACE)
        ok = hrr_fail(error, HRR_ERROR_INVALID, "%s already holds a recording", path);
    else
        ok = remove_parts(folder, path, &parts, error);
    hrr_names_free(&parts);
    if (!ok)
        return false;
    if (fchmod(folder, S_IRWXU) != 0 && errno != EPERM && errno != EOPNOTSUPP)
        return hrr_fail_errno(error, "cannot make %s private", path);
    return (hrr_file_replace_at(folder, HRR_FILE_FORMAT, &header, sizeof header, S_IRUSR | S_IWUSR,
                                error) &&
            hrr_ledger_reset(folder, ledger, error)) ||
           hrr_fail_within(error, "%s", path);
}

static bool create_folder(const char *path, const char *job, enum hrr_if_exists if_exists,
                          struct hrr_error *error)
{
    int folder, ledger;
    bool ok = false;

    if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
        return hrr_fail_errno(error, "cannot create the archive %s", path);
    folder = hrr_folder_open(path, error);
    if (folder < 0)
        return false;
    if (check_is_ours_or_empty(folder, path, error)) {
        ledger = hrr_ledger_open(folder, error);
        if (ledger >= 0) {
            ok = claim_folder(folder, ledger, path, job, if_exists, error);
            hrr_ledger_close(ledger);
        } else {
            hrr_fail_within(error, "%s", path);
        }
    }
    hrr_disk_close(folder);
    return ok;
}

bool hrr_folder_create(const char *path, const char *job, enum hrr_if_exists if_exists,
                       struct hrr_error *error)
{
    struct hrr_guard guard = hrr_guard_enter();
    bool ok = create_folder(path, job, if_exists, error);

    hrr_guard_leave(guard);
    return ok;
}

struct run {
    uint64_t id;
    size_t part_count;
    /* Stored in the newest part of `pid`, which has several if it called exec. */
    const struct hrr_status_ending *ending;
    uint32_t pid;
};

static bool visit_part(int folder, const char *name, struct run *run, bool tidy)
{
    struct hrr_status status;
    int descriptor = open_status(folder, name, tidy ? O_RDWR : O_RDONLY, &status);
    bool ok = true;

    if (descriptor < 0 || status.run != run->id) {
        hrr_disk_close(descriptor);
        return true;
    }
    run->part_count++;
    if (run->ending && status.pid == run->pid) {
        ok = hrr_disk_write(descriptor, run->ending, sizeof *run->ending, sizeof status);
        run->ending = NULL;
        /* A process in another namespace may have the same pid, and still be writing. */
        if (ok && !hrr_disk_is_locked(descriptor)) {
            int part = hrr_disk_open_folder(folder, name);

            /* Space that stays reserved harms nothing. */
            (void)hrr_disk_trim_lanes(part, status.lane_count);
            hrr_disk_close(part);
        }
    }
    hrr_disk_close(descriptor);
    return ok;
}

static bool visit_run(const char *path, struct run *run, struct hrr_error *error)
{
    struct hrr_guard guard = hrr_guard_enter();
    struct hrr_names parts = {0};
    int folder = hrr_folder_open(path, error);
    bool ok = folder >= 0 && (hrr_disk_list(folder, HRR_PART_PREFIX, &parts) ||
                              hrr_fail_errno(error, "cannot read %s", path));

    for (size_t i = parts.count; ok && i-- > 0;)
        ok = visit_part(folder, parts.items[i], run, run->ending != NULL) ||
             hrr_fail_errno(error, "cannot write %s/%s/" HRR_FILE_STATUS, path, parts.items[i]);
    hrr_names_free(&parts);
    hrr_disk_close(folder);
    hrr_guard_leave(guard);
    return ok;
}

bool hrr_folder_store_ending(const char *path, uint64_t run, uint32_t pid, int wait_status,
                             struct hrr_error *error)
{
    bool signalled = WIFSIGNALED(wait_status);
    struct hrr_status_ending ending = {
        .ending = signalled ? HRR_ENDING_SIGNALLED : HRR_ENDING_EXITED,
        .code = (uint32_t)(signalled ? WTERMSIG(wait_status) : WEXITSTATUS(wait_status)),
    };

    hrr_seal(&ending, sizeof ending);
    return visit_run(path, &(struct run){.id = run, .ending = &ending, .pid = pid}, error);
}

bool hrr_folder_count_parts(const char *path, uint64_t run, size_t *count, struct hrr_error *error)
{
    struct run found = {.id = run};
    bool ok = visit_run(path, &found, error);

    *count = found.part_count;
    return ok;
}
