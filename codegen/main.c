#include "codegen/base/text.h"
#include "codegen/emit/emit.h"
#include "codegen/headers/headers.h"
#include "common/file.h"

#include <string.h>

/* Regenerates generated/ in the present folder, from its models and any SDK=RELEASE given. */
int main(int argc, char **argv)
{
    struct hrr_manifest manifest = {0};
    struct hrr_list models = {0};
    struct hrr_list names = hrr_folder_names(HRR_MODEL_FOLDER);
    struct hrr_index outputs;
    const struct hrr_api *api;
    struct hrr_error error;

    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *path = hrr_pool_printf(HRR_MODEL_FOLDER "/%s", name);

        hrr_list_add(&models, hrr_model_parse(path, hrr_pool_slice(name, strlen(name) - 4),
                                              hrr_text_read(path, &error)));
    }
    for (int i = 1; i < argc; i++) {
        struct hrr_list parts = hrr_list_split(argv[i], '=');
        struct hrr_model *model = hrr_headers_parse(hrr_headers_find(parts.items[0]));

        model->release = parts.items[1];
        hrr_list_add(&models, model);
    }
    names = hrr_folder_names("manifest");
    for (size_t i = 0; i < names.count; i++) {
        const char *path = hrr_pool_printf("manifest/%s", (const char *)names.items[i]);

        hrr_manifest_add(&manifest, path, hrr_text_read(path, &error));
    }
    api = hrr_api_join(&manifest, models);
    hrr_refusals_print(stderr);
    if (hrr_refusal_count())
        return 2;
    outputs = hrr_emit_all(api);
    names = hrr_index_names(&outputs);
    for (size_t i = 0; i < names.count; i++) {
        const char *text = hrr_index_get(&outputs, names.items[i]);

        if (!hrr_file_replace(names.items[i], text, strlen(text), 0666, &error))
            return 2;
    }
    return 0;
}
