/* Start-up, and questions about the system as a whole. */
#include "common/array.h"
#include "common/log.h"
#include "softgpu/abi/loader.h"
#include "softgpu/answer.h"
#include "softgpu/config.h"
#include "softgpu/engine/service.h"
#include "softgpu/loader/code.h"

#define TICKS_PER_SECOND 1000000000

static enum hsa_status start_status = HSA_FAILED;

static void start(void)
{
    struct hrr_error error;

    hrr_log_set_program("hrr-softgpu");
    if (!hrr_softgpu_config_load(&hrr_softgpu, &error) || !hrr_services_start(&error)) {
        hrr_log_error("%s", error.message);
        return;
    }
    hrr_agents_init();
    pthread_atfork(NULL, NULL, hrr_space_after_fork);
    start_status = HSA_OK;
}

enum hsa_status hsa_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, start);
    return start_status;
}

/* Nothing is torn down: a program's destructors may still free memory, and kernels may still run.
 */
enum hsa_status hsa_shut_down(void)
{
    return HSA_OK;
}

enum hsa_status hsa_status_string(enum hsa_status status, const char **text)
{
    static const struct {
        enum hsa_status status;
        const char *text;
    } texts[] = {
        {HSA_OK, "success"},
        {HSA_FAILED, "the software GPU could not do it"},
        {HSA_BAD_ARGUMENT, "invalid argument"},
        {HSA_BAD_ALLOCATION, "invalid allocation"},
        {HSA_BAD_AGENT, "invalid agent"},
        {HSA_BAD_SIGNAL, "invalid signal"},
        {HSA_OUT_OF_RESOURCES, "out of memory or threads"},
        {HSA_INCOMPATIBLE, "the code object is for another GPU"},
        {HSA_BAD_CODE_OBJECT, "invalid code object"},
        {HSA_BAD_SYMBOL_NAME, "no such symbol"},
        {HSA_VARIABLE_UNDEFINED, "the code object needs an undefined symbol"},
        {HSA_BAD_IMAGE_FORMAT, "unsupported image format"},
        {HSA_BAD_IMAGE_SIZE, "unsupported image size"},
        {HSA_BAD_IMAGE_PITCH, "unsupported image pitch"},
    };

    *text = "unknown status";
    for (size_t i = 0; i < HRR_COUNT(texts); i++) {
        if (texts[i].status == status)
            *text = texts[i].text;
    }
    return HSA_OK;
}

enum hsa_status hsa_system_get_info(enum hsa_system_attribute attribute, void *answer)
{
    switch (attribute) {
    case HSA_SYSTEM_VERSION_MAJOR:
    case HSA_SYSTEM_VERSION_MINOR:
    case HSA_SYSTEM_AMD_VERSION_MAJOR:
    case HSA_SYSTEM_AMD_VERSION_MINOR:
        return hrr_answer_u16(answer, 1);
    case HSA_SYSTEM_TIMESTAMP:
        return hrr_answer_u64(answer, hrr_now());
    case HSA_SYSTEM_TIMESTAMP_FREQUENCY:
        return hrr_answer_u64(answer, TICKS_PER_SECOND);
    case HSA_SYSTEM_LONGEST_WAIT:
        return hrr_answer_u64(answer, HRR_NEVER);
    case HSA_SYSTEM_HAS_SHARED_MEMORY:
    case HSA_SYSTEM_HAS_VIRTUAL_MEMORY:
        return hrr_answer_bool(answer, true);
    case HSA_SYSTEM_SHARES_ALL_MEMORY:
    case HSA_SYSTEM_HAS_XNACK:
        return hrr_answer_bool(answer, hrr_softgpu.xnack);
    case HSA_SYSTEM_HAS_MWAITX:
    case HSA_SYSTEM_HAS_DMABUF:
        return hrr_answer_bool(answer, false);
    }
    return HSA_BAD_ARGUMENT;
}

enum hsa_status hsa_system_extension_supported(uint16_t extension, uint16_t major,
                                               uint16_t minor HSA_UNUSED, bool *supported)
{
    return hrr_answer_bool(supported, major == 1 && (extension == HSA_EXTENSION_IMAGES ||
                                                     extension == HSA_EXTENSION_LOADER));
}

static enum hsa_status query_host_address(uint64_t address, const void **host)
{
    *host = hrr_code_host_address(address);
    return *host ? HSA_OK : HSA_BAD_ARGUMENT;
}

enum hsa_status hsa_system_get_major_extension_table(uint16_t extension, uint16_t major,
                                                     size_t size, void *table)
{
    static const struct hsa_loader_table loader = {query_host_address};

    if (extension != HSA_EXTENSION_LOADER || major != 1 || size < sizeof(loader))
        return HSA_BAD_ARGUMENT;
    memset(table, 0, size);
    return hrr_answer_bytes(table, &loader, sizeof(loader));
}
