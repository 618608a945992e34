#include "archive/read/process.h"

#include "archive/read/cursor.h"
#include "archive/read/own_part.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Goes on past `problem` if it is damage and the archive is being salvaged. */
static bool overlook(struct hrr_process *process, const struct hrr_error *problem,
                     struct hrr_error *error)
{
    if (!(process->part.archive->flags & HRR_OPEN_SALVAGE) || problem->code != HRR_ERROR_INVALID)
        return hrr_fail(error, problem->code, "%s", problem->message);
    if (!process->info.damage) {
        process->damage = *problem;
        process->info.damage = process->damage.message;
    }
    process->cut = true;
    return true;
}

static bool load_status(struct hrr_process *process, struct hrr_error *error)
{
    struct hrr_error problem;

    if (hrr_part_read_status(&process->part, &process->state, &problem))
        return true;
    if (!hrr_part_can_rebuild_status(&process->part))
        return hrr_fail(error, problem.code, "%s", problem.message);
    return overlook(process, &problem, error) &&
           hrr_part_rebuild_status(&process->part, &process->state, error);
}

static bool load_ending(struct hrr_process *process, struct hrr_error *error)
{
    struct hrr_status_ending *ending = &process->state.ending;
    const struct hrr_source source = {.part = &process->part, .file = HRR_SOURCE_STATUS};
    struct hrr_error problem;

    if (hrr_is_sealed(ending, sizeof *ending) && ending->ending <= HRR_ENDING_SIGNALLED &&
        ending->code <= UINT8_MAX) {
        process->info.ending = (enum hrr_ending)ending->ending;
        process->info.ending_code = (int)ending->code;
        return true;
    }
    *ending = (struct hrr_status_ending){0};
    hrr_seal(ending, sizeof *ending);
    hrr_source_fail(&source, sizeof(struct hrr_status), HRR_ERROR_INVALID, &problem,
                    "wrong checksum");
    return overlook(process, &problem, error);
}

static bool open_source(struct hrr_process *process, struct hrr_source *source, uint32_t file,
                        struct hrr_error *error)
{
    struct hrr_error problem;

    return hrr_source_open(source, &process->part, file, &problem) ||
           overlook(process, &problem, error);
}

/* 0 for a lane that has none. Damage is for whoever reads the calls to find. */
static uint64_t read_mark(const struct hrr_process *process, const struct hrr_source *lane)
{
    struct hrr_cursor cursor;
    struct hrr_record record;
    uint64_t mark = 0;
    uint8_t kind;

    if (lane->size == 0 || !hrr_source_read(lane, 0, &kind, 1, NULL) ||
        kind != HRR_RECORD_GENERATION)
        return 0;
    hrr_cursor_start(&cursor, lane, process->state.status.id);
    if (hrr_cursor_next(&cursor, &record, NULL) && record.kind == HRR_RECORD_GENERATION) {
        const uint8_t *content = hrr_cursor_bytes(&cursor, record.content);

        hrr_varint_load(content, content + record.size, &mark);
    }
    hrr_cursor_free(&cursor);
    return mark;
}

/* Leaves the earliest checkpoint, and the lanes of calls from its generation on. */
static bool choose_generations(struct hrr_process *process, struct hrr_error *error)
{
    uint64_t *marks = calloc(process->lane_count + 1, sizeof *marks);
    uint64_t start = UINT64_MAX;

    if (!marks)
        return hrr_fail_memory(error);
    for (uint32_t i = 0; i < process->lane_count; i++) {
        marks[i] = read_mark(process, &process->lanes[i]);
        if (marks[i] && marks[i] % 2 == 0 && marks[i] < start)
            start = marks[i];
    }
    for (uint32_t i = 0; i < process->lane_count; i++) {
        if (marks[i] && start != UINT64_MAX && (marks[i] % 2 ? marks[i] < start : marks[i] > start))
            process->lanes[i].size = process->lanes[i].committed = 0;
    }
    free(marks);
    return true;
}

/* Calls first, then what they refer to, so that a live process gives a consistent picture. */
static bool open_sources(struct hrr_process *process, struct hrr_error *error)
{
    process->lane_count = process->state.status.lane_count;
    process->lanes = calloc(process->lane_count + 1, sizeof *process->lanes);
    if (!process->lanes)
        return hrr_fail_memory(error);
    for (uint32_t i = 0; i < process->lane_count; i++) {
        if (!open_source(process, &process->lanes[i], HRR_SOURCE_FIRST_LANE + i, error))
            return false;
        process->info.call_bytes += process->lanes[i].size;
    }
    if (!choose_generations(process, error) ||
        !open_source(process, &process->notes_source, HRR_SOURCE_NOTES, error) ||
        !open_source(process, &process->payloads, HRR_SOURCE_PAYLOADS, error))
        return false;
    hrr_source_hold(&process->payloads);
    process->info.note_bytes = process->notes_source.size;
    process->info.payload_bytes = process->payloads.size;
    return true;
}

static bool load(struct hrr_process *process, struct hrr_error *error)
{
    const struct hrr_status *status = &process->state.status;
    struct hrr_process_info *info = &process->info;
    struct hrr_error problem;

    info->live = hrr_part_is_live(&process->part);
    if (!load_status(process, error) || !load_ending(process, error) ||
        !open_sources(process, error))
        return false;
    if (!hrr_process_load_notes(process, &problem) && !overlook(process, &problem, error))
        return false;
    process->cut |= (status->flags & HRR_STATUS_CUT) != 0;
    info->pid = status->pid;
    info->start_ns = status->start_ns;
    info->stop_reason = status->flags & HRR_STATUS_STOPPED ? status->stop_reason : NULL;
    info->complete = (status->flags & HRR_STATUS_FINISHED) && !info->stop_reason && !process->cut;
    info->api_count = (uint32_t)process->schema.function_count;
    info->api_names = process->schema.function_names;
    return true;
}

struct hrr_process *hrr_process_open(const struct hrr_archive *archive, size_t index,
                                     struct hrr_error *error)
{
    struct hrr_process *process = calloc(1, sizeof *process);

    if (!process) {
        hrr_fail_memory(error);
        return NULL;
    }
    if (hrr_part_open(&process->part, archive, index, error) && load(process, error))
        return process;
    hrr_process_close(process);
    return NULL;
}

struct hrr_process *hrr_process_open_by_id(const struct hrr_archive *archive, uint64_t id,
                                           struct hrr_error *error)
{
    char ending[16];

    snprintf(ending, sizeof ending, "-%08" PRIx32, (uint32_t)id);
    for (size_t index = 0; index < archive->parts.count; index++) {
        if (strcmp(strrchr(archive->parts.items[index], '-'), ending) == 0)
            return hrr_process_open(archive, index, error);
    }
    hrr_fail(error, HRR_ERROR_NOT_FOUND, "the process's part of the archive is gone");
    return NULL;
}

void hrr_process_close(struct hrr_process *process)
{
    if (!process)
        return;
    hrr_source_close(&process->payloads);
    hrr_disk_close(process->part.folder);
    hrr_decoder_free(&process->decoder);
    hrr_schema_free(&process->schema);
    free(process->note_keys);
    free(process->notes);
    free(process->lanes);
    free(process);
}

const struct hrr_process_info *hrr_process_info(const struct hrr_process *process)
{
    return &process->info;
}
