#include "codegen/inputs.h"

#include "codegen/base/text.h"
#include "codegen/headers/headers.h"
#include "codegen/join/join.h"
#include "common/array.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MODEL_SUFFIX ".txt"
#define MOST_PARENTS 8

const char *hrr_root_find(void)
{
    const char *folder = ".";

    for (int i = 0; i < MOST_PARENTS; i++) {
        if (access(hrr_pool_printf("%s/manifest", folder), F_OK) == 0 &&
            access(hrr_pool_printf("%s/generated", folder), F_OK) == 0)
            return folder;
        folder = i ? hrr_pool_printf("%s/..", folder) : "..";
    }
    return ".";
}

const char *hrr_installed_headers(void)
{
    const char *const places[] = {getenv("HIP_PATH"), getenv("ROCM_PATH"), "/opt/rocm", "/usr"};

    for (size_t i = 0; i < HRR_COUNT(places); i++) {
        if (places[i] && *places[i] && hrr_headers_find(places[i]))
            return hrr_headers_find(places[i]);
    }
    return NULL;
}

static void give_up(struct hrr_inputs *inputs, const char *path, const char *reason)
{
    hrr_refuse(&(struct hrr_origin){.file = path}, "%s", reason);
    inputs->unreadable = true;
}

static const char *read_input(struct hrr_inputs *inputs, const char *path)
{
    struct hrr_error error;
    const char *text = hrr_text_read(hrr_pool_printf("%s/%s", inputs->root, path), &error);

    if (!text)
        give_up(inputs, path,
                error.code == HRR_ERROR_LIMIT ? "it is larger than 16 MiB" : error.message);
    return text;
}

/* Layouts are chosen by major and minor version, so each such series has one model. */
static const struct hrr_header_model *put_model(struct hrr_list *models,
                                                struct hrr_header_model *model)
{
    const struct hrr_header_model *replaced = NULL;
    struct hrr_list sorted = {0};
    size_t next = 0;

    while (next < models->count && hrr_model_series(models->items[next]) < hrr_model_series(model))
        hrr_list_add(&sorted, models->items[next++]);
    hrr_list_add(&sorted, model);
    if (next < models->count && hrr_model_series(models->items[next]) == hrr_model_series(model))
        replaced = models->items[next++];
    while (next < models->count)
        hrr_list_add(&sorted, models->items[next++]);
    *models = sorted;
    return replaced;
}

static void load_model(struct hrr_inputs *inputs, const char *name)
{
    const char *path = hrr_pool_printf(HRR_MODEL_FOLDER "/%s", name);
    const struct hrr_header_model *rival;
    const char *release;
    const char *text;

    if (!hrr_text_ends(name, MODEL_SUFFIX))
        return;
    release = hrr_pool_slice(name, strlen(name) - strlen(MODEL_SUFFIX));
    text = hrr_release_name_is_valid(release) ? read_input(inputs, path) : NULL;
    rival = text ? put_model(&inputs->models, hrr_model_parse(path, release, text)) : NULL;
    if (rival)
        give_up(inputs, path,
                hrr_pool_printf("%s has the same major and minor version; remove one of the two",
                                rival->release));
}

/* Their paths from the root. */
static struct hrr_list yaml_files(const struct hrr_inputs *inputs, const char *folder)
{
    struct hrr_list names = hrr_folder_names(hrr_pool_printf("%s/%s", inputs->root, folder));
    struct hrr_list paths = {0};

    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];

        if (hrr_text_ends(hrr_text_upper(name), ".YAML") ||
            hrr_text_ends(hrr_text_upper(name), ".YML"))
            hrr_list_add(&paths, hrr_pool_printf("%s/%s", folder, name));
    }
    return paths;
}

static void load_manifest(struct hrr_inputs *inputs)
{
    struct hrr_list paths = yaml_files(inputs, "manifest");

    for (size_t i = 0; i < paths.count; i++) {
        const char *text = read_input(inputs, paths.items[i]);

        if (text)
            hrr_manifest_add(&inputs->manifest, paths.items[i], text);
    }
    if (paths.count == 0)
        give_up(inputs, hrr_pool_printf("%s/manifest", inputs->root),
                "there is no .yaml file here; name the project's root with --root");
    inputs->unreadable |= inputs->manifest.unreadable;
}

static void load_plan(struct hrr_inputs *inputs)
{
    struct hrr_list paths = yaml_files(inputs, "matrix");

    for (size_t i = 0; i < paths.count; i++) {
        const char *text = read_input(inputs, paths.items[i]);
        const struct hrr_node *root = text ? hrr_node_parse(paths.items[i], text) : NULL;

        if (root)
            hrr_list_add(&inputs->plan_files, root);
        inputs->unreadable |= !root;
    }
}

void hrr_inputs_load(struct hrr_inputs *inputs, const char *root)
{
    struct hrr_list names = hrr_folder_names(hrr_pool_printf("%s/" HRR_MODEL_FOLDER, root));

    inputs->root = root;
    for (size_t i = 0; i < names.count; i++)
        load_model(inputs, names.items[i]);
    load_manifest(inputs);
    load_plan(inputs);
    inputs->baseline = hrr_baseline_read(root);
}

/* The model whose layouts a runtime of this version would get, as hrr_release_for() chooses. */
static const struct hrr_header_model *nearest_model(struct hrr_list models,
                                                    const struct hrr_header_model *fresh)
{
    const struct hrr_header_model *older = NULL;

    for (size_t i = 0; i < models.count; i++) {
        const struct hrr_header_model *model = models.items[i];

        if (hrr_model_series(model) >= hrr_model_series(fresh))
            return model->major != fresh->major && older && older->major == fresh->major ? older
                                                                                         : model;
        older = model;
    }
    return older;
}

static struct hrr_header_model *parse_sdk(struct hrr_inputs *inputs, const char *sdk)
{
    const char *include = hrr_headers_find(sdk);
    struct hrr_header_model *model = include ? hrr_headers_parse(include) : NULL;

    if (!include)
        give_up(inputs, sdk,
                "there is no hip/hip_runtime_api.h here, or in include/ or usr/include/");
    inputs->unreadable |= !model;
    return model;
}

static struct hrr_sdk_comparison *compare(struct hrr_inputs *inputs, const char *sdk,
                                          struct hrr_header_model *fresh, bool take)
{
    const struct hrr_header_model *nearest = nearest_model(inputs->models, fresh);
    struct hrr_sdk_comparison *comparison = HRR_NEW(struct hrr_sdk_comparison);

    comparison->include = sdk;
    comparison->version = fresh->version;
    comparison->taken = take;
    comparison->undeclared_slots = fresh->undeclared_slots;
    if (nearest) {
        comparison->nearest = nearest->release;
        comparison->changes = hrr_model_compare(nearest, fresh);
    }
    hrr_list_add(&inputs->comparisons, comparison);
    if (take)
        put_model(&inputs->models, fresh);
    return comparison;
}

void hrr_inputs_refresh(struct hrr_inputs *inputs, const char *sdk)
{
    struct hrr_header_model *fresh = parse_sdk(inputs, sdk);
    const struct hrr_header_model *nearest = fresh ? nearest_model(inputs->models, fresh) : NULL;
    bool has_model = nearest && hrr_text_is(nearest->version, fresh->version);

    if (has_model)
        fresh->release = nearest->release;
    if (fresh)
        compare(inputs, sdk, fresh, has_model);
}

static bool names_series(const char *release, const struct hrr_header_model *model)
{
    return hrr_release_name_is_valid(release) &&
           hrr_release_series(release) == hrr_model_series(model);
}

/* ROCm keeps its release in .info/version, and scripts/fetch-sdks in version. */
static const char *release_of(const char *sdk, const struct hrr_header_model *model)
{
    static const char *const places[] = {"version", ".info/version", "../.info/version",
                                         "../version", "../../version"};

    for (size_t i = 0; i < HRR_COUNT(places); i++) {
        const char *text = hrr_text_read(hrr_pool_printf("%s/%s", sdk, places[i]), NULL);
        const char *release = text ? hrr_pool_slice(text, strspn(text, "0123456789.")) : "";

        if (names_series(release, model))
            return release;
    }
    return model->version;
}

void hrr_inputs_add_sdk(struct hrr_inputs *inputs, const char *sdk, const char *release)
{
    struct hrr_header_model *fresh = parse_sdk(inputs, sdk);
    struct hrr_sdk_comparison *comparison;

    if (!fresh)
        return;
    fresh->release = release ? release : release_of(sdk, fresh);
    if (!names_series(fresh->release, fresh)) {
        give_up(inputs, sdk,
                hrr_pool_printf("these are the headers of HIP %u.%u, so '%s' cannot name them; "
                                "write the release as %u.%u.N",
                                fresh->major, fresh->minor, fresh->release, fresh->major,
                                fresh->minor));
        return;
    }
    comparison = compare(inputs, sdk, fresh, true);
    comparison->is_added = true;
    comparison->exports = hrr_exports_read(hrr_headers_find(sdk));
}

/* Capture would have no shim for such a function, and its calls would go unseen. */
static void refuse_unknown_exports(const struct hrr_api *api, const struct hrr_exports *exports)
{
    struct hrr_index known = {0};

    for (size_t i = 0; i < api->functions.count; i++) {
        const struct hrr_api_function *function = api->functions.items[i];

        hrr_index_put(&known, function->name, NULL);
        if (function->own && function->own->mangled)
            hrr_index_put(&known, function->own->mangled, NULL);
    }
    for (size_t i = 0; i < exports->symbols.count; i++) {
        const char *symbol = exports->symbols.items[i];

        if (!hrr_index_has(&known, symbol))
            hrr_refuse(&(struct hrr_origin){.file = exports->library, .key = symbol},
                       "the library exports it, but no header declares it; give %s in the manifest",
                       hrr_text_starts(symbol, "_Z") ? "its function 'mangled'" : "it 'declare'");
    }
}

const struct hrr_api *hrr_inputs_join(struct hrr_inputs *inputs)
{
    const struct hrr_api *api;

    if (inputs->models.count == 0 && !inputs->unreadable)
        give_up(inputs, HRR_MODEL_FOLDER, "there is no model here; make one with --add-sdk");
    if (inputs->unreadable)
        return NULL;
    api =
        hrr_api_join(&inputs->manifest, inputs->models, &inputs->baseline.entries, &inputs->draft);
    for (size_t i = 0; i < inputs->comparisons.count; i++) {
        const struct hrr_sdk_comparison *sdk = inputs->comparisons.items[i];

        refuse_unknown_exports(api, &sdk->exports);
    }
    if (inputs->plan_files.count)
        inputs->plan = hrr_matrix_plan_make(
            api, inputs->plan_files,
            hrr_folder_names(hrr_pool_printf("%s/" HRR_WORKLOAD_FOLDER, inputs->root)));
    return hrr_refusal_count() ? NULL : api;
}
