#include "archive/tool/survey.h"

#include "archive/tool/values.h"
#include "common/array.h"

#include <stdlib.h>
#include <string.h>

enum {
    IN_FLIGHT_KEPT = 1024
};

struct surveyor {
    struct hrr_survey *survey;
    const struct hrr_request *request;
    const struct hrr_map *exports;
    struct hrr_meaning *meanings;
    struct hrr_map launches; /* by kernel */
    struct hrr_map verified; /* offsets of payloads, to the low halves of their hashes */
};

static bool discard(const void *data, size_t size, uint64_t offset, void *context,
                    struct hrr_error *error)
{
    (void)data, (void)size, (void)offset, (void)context, (void)error;
    return true;
}

static bool verify(const struct hrr_payload *payload, const char *name, void *context,
                   struct hrr_error *error)
{
    struct surveyor *surveyor = context;
    struct hrr_map_entry *entry = hrr_map_insert(&surveyor->verified, payload->offset);

    (void)name;
    if (!entry)
        return hrr_fail_memory(error);
    if (entry->number == payload->hash_low && entry->number != 0)
        return true;
    entry->number = payload->hash_low;
    return hrr_payload_stream(surveyor->survey->process, payload, discard, NULL, error);
}

static bool count_launch(struct surveyor *surveyor, const struct hrr_call *call,
                         struct hrr_error *error)
{
    struct hrr_map_entry *entry = hrr_map_insert(&surveyor->launches, hrr_call_kernel(call));

    if (!entry)
        return hrr_fail_memory(error);
    entry->number++;
    surveyor->survey->launches++;
    return true;
}

static bool count_uncertain(const struct hrr_payload *payload, const char *name, void *context,
                            struct hrr_error *error)
{
    struct hrr_survey *survey = context;

    (void)error;
    if (hrr_is_uncertain(name)) {
        survey->uncertain_writes++;
        survey->uncertain_bytes += payload->size;
    }
    return true;
}

static bool keep_in_flight(struct hrr_survey *survey, const struct hrr_reader *reader,
                           struct hrr_error *error)
{
    size_t count = survey->in_flight_count;

    survey->calls_in_flight++;
    if (count == IN_FLIGHT_KEPT)
        return true;
    if (!HRR_ARRAY_RESERVE(survey->in_flight, survey->in_flight_capacity, count + 1))
        return hrr_fail_memory(error);
    survey->in_flight[count] = hrr_reader_keep(reader, error);
    survey->in_flight_count += survey->in_flight[count] != NULL;
    return survey->in_flight[count] != NULL;
}

/* Most calls are only counted, which is what makes this fast. */
static bool take_call(struct surveyor *surveyor, struct hrr_reader *reader,
                      const struct hrr_call *call, struct hrr_error *error)
{
    struct hrr_survey *survey = surveyor->survey;
    unsigned effect = surveyor->meanings[call->api_index].effect;
    const struct hrr_function *function = surveyor->meanings[call->api_index].function;
    bool may_be_refused = hrr_function_obstacle(function).reason != NULL;
    bool may_have_data = effect != HRR_EFFECT_NONE && effect != HRR_EFFECT_CONFIGURE_LAUNCH;
    bool verifies = surveyor->request->verify;

    survey->calls++;
    survey->apis.items[call->api_index].count++;
    survey->graph_launches += effect == HRR_EFFECT_LAUNCH_GRAPH;
    if (call->thread >= survey->threads)
        survey->threads = call->thread + 1;
    if (call->entry_ns + call->duration_ns > survey->end_ns)
        survey->end_ns = call->entry_ns + call->duration_ns;
    if (!may_have_data && call->returned && !verifies && !may_be_refused)
        return true;
    if (!hrr_reader_decode(reader, error))
        return false;
    hrr_visit_call_payloads(call, count_uncertain, survey, NULL);
    hrr_forecast_call(&survey->forecast, function, call, surveyor->exports);
    return (effect != HRR_EFFECT_LAUNCH || count_launch(surveyor, call, error)) &&
           (call->returned || keep_in_flight(survey, reader, error)) &&
           (!verifies || hrr_visit_call_payloads(call, verify, surveyor, error));
}

static bool overlook(struct surveyor *surveyor, const struct hrr_error *error)
{
    if (!hrr_survey_is_damaged(surveyor->survey))
        surveyor->survey->damage = *error;
    return hrr_overlook(surveyor->request, error);
}

static bool take_calls(struct surveyor *surveyor, struct hrr_error *error)
{
    struct hrr_reader *reader = hrr_reader_open(surveyor->survey->process, error);
    const struct hrr_call *call;
    bool ok = reader != NULL;

    while (ok) {
        if (!hrr_reader_skim(reader, &call, error))
            ok = overlook(surveyor, error);
        else if (call)
            ok = take_call(surveyor, reader, call, error) || overlook(surveyor, error);
        else
            break;
    }
    hrr_reader_close(reader);
    return ok;
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(((const struct hrr_name_count *)first)->name,
                  ((const struct hrr_name_count *)second)->name);
}

static int compare_counts(const void *first, const void *second)
{
    const struct hrr_name_count *a = first, *b = second;

    return a->count != b->count ? (a->count < b->count ? 1 : -1) : compare_names(a, b);
}

/* Merges equal names, since many modules may have a kernel of one name, and drops zeros. */
static void rank(struct hrr_tallies *tallies)
{
    struct hrr_name_count *items = tallies->items;
    size_t kept = 0;

    qsort(items, tallies->count, sizeof *items, compare_names);
    for (size_t i = 0; i < tallies->count; i++) {
        if (kept > 0 && compare_names(&items[kept - 1], &items[i]) == 0)
            items[kept - 1].count += items[i].count;
        else if (items[i].count > 0)
            items[kept++] = items[i];
    }
    tallies->count = kept;
    qsort(items, kept, sizeof *items, compare_counts);
}

static bool tally_kernels(struct surveyor *surveyor, struct hrr_error *error)
{
    struct hrr_tallies *kernels = &surveyor->survey->kernels;
    const struct hrr_map *launches = &surveyor->launches;

    kernels->items = calloc(launches->count + 2, sizeof *kernels->items);
    if (!kernels->items)
        return hrr_fail_memory(error);
    for (const struct hrr_map_entry *entry = hrr_map_next(launches, NULL); entry;
         entry = hrr_map_next(launches, entry))
        kernels->items[kernels->count++] = (struct hrr_name_count){
            hrr_symbol_of(surveyor->survey->process, "kernel", entry->key), entry->number};
    rank(kernels);
    return true;
}

bool hrr_survey_take(struct hrr_survey *survey, const struct hrr_request *request,
                     const struct hrr_process *process, const struct hrr_map *exports,
                     struct hrr_error *error)
{
    const struct hrr_process_info *info = hrr_process_info(process);
    struct surveyor surveyor = {.survey = survey, .request = request, .exports = exports};
    bool ok;

    *survey = (struct hrr_survey){.process = process, .forecast.text = "yes"};
    if (info->damage)
        hrr_fail(&survey->damage, HRR_ERROR_INVALID, "%s", info->damage);
    survey->apis.items = calloc((size_t)info->api_count + 1, sizeof *survey->apis.items);
    if (!survey->apis.items)
        return hrr_fail_memory(error);
    for (; survey->apis.count < info->api_count; survey->apis.count++)
        survey->apis.items[survey->apis.count].name = info->api_names[survey->apis.count];
    surveyor.meanings = hrr_meanings_load(process, error);
    ok = surveyor.meanings && take_calls(&surveyor, error) && tally_kernels(&surveyor, error) &&
         (!request->verify || hrr_visit_payloads(&info->notes, verify, &surveyor, error) ||
          overlook(&surveyor, error));
    survey->complete = info->complete && !hrr_survey_is_damaged(survey);
    rank(&survey->apis);
    hrr_forecast_process(&survey->forecast, process);
    if (hrr_survey_is_damaged(survey))
        survey->forecast = hrr_damaged_forecast;
    hrr_map_free(&surveyor.launches);
    hrr_map_free(&surveyor.verified);
    free(surveyor.meanings);
    return ok;
}

void hrr_survey_free(struct hrr_survey *survey)
{
    for (size_t i = 0; i < survey->in_flight_count; i++)
        free(survey->in_flight[i]);
    free(survey->in_flight);
    free(survey->apis.items);
    free(survey->kernels.items);
}
