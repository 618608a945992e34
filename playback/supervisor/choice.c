#include "playback/supervisor/choice.h"

#include "archive/notes.h"
#include "common/demangle/demangle.h"
#include "model/model.h"

#include <inttypes.h>
#include <stdlib.h>

bool hrr_choose_process(const struct hrr_archive *archive, const struct hrr_replay_options *options,
                        size_t *index, struct hrr_error *error)
{
    size_t count = hrr_archive_info(archive)->process_count;

    *index = 0;
    if (options->process == HRR_OPTION_UNSET)
        return count == 1 ||
               hrr_fail(error, HRR_ERROR_INVALID,
                        "the archive holds %zu processes: choose one to cut with --process", count);
    for (; *index < count; ++*index) {
        struct hrr_process *process = hrr_process_open(archive, *index, NULL);
        bool is_chosen = process && hrr_process_info(process)->pid == options->process;

        hrr_process_close(process);
        if (is_chosen)
            return true;
    }
    return hrr_fail(error, HRR_ERROR_NOT_FOUND,
                    "the archive has no readable process %" PRIu64
                    "; hrr-archive info lists its processes",
                    options->process);
}

struct launch_search {
    const struct hrr_process *process;
    const struct hrr_launch_choice *choice;
    struct hrr_model model;
    struct hrr_map kernels; /* the ids of those that have the chosen name */
    uint64_t matches;
    struct hrr_position found;
};

static bool find_kernels(struct launch_search *search, struct hrr_error *error)
{
    const struct hrr_value *note = NULL;

    while ((note = hrr_note_next(search->process, "kernel", note))) {
        if (hrr_demangle_matches(hrr_note_text(note, "name"), search->choice->kernel) &&
            !hrr_map_insert(&search->kernels, hrr_note_number(note, "id")))
            return hrr_fail_memory(error);
    }
    return true;
}

static void consider(struct launch_search *search, uint64_t kernel, struct hrr_position position)
{
    bool wants_last = search->choice->by == HRR_CHOOSE_LAST;

    if (!wants_last && !hrr_map_find(&search->kernels, kernel))
        return;
    if (search->matches++ == search->choice->number || wants_last)
        search->found = position;
}

static bool take_call(struct launch_search *search, const struct hrr_meaning *meaning,
                      const struct hrr_call *call, struct hrr_error *error)
{
    struct hrr_graph_listing listing = {0};
    struct hrr_operation operation;

    if (!hrr_model_read(&search->model, meaning, call, &operation, error) ||
        !hrr_model_pass(&search->model, &operation, error))
        return false;
    if (operation.order.captured || (call->returned && operation.failed))
        return true;
    if (meaning->effect == HRR_EFFECT_LAUNCH)
        consider(search, operation.kernel, (struct hrr_position){call->index, HRR_NO_NODE});
    if (meaning->effect == HRR_EFFECT_LAUNCH_GRAPH &&
        !hrr_graphs_list(&search->model.graphs, operation.exec, &listing, error))
        return false;
    for (size_t i = 0; i < listing.count; i++) {
        if (listing.nodes[i].kind == HRR_WORK_KERNEL && listing.nodes[i].enabled)
            consider(search, listing.nodes[i].kernel, (struct hrr_position){call->index, i + 1});
    }
    return true;
}

static bool read_calls(struct launch_search *search, struct hrr_error *error)
{
    struct hrr_meaning *meanings = hrr_meanings_load(search->process, error);
    struct hrr_reader *reader = meanings ? hrr_reader_open(search->process, error) : NULL;
    bool succeeded = reader != NULL;
    const struct hrr_call *call;

    while (succeeded && (succeeded = hrr_reader_skim(reader, &call, error)) && call) {
        const struct hrr_meaning *meaning = &meanings[call->api_index];

        succeeded = !meaning->effect ||
                    (hrr_reader_decode(reader, error) && take_call(search, meaning, call, error));
    }
    hrr_reader_close(reader);
    hrr_model_free(&search->model);
    free(meanings);
    return succeeded;
}

bool hrr_choose_launch(const struct hrr_process *process, const struct hrr_launch_choice *choice,
                       struct hrr_position *position, struct hrr_error *error)
{
    struct launch_search search = {process, choice, .found.index = HRR_NO_CALL};

    *position = choice->position;
    if (choice->by == HRR_CHOOSE_POSITION)
        return true;

    bool succeeded = find_kernels(&search, error) && read_calls(&search, error);
    hrr_map_free(&search.kernels);
    *position = search.found;
    if (!succeeded || search.found.index != HRR_NO_CALL)
        return succeeded;
    if (choice->by == HRR_CHOOSE_LAST)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND, "--isolate: the archive launches no kernel");
    if (search.matches == 0)
        return hrr_fail(error, HRR_ERROR_NOT_FOUND,
                        "--isolate: the archive launches no kernel called '%.300s'; hrr-archive "
                        "info lists its kernels",
                        choice->kernel);
    return hrr_fail(error, HRR_ERROR_NOT_FOUND,
                    "--isolate: the launches of '%.300s' go from #0 to #%" PRIu64, choice->kernel,
                    search.matches - 1);
}

bool hrr_choose_last_launch(const char *path, struct hrr_position *position)
{
    struct hrr_archive *archive = hrr_archive_open(path, 0, NULL);
    struct hrr_process *process = archive ? hrr_process_open(archive, 0, NULL) : NULL;
    bool is_found =
        process && hrr_choose_launch(process, &(struct hrr_launch_choice){.by = HRR_CHOOSE_LAST},
                                     position, NULL);

    hrr_process_close(process);
    hrr_archive_close(archive);
    return is_found;
}
