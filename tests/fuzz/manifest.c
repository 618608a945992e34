/* Any manifest is refused, or gives output. The models are the generator's tiny project's. */
#include "codegen/base/text.h"
#include "codegen/emit/emit.h"
#include "codegen/join/join.h"
#include "tests/fuzz/fuzz.h"

#define MODELS "tests/codegen/fixtures/tiny/generated/models/"

static void add_model(struct hrr_list *models, const char *release)
{
    const char *path = hrr_pool_printf(MODELS "%s.txt", release);
    const char *text = hrr_text_read(path, NULL);

    REQUIRE(text);
    hrr_list_add(models, hrr_model_parse(path, release, text));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hrr_manifest manifest = {0};
    struct hrr_list models = {0};

    hrr_manifest_add(&manifest, "fuzz.yaml", hrr_pool_slice((const char *)data, size));
    REQUIRE(!manifest.unreadable || hrr_refusal_count() > 0);
    if (!manifest.unreadable) {
        struct hrr_index accepted = {0};
        struct hrr_draft draft = {0};
        const struct hrr_api *api;

        hrr_index_put(&accepted, "hipTake", NULL);
        add_model(&models, "1.0.0");
        add_model(&models, "2.0.0");
        api = hrr_api_join(&manifest, models, &accepted, &draft);
        if (hrr_refusal_count() == 0) {
            struct hrr_index outputs = hrr_emit_all(api, NULL);

            REQUIRE(hrr_index_get(&outputs, HRR_SCHEMA_PATH));
        }
    }
    hrr_refusals_forget();
    hrr_pool_release();
    return 0;
}
