#include "codegen/join/api.h"

#include <string.h>

struct hrr_origin hrr_api_origin(const struct hrr_api_function *function)
{
    if (function->own)
        return function->own->origin;
    return function->forms[function->newest].definition->origin;
}

void hrr_api_count_classes(const struct hrr_api *api, size_t counts[HRR_CLASS_LIMIT])
{
    memset(counts, 0, HRR_CLASS_LIMIT * sizeof(*counts));
    for (size_t i = 0; i < api->functions.count; i++)
        counts[((const struct hrr_api_function *)api->functions.items[i])->replay_class]++;
}

size_t hrr_api_nearest_form(const struct hrr_api *api, const struct hrr_api_function *function,
                            size_t release)
{
    while (release < api->models.count && !function->forms[release].definition)
        release++;
    return release < api->models.count ? release : function->newest;
}
