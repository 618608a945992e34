#include "archive/read/part.h"

#include "common/number.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

bool hrr_part_open(struct hrr_part *part, const struct hrr_archive *archive, size_t index,
                   struct hrr_error *error)
{
    *part = (struct hrr_part){.archive = archive, .index = index, .folder = -1};
    if (index >= archive->info.process_count)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND, "%s has no process %zu", archive->path, index);
    if (archive->pack)
        return true;
    part->folder = hrr_disk_open_folder(archive->folder, archive->parts.items[index]);
    if (part->folder < 0 && (errno == ENOTDIR || errno == ELOOP))
        return hrr_fail(error, HRR_ERROR_INVALID, "%s/%s is not a folder", archive->path,
                        archive->parts.items[index]);
    return part->folder >= 0 ||
           hrr_fail_errno(error, "cannot open %s/%s", archive->path, archive->parts.items[index]);
}

bool hrr_part_read_status(const struct hrr_part *part, struct hrr_status_file *state,
                          struct hrr_error *error)
{
    struct hrr_source source;

    if (!hrr_source_open(&source, part, HRR_SOURCE_STATUS, error))
        return false;
    if (source.size < HRR_STATUS_FILE_SIZE)
        return hrr_source_fail(&source, source.size, HRR_ERROR_INVALID, error, "it is cut off");
    /* A live writer may be in the middle of rewriting it. */
    for (int attempt = 0; attempt < 3; attempt++) {
        if (!hrr_source_read(&source, 0, state, HRR_STATUS_FILE_SIZE, error))
            return false;
        if (!hrr_status_is_intact(&state->status))
            continue;
        return state->status.lane_count <= HRR_LIMIT_LIVE_THREADS ||
               hrr_source_fail(&source, offsetof(struct hrr_status, lane_count), HRR_ERROR_LIMIT,
                               error, "it has more than %u threads at once",
                               HRR_LIMIT_LIVE_THREADS);
    }
    return hrr_source_fail(&source, 0, HRR_ERROR_INVALID, error, "wrong checksum");
}

bool hrr_part_is_live(const struct hrr_part *part)
{
    int descriptor = part->folder < 0 ? -1 : hrr_disk_open(part->folder, HRR_FILE_STATUS, O_RDONLY);
    bool live = descriptor >= 0 && hrr_disk_is_locked(descriptor);

    hrr_disk_close(descriptor);
    return live;
}

/* Takes a number and the character `end`. */
static bool take_field(const char **text, int base, char end, uint64_t *number)
{
    char *after;

    errno = 0;
    *number = strtoull(*text, &after, base);
    if (errno != 0 || after == *text || *after != end)
        return false;
    *text = after + 1;
    return true;
}

/* A part's name repeats the fields without which its records cannot be verified. */
static bool parse_name(const struct hrr_part *part, struct hrr_status *status)
{
    const char *text;
    uint64_t pid;

    if (part->archive->pack)
        return false;
    text = part->archive->parts.items[part->index] + strlen(HRR_PART_PREFIX);
    if (!take_field(&text, 10, '-', &status->start_ns) || !take_field(&text, 10, '-', &pid))
        return false;
    status->pid = (uint32_t)pid;
    return take_field(&text, 16, '\0', &status->id);
}

bool hrr_part_can_rebuild_status(const struct hrr_part *part)
{
    struct hrr_status status;

    return parse_name(part, &status);
}

static bool count_lanes(const struct hrr_part *part, uint32_t *count)
{
    struct hrr_names lanes = {0};
    bool ok = hrr_disk_list(part->folder, HRR_LANE_PREFIX, &lanes);
    uint64_t lane;

    for (size_t i = 0; ok && i < lanes.count; i++) {
        if (hrr_number_parse(lanes.items[i] + strlen(HRR_LANE_PREFIX), *count,
                             HRR_LIMIT_LIVE_THREADS - 1, &lane, NULL))
            *count = (uint32_t)lane + 1;
    }
    hrr_names_free(&lanes);
    return ok;
}

bool hrr_part_rebuild_status(const struct hrr_part *part, struct hrr_status_file *state,
                             struct hrr_error *error)
{
    /* The length of a tick is lost, and times of 0 mislead less than wrong ones. */
    *state = (struct hrr_status_file){
        .status = {.magic = HRR_MAGIC_STATUS, .clock_ticks = 1, .flags = HRR_STATUS_CUT}};
    parse_name(part, &state->status);
    if (!count_lanes(part, &state->status.lane_count))
        return hrr_fail_errno(error, "cannot read %s/%s", part->archive->path,
                              part->archive->parts.items[part->index]);
    hrr_status_set_stopped(&state->status, "its status was lost, and with it the calls' times");
    hrr_seal(&state->status, sizeof state->status);
    hrr_seal(&state->ending, sizeof state->ending);
    return true;
}
