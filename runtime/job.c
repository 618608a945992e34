#include "runtime/job.h"

#include "common/array.h"
#include "common/number.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIRST_RESERVED_STEP 0xfffffff0U

/* Innermost first: srun often starts torchrun or mpirun, whose ranks are the ones that count. */
static const struct launcher {
    const char *sign; /* without this variable, the others mean something else */
    const char *rank;
    const char *world_size;
    const char *local_size;
    const char *names[4];
} launchers[] = {
    {"MASTER_ADDR",
     "RANK",
     "WORLD_SIZE",
     "LOCAL_WORLD_SIZE",
     {"TORCHELASTIC_RUN_ID", "MASTER_ADDR", "MASTER_PORT", "SLURM_JOB_ID"}},
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     NULL,
     {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"}},
    {"PMI_RANK",
     "PMI_RANK",
     "PMI_SIZE",
     "MPI_LOCALNRANKS",
     {"PMI_JOBID", "PALS_APID", "SLURM_JOB_ID", "SLURM_STEP_ID"}},
    {"SLURM_STEP_ID",
     "SLURM_PROCID",
     "SLURM_NTASKS",
     NULL,
     {"SLURM_CLUSTER_NAME", "SLURM_JOB_ID", "SLURM_STEP_ID"}},
};

static bool read_number(const char *variable, uint64_t *number)
{
    const char *text = variable ? getenv(variable) : NULL;

    return text && hrr_number_parse(text, 0, UINT32_MAX, number, NULL);
}

static void extend_name(struct hrr_launcher_job *job, const char *part)
{
    size_t length = strlen(job->name);

    if (part)
        snprintf(job->name + length, sizeof job->name - length, "%s\n", part);
}

static void name_job(struct hrr_launcher_job *job, const struct launcher *launcher)
{
    uint64_t local_size = 0;
    char session[32];

    /* No other rank will come. This may be a shell, in which each command is a run of its own. */
    if (job->world_size == 1)
        return;
    for (size_t i = 0; i < HRR_COUNT(launcher->names) && launcher->names[i]; i++)
        extend_name(job, getenv(launcher->names[i]));
    /* These launchers may name every job alike. On one machine, their process tells jobs apart. */
    if (read_number(launcher->local_size, &local_size) && local_size == job->world_size) {
        snprintf(session, sizeof session, "%d", (int)getppid());
        extend_name(job, session);
    }
}

static bool has_started_us(const struct launcher *launcher)
{
    uint64_t step = 0;

    /* The shell that salloc opens has the variables of a rank, and a step with a reserved number.
     */
    return getenv(launcher->sign) &&
           !(read_number(launcher->sign, &step) && step >= FIRST_RESERVED_STEP);
}

struct hrr_launcher_job hrr_job_from_environment(void)
{
    struct hrr_launcher_job job = {0};

    for (size_t i = 0; i < HRR_COUNT(launchers) && !job.has_rank; i++) {
        const struct launcher *launcher = &launchers[i];

        job.has_rank = has_started_us(launcher) && read_number(launcher->rank, &job.rank);
        if (job.has_rank) {
            read_number(launcher->world_size, &job.world_size);
            name_job(&job, launcher);
        }
    }
    return job;
}

static bool take_rank(const char **text, uint64_t *rank)
{
    const char *start = *text;

    for (*rank = 0; isdigit((unsigned char)**text) && *rank <= UINT32_MAX; ++*text)
        *rank = *rank * 10 + (uint64_t)(**text - '0');
    return *text != start && *rank <= UINT32_MAX;
}

/* Looks for a rank from `low` to `high`. Returns whether the list is well formed. */
static bool search_ranks(const char *text, uint64_t low, uint64_t high, bool *found)
{
    do {
        uint64_t first = 0;

        if (!take_rank(&text, &first))
            return false;
        uint64_t last = first;
        if (*text == '-') {
            text++;
            if (!take_rank(&text, &last) || last < first)
                return false;
        }
        *found |= first <= high && low <= last;
    } while (*text++ == ',');
    return text[-1] == '\0';
}

bool hrr_ranks_check(const char *ranks, struct hrr_error *error)
{
    bool found = false;

    return search_ranks(ranks, 0, 0, &found) ||
           hrr_fail(error, HRR_ERROR_INVALID, "'%s' is not a list of ranks, such as 0,2-5", ranks);
}

bool hrr_job_is_selected(const struct hrr_launcher_job *job, const char *ranks)
{
    bool found = false;

    return !ranks || (search_ranks(ranks, job->rank, job->rank, &found) && found);
}

bool hrr_job_has_selected(const struct hrr_launcher_job *job, const char *ranks)
{
    bool found = false;

    return !ranks || (search_ranks(ranks, 0, job->world_size - 1, &found) && found);
}
