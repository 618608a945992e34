#include "archive/notes.h"
#include "archive/tool/command.h"
#include "archive/tool/show.h"
#include "common/demangle/demangle.h"
#include "common/log.h"
#include "common/map.h"
#include "model/model.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

struct dump {
    const struct hrr_request *request;
    bool many_processes;
    bool wrote;
    struct hrr_buffer out;
    /* Of the process in hand. */
    struct hrr_show show;
    struct hrr_meaning *meanings;
    bool *chosen_apis;
    struct hrr_map chosen_kernels;
    struct hrr_places places;
    bool follows_graphs;
    struct hrr_model model;
    uint64_t exec; /* that the present call names */
};

static bool matches_function(const struct hrr_patterns *patterns, const char *api)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (fnmatch(patterns->items[i], api, 0) == 0)
            return true;
    }
    return patterns->count == 0;
}

static bool matches_kernel(const struct hrr_patterns *patterns, const char *symbol)
{
    for (size_t i = 0; i < patterns->count; i++) {
        if (hrr_demangle_matches(symbol, patterns->items[i]) ||
            fnmatch(patterns->items[i], hrr_demangle(symbol).text, 0) == 0)
            return true;
    }
    return false;
}

static bool choose(struct dump *dump, const struct hrr_process_info *info, struct hrr_error *error)
{
    const struct hrr_value *note = NULL;

    dump->chosen_apis = calloc((size_t)info->api_count + 1, sizeof *dump->chosen_apis);
    if (!dump->chosen_apis)
        return hrr_fail_memory(error);
    for (uint32_t i = 0; i < info->api_count; i++)
        dump->chosen_apis[i] = matches_function(&dump->request->functions, info->api_names[i]);
    while ((note = hrr_value_find_next(&info->notes, "kernel", note))) {
        if (matches_kernel(&dump->request->kernels, hrr_note_text(note, "name")) &&
            !hrr_map_insert(&dump->chosen_kernels, hrr_note_number(note, "id")))
            return hrr_fail_memory(error);
    }
    return true;
}

static bool is_chosen_kernel(const struct dump *dump, uint64_t kernel)
{
    return dump->request->kernels.count == 0 || hrr_map_find(&dump->chosen_kernels, kernel);
}

static void write_text(struct dump *dump, const struct hrr_call *call,
                       const struct hrr_graph_listing *listing)
{
    struct hrr_buffer *out = &dump->out;

    if (dump->many_processes)
        hrr_buffer_printf(out, "[pid %" PRIu32 "] ", hrr_process_info(dump->show.process)->pid);
    hrr_buffer_printf(out, "%" PRIu64 " [t%" PRIu32 "] ", call->index, call->thread);
    if (dump->request->times)
        hrr_buffer_printf(out, "%.6f ", (double)call->entry_ns / 1e9);
    hrr_show_call(&dump->show, call);
    if (dump->request->times && call->returned)
        hrr_buffer_printf(out, " <%.9f>", (double)call->duration_ns / 1e9);
    hrr_buffer_append_text(out, "\n");
    if (listing && listing->doubt)
        hrr_buffer_printf(out, "    these nodes may not be exact: %s\n", listing->doubt);
    for (size_t i = 0; listing && i < listing->count; i++) {
        const struct hrr_graph_node *node = &listing->nodes[i];
        const struct hrr_call *maker = node->content;

        if (!is_chosen_kernel(dump, node->kernel))
            continue;
        hrr_buffer_printf(out, "    %" PRIu64 ":%zu %s%s, set by call %" PRIu64 ": ", call->index,
                          i + 1, node->enabled ? "" : "disabled ", hrr_work_kind_name(node->kind),
                          maker->index);
        hrr_show_invocation(&dump->show, maker);
        hrr_buffer_append_text(out, "\n");
    }
}

static void write_json_nodes(struct dump *dump, const struct hrr_graph_listing *listing)
{
    struct hrr_buffer *out = &dump->out;
    const char *separator = "";

    hrr_buffer_append_text(out, ", \"nodes_doubt\": ");
    hrr_json_text(out, listing->doubt);
    hrr_buffer_append_text(out, ", \"nodes\": [");
    for (size_t i = 0; i < listing->count; i++) {
        const struct hrr_graph_node *node = &listing->nodes[i];
        const struct hrr_call *call = node->content;

        if (!is_chosen_kernel(dump, node->kernel))
            continue;
        hrr_buffer_printf(
            out, "%s{\"node\": %zu, \"kind\": \"%s\", \"enabled\": %s, \"set_by\": %" PRIu64 ", ",
            separator, i + 1, hrr_work_kind_name(node->kind), node->enabled ? "true" : "false",
            call->index);
        if (node->kernel != 0) {
            hrr_buffer_append_text(out, "\"kernel\": ");
            hrr_json_value(&dump->show,
                           &(struct hrr_value){.kind = HRR_VALUE_KERNEL, .number = node->kernel});
            hrr_buffer_append_text(out, ", ");
        }
        hrr_json_invocation(&dump->show, call);
        hrr_buffer_append_text(out, "}");
        separator = ", ";
    }
    hrr_buffer_append_text(out, "]");
}

static void write_json(struct dump *dump, const struct hrr_call *call,
                       const struct hrr_graph_listing *listing)
{
    hrr_buffer_append_text(&dump->out, "{");
    hrr_json_call(&dump->show, call);
    if (listing)
        write_json_nodes(dump, listing);
    hrr_buffer_append_text(&dump->out, "}\n");
}

static bool write_call(struct dump *dump, const struct hrr_call *call, struct hrr_error *error)
{
    const struct hrr_meaning *meaning = &dump->meanings[call->api_index];
    bool lists = dump->follows_graphs && meaning->effect == HRR_EFFECT_LAUNCH_GRAPH;
    bool chosen = is_chosen_kernel(dump, hrr_call_kernel(call));
    struct hrr_graph_listing listing = {0};

    if (lists && !hrr_graphs_list(&dump->model.graphs, dump->exec, &listing, error))
        return false;
    for (size_t i = 0; !chosen && i < listing.count; i++)
        chosen = is_chosen_kernel(dump, listing.nodes[i].kernel);
    if (!chosen)
        return true;
    dump->wrote = true;
    (dump->request->json ? write_json
                         : write_text)(dump, call, lists && dump->request->nodes ? &listing : NULL);
    if (dump->show.error.code == HRR_ERROR_NONE)
        return hrr_emit(&dump->out, error);
    *error = dump->show.error;
    dump->show.error.code = HRR_ERROR_NONE;
    hrr_buffer_clear(&dump->out);
    return false;
}

static bool follow(struct dump *dump, const struct hrr_meaning *meaning,
                   const struct hrr_call *call, struct hrr_error *error)
{
    struct hrr_operation operation;

    if (!hrr_model_read(&dump->model, meaning, call, &operation, error))
        return false;
    dump->exec = operation.exec;
    return hrr_model_pass(&dump->model, &operation, error);
}

static bool take_call(struct dump *dump, struct hrr_reader *reader, const struct hrr_call *call,
                      struct hrr_error *error)
{
    const struct hrr_request *request = dump->request;
    const struct hrr_meaning *meaning = &dump->meanings[call->api_index];
    bool chosen = dump->chosen_apis[call->api_index] && call->index >= request->first_index &&
                  (request->thread == HRR_ANY || request->thread == call->thread);

    /* Calls that are not shown still say what the addresses and graphs of later ones are. */
    if (!chosen && (meaning->traits & HRR_TRAIT_LOCAL))
        return true;
    if (!hrr_reader_decode(reader, error) || !hrr_places_add(&dump->places, meaning, call, error) ||
        (dump->follows_graphs && meaning->effect && !follow(dump, meaning, call, error)) ||
        (chosen && !write_call(dump, call, error)))
        return false;
    hrr_places_release(&dump->places, meaning, call);
    return true;
}

static bool dump_calls(struct dump *dump, const struct hrr_process *process,
                       struct hrr_error *error)
{
    struct hrr_reader *reader = hrr_reader_open(process, error);
    const struct hrr_call *call;
    bool ok = reader != NULL;

    while (ok && (ok = hrr_skim_requested(dump->request, reader, &call, error)) && call &&
           call->index <= dump->request->last_index)
        ok = take_call(dump, reader, call, error) || hrr_overlook(dump->request, error);
    hrr_reader_close(reader);
    return ok;
}

static bool dump_process(const struct hrr_process *process, size_t index, void *context,
                         struct hrr_error *error)
{
    struct dump *dump = context;
    const struct hrr_request *request = dump->request;
    bool ok;

    (void)index;
    dump->places = (struct hrr_places){.process = process};
    dump->chosen_kernels = (struct hrr_map){0};
    dump->chosen_apis = NULL;
    dump->show = (struct hrr_show){.out = &dump->out,
                                   .process = process,
                                   .places = &dump->places,
                                   .payloads = request->payloads};
    dump->meanings = hrr_meanings_load(process, error);
    dump->follows_graphs = request->nodes || request->kernels.count > 0;
    dump->model = (struct hrr_model){.graphs = {.keep = hrr_graphs_copy_call, .release = free}};
    ok = dump->meanings && choose(dump, hrr_process_info(process), error) &&
         dump_calls(dump, process, error);
    hrr_model_free(&dump->model);
    hrr_places_free(&dump->places);
    hrr_map_free(&dump->chosen_kernels);
    free(dump->chosen_apis);
    free(dump->meanings);
    return ok;
}

int hrr_run_dump(const struct hrr_request *request, struct hrr_error *error)
{
    struct hrr_archive *archive = hrr_open_requested(request, request->path, error);
    struct dump dump = {.request = request};
    bool ok;

    if (!archive)
        return HRR_EXIT_TROUBLE;
    dump.many_processes = request->pid == HRR_ANY && hrr_archive_info(archive)->process_count > 1;
    ok = hrr_visit_processes(request, archive, dump_process, &dump, error);
    if (ok && !dump.wrote)
        hrr_log_info("%s has no such calls; hrr-archive info says what it holds", request->path);
    hrr_buffer_free(&dump.out);
    hrr_archive_close(archive);
    return hrr_exit_status(ok);
}
