/* Opens a folder or a pack, and says what a path is if it is neither. */
#include "archive/read/source.h"
#include "archive/read/unpack.h"
#include "archive/roster.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define AMD_EVENTS_FILE "events.bin"
#define AMD_MAGIC UINT32_C(0x52524845)

enum {
    AMD_FOLDERS_TRIED = 64
};

static bool has_amd_header(int descriptor, uint16_t *version)
{
    uint32_t magic;

    return hrr_disk_read(descriptor, &magic, sizeof magic, 0) == sizeof magic &&
           magic == AMD_MAGIC &&
           hrr_disk_read(descriptor, version, sizeof *version, sizeof magic) == sizeof *version;
}

static bool holds_amd_events(int folder, uint16_t *version)
{
    int descriptor = hrr_disk_open(folder, AMD_EVENTS_FILE, O_RDONLY);
    bool found = descriptor >= 0 && has_amd_header(descriptor, version);

    hrr_disk_close(descriptor);
    return found;
}

/* AMD's tool keeps its events at the top, or in a folder for each process. */
static bool is_amd_folder(int folder, uint16_t *version)
{
    struct hrr_names entries = {0};
    bool found = holds_amd_events(folder, version);

    if (!found && hrr_disk_list(folder, "", &entries)) {
        for (size_t i = 0; !found && i < entries.count && i < AMD_FOLDERS_TRIED; i++) {
            int inner = hrr_disk_open_folder(folder, entries.items[i]);

            found = inner >= 0 && holds_amd_events(inner, version);
            hrr_disk_close(inner);
        }
    }
    hrr_names_free(&entries);
    return found;
}

static bool refuse_amd(const char *path, uint16_t version, struct hrr_error *error)
{
    return hrr_fail(error, HRR_ERROR_UNSUPPORTED,
                    "%s is an archive of AMD's HRR (its format version %u), which hrr cannot read; "
                    "use AMD's hrr-playback, or record again with hrr-record",
                    path, version);
}

static bool check_header(struct hrr_archive *archive, int descriptor, const char *magic,
                         const char *path, struct hrr_error *error)
{
    struct hrr_format_header header = {0};
    ssize_t count = hrr_disk_read(descriptor, &header, sizeof header, 0);

    if (count < 0)
        return hrr_fail_errno(error, "cannot read %s", path);
    if (count == 0)
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "%s is empty: it was cut off at offset 0, so copy it again", path);
    archive->info.format_version = header.version;
    return hrr_format_header_check(&header, (size_t)count, magic, path, error);
}

static bool check_folder_header(struct hrr_archive *archive, struct hrr_error *error)
{
    int descriptor = hrr_disk_open(archive->folder, HRR_FILE_FORMAT, O_RDONLY);
    char path[sizeof error->message];
    uint16_t amd_version;
    bool ok;

    if (descriptor < 0 && errno != ENOENT)
        return hrr_fail_errno(error, "cannot open %s/" HRR_FILE_FORMAT, archive->path);
    if (descriptor < 0 && is_amd_folder(archive->folder, &amd_version))
        return refuse_amd(archive->path, amd_version, error);
    if (descriptor < 0)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND,
                        "%s is not an hrr archive: it has no file called \"" HRR_FILE_FORMAT
                        "\"; name the folder that hrr-record -o made",
                        archive->path);
    snprintf(path, sizeof path, "%s/" HRR_FILE_FORMAT, archive->path);
    ok = check_header(archive, descriptor, HRR_MAGIC_FOLDER, path, error);
    hrr_disk_close(descriptor);
    return ok;
}

static bool check_roster(const struct hrr_archive *archive, struct hrr_buffer *roster,
                         struct hrr_error *error)
{
    const char *missing = hrr_roster_find_missing(roster, &archive->parts);

    return !missing ||
           hrr_fail(error, HRR_ERROR_INVALID,
                    "%s lacks the folder %.80s: copy the archive again, or to do without that "
                    "process, delete its line from the file \"" HRR_FILE_ROSTER "\"",
                    archive->path, missing);
}

/* The roster is read first, since a part that is being made joins it last. */
static bool list_parts(struct hrr_archive *archive, struct hrr_error *error)
{
    struct hrr_buffer roster = {0};
    bool ok = (hrr_roster_read(archive->folder, &roster) &&
               hrr_disk_list(archive->folder, HRR_PART_PREFIX, &archive->parts)) ||
              hrr_fail_errno(error, "cannot read %s", archive->path);

    ok = ok && check_folder_header(archive, error) && check_roster(archive, &roster, error);
    hrr_buffer_free(&roster);
    return ok;
}

static bool open_folder(struct hrr_archive *archive, struct hrr_error *error)
{
    struct hrr_error *damage = &archive->damage;

    if (!list_parts(archive, damage)) {
        if (!(archive->flags & HRR_OPEN_SALVAGE) || damage->code != HRR_ERROR_INVALID ||
            archive->parts.count == 0)
            return hrr_fail(error, damage->code, "%s", damage->message);
        archive->info.damage = damage->message;
        archive->info.format_version = HRR_FORMAT_VERSION;
    }
    archive->info.process_count = archive->parts.count;
    return archive->parts.count <= HRR_LIMIT_PROCESSES ||
           hrr_fail(error, HRR_ERROR_LIMIT, "%s has more than the limit of %u processes",
                    archive->path, HRR_LIMIT_PROCESSES);
}

/* Takes over `descriptor`. */
static bool open_pack(struct hrr_archive *archive, int descriptor, uint64_t size,
                      struct hrr_error *error)
{
    uint16_t amd_version;

    if (has_amd_header(descriptor, &amd_version)
            ? !refuse_amd(archive->path, amd_version, error)
            : !check_header(archive, descriptor, HRR_MAGIC_PACK, archive->path, error)) {
        hrr_disk_close(descriptor);
        return false;
    }
    archive->pack = hrr_unpack_open(descriptor, archive->path, size, error);
    if (!archive->pack)
        return false;
    archive->info.packed = true;
    archive->info.packed_bytes = size;
    archive->info.process_count = hrr_unpack_part_count(archive->pack);
    return true;
}

static bool open_path(struct hrr_archive *archive, struct hrr_error *error)
{
    int descriptor = open(archive->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    struct stat status;

    if (descriptor < 0 && errno == ENOENT)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND, "cannot open the archive %s: %s", archive->path,
                        strerror(ENOENT));
    if (descriptor < 0 || fstat(descriptor, &status) != 0) {
        hrr_disk_close(descriptor);
        return hrr_fail_errno(error, "cannot open the archive %s", archive->path);
    }
    if (S_ISREG(status.st_mode))
        return open_pack(archive, descriptor, (uint64_t)status.st_size, error);
    archive->folder = descriptor;
    if (!S_ISDIR(status.st_mode))
        return hrr_fail(error, HRR_ERROR_INVALID,
                        "%s is neither a folder nor a file; save a piped archive to a file first",
                        archive->path);
    return open_folder(archive, error);
}

struct hrr_archive *hrr_archive_open(const char *path, unsigned flags, struct hrr_error *error)
{
    size_t length = strlen(path);
    struct hrr_archive *archive;

    if (flags & ~(unsigned)HRR_OPEN_SALVAGE) {
        hrr_fail(error, HRR_ERROR_UNSUPPORTED, "this hrr does not know the flags %#x", flags);
        return NULL;
    }
    archive = calloc(1, sizeof *archive);
    if (!archive) {
        hrr_fail_memory(error);
        return NULL;
    }
    while (length > 1 && path[length - 1] == '/')
        length--;
    archive->flags = flags;
    archive->folder = -1;
    archive->path = strndup(path, length);
    if (archive->path ? open_path(archive, error) : hrr_fail_memory(error))
        return archive;
    hrr_archive_close(archive);
    return NULL;
}

void hrr_archive_close(struct hrr_archive *archive)
{
    if (!archive)
        return;
    hrr_unpack_close(archive->pack);
    hrr_names_free(&archive->parts);
    hrr_disk_close(archive->folder);
    free(archive->path);
    free(archive);
}

const struct hrr_archive_info *hrr_archive_info(const struct hrr_archive *archive)
{
    return &archive->info;
}
