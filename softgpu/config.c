#include "softgpu/config.h"

#include "common/buffer.h"
#include "common/number.h"

#include <stdlib.h>
#include <string.h>

#define MIB (UINT64_C(1) << 20)

struct hrr_softgpu_config hrr_softgpu;
struct hrr_gpu_variation hrr_softgpu_variation;

static bool parse_count(const char *text, uint32_t least, uint32_t most, uint32_t *count,
                        struct hrr_error *error)
{
    uint64_t number;

    if (!hrr_number_parse(text, least, most, &number, error))
        return false;
    *count = (uint32_t)number;
    return true;
}

static bool parse_switch(const char *text, bool *is_on, struct hrr_error *error)
{
    *is_on = strcmp(text, "1") == 0;
    if (!*is_on && strcmp(text, "0") != 0)
        return hrr_fail(error, HRR_ERROR_INVALID, "'%s' is neither 0 nor 1", text);
    return true;
}

static bool skip(const char **text, const char *prefix)
{
    size_t length = strlen(prefix);

    if (strncmp(*text, prefix, length) != 0)
        return false;
    *text += length;
    return true;
}

static bool parse_features(struct hrr_softgpu_config *config, const char *text)
{
    config->sramecc = true;
    config->xnack = false;
    while (*text) {
        bool *feature = NULL;

        if (skip(&text, ":sramecc"))
            feature = &config->sramecc;
        else if (skip(&text, ":xnack"))
            feature = &config->xnack;
        if (!feature || (*text != '+' && *text != '-'))
            return false;
        *feature = *text++ == '+';
    }
    return true;
}

static bool parse_arch(struct hrr_softgpu_config *config, const char *text, struct hrr_error *error)
{
    struct hrr_buffer names = {0};

    for (const struct hrr_isa_processor *arch = hrr_isa_processors; arch->name; arch++) {
        const char *rest = text;

        if (skip(&rest, arch->name) && parse_features(config, rest)) {
            config->arch = arch;
            return true;
        }
    }
    for (const struct hrr_isa_processor *arch = hrr_isa_processors; arch->name; arch++)
        hrr_buffer_printf(&names, "%s, ", arch->name);
    hrr_fail(error, HRR_ERROR_UNSUPPORTED,
             "the architecture '%s' is not supported: the software GPU runs %swith features as in "
             "gfx90a:sramecc+:xnack-",
             text, hrr_buffer_text(&names));
    hrr_buffer_free(&names);
    return false;
}

static bool parse_memory(struct hrr_softgpu_config *config, const char *text,
                         struct hrr_error *error)
{
    if (!hrr_size_parse(text, &config->memory, error))
        return false;
    if (config->memory < 64 * MIB || config->memory > MIB * MIB)
        return hrr_fail(error, HRR_ERROR_INVALID, "'%s' is not a size from 64M to 1T", text);
    return true;
}

static bool parse_gpus(struct hrr_softgpu_config *config, const char *text, struct hrr_error *error)
{
    return parse_count(text, 1, HRR_SOFTGPU_MAX_GPUS, &config->gpus, error);
}

static bool parse_units(struct hrr_softgpu_config *config, const char *text,
                        struct hrr_error *error)
{
    return parse_count(text, 1, 1024, &config->compute_units, error);
}

static bool parse_delay(struct hrr_softgpu_config *config, const char *text,
                        struct hrr_error *error)
{
    return parse_count(text, 0, 10000000, &config->delay_us, error);
}

static bool parse_order(struct hrr_softgpu_config *config, const char *text,
                        struct hrr_error *error)
{
    return parse_switch(text, &config->is_ordered, error);
}

static bool parse_shuffle(struct hrr_softgpu_config *config, const char *text,
                          struct hrr_error *error)
{
    return parse_count(text, 0, UINT32_MAX, &config->shuffle, error);
}

static bool parse_bar(struct hrr_softgpu_config *config, const char *text, struct hrr_error *error)
{
    return parse_switch(text, &config->has_large_bar, error);
}

static bool parse_inline(struct hrr_softgpu_config *config, const char *text,
                         struct hrr_error *error)
{
    return parse_switch(text, &config->inline_packets, error);
}

static bool parse_dump(struct hrr_softgpu_config *config, const char *text, struct hrr_error *error)
{
    return realpath(text, config->dump_folder) || hrr_fail_errno(error, "cannot use '%s'", text);
}

const struct hrr_softgpu_option hrr_softgpu_options[HRR_SOFTGPU_OPTION_COUNT] = {
    {"gpus", "HRR_SOFTGPU_GPUS", true, parse_gpus},
    {"arch", "HRR_SOFTGPU_ARCH", true, parse_arch},
    {"memory", "HRR_SOFTGPU_MEMORY", true, parse_memory},
    {"compute-units", "HRR_SOFTGPU_COMPUTE_UNITS", true, parse_units},
    {"ordered", "HRR_SOFTGPU_ORDERED", false, parse_order},
    {"shuffle", "HRR_SOFTGPU_SHUFFLE", true, parse_shuffle},
    {"delay", "HRR_SOFTGPU_DELAY", true, parse_delay},
    {"large-bar", "HRR_SOFTGPU_LARGE_BAR", false, parse_bar},
    {"inline", "HRR_SOFTGPU_INLINE", false, parse_inline},
    {"dump-code", "HRR_SOFTGPU_DUMP_CODE", true, parse_dump},
};

bool hrr_softgpu_config_load(struct hrr_softgpu_config *config, struct hrr_error *error)
{
    *config = (struct hrr_softgpu_config){
        .gpus = 1,
        .arch = hrr_isa_processors,
        .sramecc = true,
        .memory = 8192 * MIB,
        .compute_units = 4,
    };
    for (size_t i = 0; i < HRR_SOFTGPU_OPTION_COUNT; i++) {
        const struct hrr_softgpu_option *option = &hrr_softgpu_options[i];
        const char *text = getenv(option->variable);

        if (text && *text && !option->parse(config, text, error))
            return hrr_fail_within(error, "%s", option->variable);
    }
    return true;
}
