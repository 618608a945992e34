#include "archive/read/source.h"

#include "archive/read/unpack.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

struct path_text {
    char text[320];
};

struct hrr_lane_name hrr_source_name(uint32_t file)
{
    static const struct hrr_lane_name names[] = {
        [HRR_SOURCE_STATUS] = {HRR_FILE_STATUS},
        [HRR_SOURCE_NOTES] = {HRR_FILE_NOTES},
        [HRR_SOURCE_PAYLOADS] = {HRR_FILE_PAYLOADS},
    };

    return file < HRR_SOURCE_FIRST_LANE ? names[file] : hrr_lane_name(file - HRR_SOURCE_FIRST_LANE);
}

/* A long path loses its start, which leaves room for the cause. */
static struct path_text path_of(const struct hrr_source *source)
{
    const struct hrr_archive *archive = source->part->archive;
    size_t length = strlen(archive->path);
    const char *tail = archive->path + (length > 200 ? length - 200 : 0);
    const char *dots = tail == archive->path ? "" : "...";
    struct path_text path;

    if (archive->pack)
        snprintf(path.text, sizeof path.text, "%s%.200s (%s of process %zu)", dots, tail,
                 hrr_source_name(source->file).text, source->part->index);
    else
        snprintf(path.text, sizeof path.text, "%s%.200s/%.80s/%s", dots, tail,
                 archive->parts.items[source->part->index], hrr_source_name(source->file).text);
    return path;
}

bool hrr_source_fail(const struct hrr_source *source, uint64_t offset, enum hrr_error_code code,
                     struct hrr_error *error, const char *format, ...)
{
    char cause[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return hrr_fail(error, code, "%s is %s at offset %" PRIu64 ": %s", path_of(source).text,
                    code == HRR_ERROR_LIMIT ? "beyond a limit" : "damaged",
                    source->header_size + offset, cause);
}

bool hrr_source_fail_errno(const struct hrr_source *source, const char *action,
                           struct hrr_error *error)
{
    int cause = errno;
    struct path_text path = path_of(source);

    if (cause == ENOENT)
        return hrr_fail(error, HRR_ERROR_INVALID, "%s is missing", path.text);
    if (cause == ELOOP || cause == EISDIR || cause == EMEDIUMTYPE || cause == ENXIO)
        return hrr_fail(error, HRR_ERROR_INVALID, "%s is not a regular file", path.text);
    errno = cause;
    return hrr_fail_errno(error, "cannot %s %s", action, path.text);
}

static int open_file(const struct hrr_source *source)
{
    return hrr_disk_open(source->part->folder, hrr_source_name(source->file).text, O_RDONLY);
}

static bool measure(struct hrr_source *source, int descriptor, struct hrr_error *error)
{
    struct hrr_journal_header header;
    ssize_t count = hrr_disk_read(descriptor, &header, sizeof header, 0);
    struct stat status;

    /* In this order, since a live writer extends the file before it commits. */
    if (count < 0 || fstat(descriptor, &status) != 0)
        return hrr_source_fail_errno(source, "read", error);
    if (source->file == HRR_SOURCE_STATUS) {
        source->size = source->committed = (uint64_t)status.st_size;
        return true;
    }
    if (count < (ssize_t)sizeof header || status.st_size < count)
        return hrr_source_fail(source, (uint64_t)count, HRR_ERROR_INVALID, error, "it is cut off");
    if (memcmp(header.magic, HRR_MAGIC_JOURNAL, HRR_MAGIC_SIZE) != 0 ||
        header.commit != hrr_commit_word(header.commit >> 16))
        return hrr_source_fail(source, 0, HRR_ERROR_INVALID, error, "its header is wrong");
    source->header_size = sizeof header;
    source->size = source->committed = header.commit >> 16;
    if ((uint64_t)status.st_size - sizeof header >= source->size)
        return true;
    source->size = (uint64_t)status.st_size - sizeof header;
    return hrr_source_fail(source, source->size, HRR_ERROR_INVALID, error,
                           "it is cut off, and `hrr-archive repair` keeps what is left");
}

bool hrr_source_open(struct hrr_source *source, const struct hrr_part *part, uint32_t file,
                     struct hrr_error *error)
{
    int descriptor;
    bool ok;

    *source = (struct hrr_source){.part = part, .file = file, .descriptor = -1};
    if (part->archive->pack) {
        errno = ENOENT;
        ok = hrr_unpack_size(part->archive->pack, part->index, file, &source->size);
        source->committed = source->size;
        return ok || hrr_source_fail_errno(source, "read", error);
    }
    descriptor = open_file(source);
    if (descriptor < 0)
        return hrr_source_fail_errno(source, "open", error);
    ok = measure(source, descriptor, error);
    hrr_disk_close(descriptor);
    return ok;
}

void hrr_source_hold(struct hrr_source *source)
{
    if (!source->part->archive->pack && source->descriptor < 0)
        source->descriptor = open_file(source);
}

void hrr_source_close(struct hrr_source *source)
{
    if (source->part)
        hrr_disk_close(source->descriptor);
    source->descriptor = -1;
}

bool hrr_source_read(const struct hrr_source *source, uint64_t offset, void *data, size_t size,
                     struct hrr_error *error)
{
    const struct hrr_part *part = source->part;
    int descriptor = source->descriptor;
    ssize_t count;

    if (size == 0)
        return true;
    if (part->archive->pack)
        return hrr_unpack_read(part->archive->pack, part->index, source->file, offset, data, size,
                               error);
    if (descriptor < 0)
        descriptor = open_file(source);
    if (descriptor < 0)
        return hrr_source_fail_errno(source, "open", error);
    count = hrr_disk_read(descriptor, data, size, source->header_size + offset);
    if (descriptor != source->descriptor)
        hrr_disk_close(descriptor);
    if (count < 0)
        return hrr_source_fail_errno(source, "read", error);
    return (size_t)count == size || hrr_source_fail(source, offset + (uint64_t)count,
                                                    HRR_ERROR_INVALID, error, "it has shrunk");
}
