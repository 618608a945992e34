#include "runtime/interpose/survey.h"

#include "common/array.h"
#include "common/buffer.h"
#include "model/api/lookup.h"
#include "runtime/caveat.h"
#include "runtime/interpose/hip_library.h"
#include "runtime/interpose/libraries.h"
#include "runtime/session.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

atomic_bool hrr_survey_is_due = true;
HRR_THREAD_LOCAL size_t hrr_survey_own_load;
_Atomic size_t hrr_survey_latest_load;

static atomic_bool any_new_namespace;

/* Libraries that move data in and out of device memory through the driver or a network card. */
static const struct {
    const char *file;
    const char *name;
} transports[] = {
    {"libuct_rocm.so", "UCX's ROCm transport"},
    {"libmpi_gtl_hsa.so", "Cray MPICH's GPU transport"},
    {"librocshmem.so", "rocSHMEM"},
    {"librccl-net", "RCCL's network plugin"},
    {"libhipfile.so", "hipFile"},
};

/* Gathered under the loader's lock, and reported outside it. */
struct findings {
    size_t first_loaded;
    size_t hip_copies;
    bool has_openmp;
    bool has_rocr;
    bool transport_is_loaded[HRR_COUNT(transports)];
    struct hrr_buffer names; /* each with its NUL */
};

static void add_name(struct findings *findings, const char *name)
{
    hrr_buffer_append(&findings->names, name, strlen(name) + 1);
}

static void report_names(struct findings *findings, void (*report)(const char *name))
{
    const char *names = (const char *)findings->names.data;

    for (size_t at = 0; at < findings->names.size; at += strlen(names + at) + 1)
        report(names + at);
    if (findings->names.failed)
        hrr_capture_out_of_memory();
    hrr_buffer_free(&findings->names);
}

void hrr_survey_report_unknown(const char *function)
{
    hrr_capture_blind_spot("unknown_function",
                           "the program uses %s, which this build of hrr does not know, so calls "
                           "to it are not recorded: upgrade hrr",
                           function);
}

void hrr_survey_report_second_copy(void)
{
    hrr_capture_blind_spot("second_runtime",
                           "a second copy of HIP is loaded, and its calls are not recorded: make "
                           "the program load only one libamdhip64");
}

static void report_deep_bound(const char *library)
{
    hrr_capture_blind_spot("deep_bind",
                           "%s was loaded with RTLD_DEEPBIND, so its HIP calls are not recorded: "
                           "load it without that flag",
                           library);
}

static bool inspect(const struct hrr_library *library, void *context)
{
    struct findings *findings = context;

    findings->hip_copies += hrr_library_is_hip(library);
    for (size_t i = 0; i < HRR_COUNT(transports); i++) {
        if (strncmp(library->name, transports[i].file, strlen(transports[i].file)) == 0)
            findings->transport_is_loaded[i] = true;
    }
    for (size_t i = 0; hrr_hip_exports_any_unknown() && i < library->symbols.import_bound; i++) {
        const char *name = hrr_symbols_import(&library->symbols, i);

        if (name && hrr_hip_exports_unknown(name))
            add_name(findings, name);
    }
    return true;
}

void hrr_survey(void)
{
    struct findings findings = {0};

    hrr_survey_is_due = false;
    hrr_survey_after_load();
    hrr_libraries_visit(inspect, &findings);
    report_names(&findings, hrr_survey_report_unknown);
    if (findings.hip_copies > 1)
        hrr_survey_report_second_copy();
    for (size_t i = 0; i < HRR_COUNT(transports); i++) {
        if (findings.transport_is_loaded[i])
            hrr_capture_caveat(
                "transport",
                "%s is loaded, and what it writes to device memory is not recorded: if the replay "
                "differs, record with the transport's direct GPU access turned off",
                transports[i].name);
    }
}

static bool inspect_loaded(const struct hrr_library *library, void *context)
{
    struct findings *findings = context;
    bool is_hip = hrr_library_is_hip(library);

    findings->hip_copies += is_hip;
    for (size_t i = 0;
         !is_hip && library->index >= findings->first_loaded && i < library->symbols.import_bound;
         i++) {
        const char *name = hrr_symbols_import(&library->symbols, i);

        if (name && hrr_symbol_looks_like_hip(name) && hrr_function_find(name) >= 0) {
            add_name(findings, library->name);
            break;
        }
    }
    return true;
}

/* The loader shows us no other namespace, but the kernel shows every mapping. */
static size_t count_mapped_copies(void)
{
    FILE *maps = fopen("/proc/self/maps", "rce");
    char line[PATH_MAX + 128];
    size_t count = 0;

    if (!maps)
        return SIZE_MAX;
    while (fgets(line, sizeof line, maps))
        count += strstr(line, " r-xp ") && strstr(line, "/libamdhip64");
    fclose(maps);
    return count;
}

void hrr_survey_after_load(void)
{
    size_t own = hrr_survey_own_load;
    struct findings findings = {.first_loaded = own ? own : hrr_survey_latest_load};
    int saved_errno = errno;

    if (!findings.first_loaded)
        return;
    hrr_survey_own_load = 0;
    atomic_compare_exchange_strong(&hrr_survey_latest_load, &own, 0);
    hrr_libraries_visit(inspect_loaded, &findings);
    report_names(&findings, report_deep_bound);
    if (any_new_namespace && count_mapped_copies() > findings.hip_copies)
        hrr_capture_blind_spot(
            "namespace",
            "HIP was loaded with dlmopen, where its calls are not recorded: load it with dlopen");
    errno = saved_errno;
}

void hrr_survey_before_load(bool deep_bound, bool in_new_namespace)
{
    hrr_survey_after_load();
    hrr_survey_is_due = true;
    if (in_new_namespace)
        any_new_namespace = true;
    if ((deep_bound || in_new_namespace) && hrr_session_is_wanted())
        hrr_survey_own_load = hrr_libraries_count();
    hrr_survey_latest_load = hrr_survey_own_load;
}

static bool look_for_offload(const struct hrr_library *library, void *context)
{
    struct findings *findings = context;

    findings->has_openmp |= strstr(library->name, "libomptarget") != NULL;
    findings->has_rocr |= strstr(library->name, "libhsa-runtime64") != NULL;
    return true;
}

/* Such a program may make no HIP call at all. */
static void report_offload(void)
{
    struct findings findings = {0};

    hrr_libraries_visit(look_for_offload, &findings);
    if (findings.has_openmp && findings.has_rocr)
        hrr_capture_blind_spot(
            "openmp", "OpenMP's runtime gives the GPU work through HSA and not HIP, so that work "
                      "is not recorded; a replay can check only the program's HIP calls");
}

void hrr_survey_at_exit(void)
{
    hrr_survey_after_load();
    if (hrr_session_is_wanted())
        report_offload();
    /* Whether due or not: another thread's survey may have come just before a load was done. */
    if (hrr_capture_writer())
        hrr_survey();
}

void hrr_survey_after_fork(void)
{
    hrr_survey_is_due = true;
}
