/* hrrgen --summary. */
#include "codegen/base/text.h"
#include "codegen/matrix/plan.h"

#include <string.h>

static void print_row(const char *name, const size_t *counts, unsigned floor, const char *title)
{
    const char *row = hrr_pool_printf("%-5s", name);
    size_t total = 0;

    for (size_t i = 0; i < HRR_CLASS_LIMIT; i++) {
        row = hrr_pool_printf("%s  %*zu", row, (int)strlen(hrr_class_names[i]), counts[i]);
        total += counts[i];
    }
    hrr_say("%s  %5zu  %4u%%  %s", row, total, floor, title);
}

void hrr_matrix_plan_print_summary(const struct hrr_matrix_plan *plan, const struct hrr_api *api)
{
    struct hrr_list classes = {(void **)hrr_class_names, HRR_CLASS_LIMIT, HRR_CLASS_LIMIT};
    size_t totals[HRR_CLASS_LIMIT];

    hrr_say("tier   %s  total  floor", hrr_text_join(classes, "  "));
    for (size_t i = 0; plan && i < plan->tiers.count; i++) {
        const struct hrr_matrix_tier *tier = plan->tiers.items[i];
        size_t counts[HRR_CLASS_LIMIT] = {0};

        for (size_t j = 0; j < api->functions.count; j++) {
            const struct hrr_api_function *function = api->functions.items[j];

            counts[function->replay_class] += plan->functions[j].tier == i;
        }
        print_row(tier->name, counts, tier->floor, tier->title);
    }
    hrr_api_count_classes(api, totals);
    print_row("all", totals, plan ? plan->floor : 0, "every function");
}
