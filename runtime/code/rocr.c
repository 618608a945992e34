#include "runtime/code/rocr.h"

#include "common/code_object/image.h"
#include "common/interpose.h"
#include "runtime/interpose/loader.h"
#include "runtime/session.h"

#include <string.h>

/* The first of the kernels with which HIP copies and fills. It may load them within any call. */
#define OWN_KERNEL "__amd_rocclr_copyBuffer"

/* From hsa.h and hsa_ven_amd_loader.h, where each handle is a struct of one uint64_t. */
enum {
    SUCCESS = 0,
    EXTENSION_AMD_LOADER = 0x201,
    EXTENSION_VERSION = 1,
    INFO_STORAGE_MEMORY_BASE = 5,
};

typedef int executable_callback(uint64_t executable, void *context);
typedef int code_callback(uint64_t executable, uint64_t code, void *context);
typedef int table_getter(uint16_t extension, uint16_t version, size_t size, void *table);

struct loader_table {
    void *queries[3];
    int (*iterate_code)(uint64_t executable, code_callback *callback, void *context);
    int (*get_code_info)(uint64_t code, int attribute, void *value);
    void *create_reader;
    int (*iterate_executables)(executable_callback *callback, void *context);
};

struct code_tour {
    struct loader_table loader;
    code_callback *visit;
    struct hrr_map *listed;
    const struct hrr_rocr_query *query;
    struct hrr_buffer *found;
    bool is_ambiguous;
};

static int visit_executable(uint64_t executable, void *context)
{
    struct code_tour *tour = context;

    /* ROCr 5.2 also visits the empty places of destroyed ones. */
    return executable ? tour->loader.iterate_code(executable, tour->visit, tour) : SUCCESS;
}

/* ROCr holds its loader's lock meanwhile, so no visited code can be unloaded. */
static void take_tour(struct code_tour *tour)
{
    const struct hrr_loader *loader = hrr_loader_next();
    void *rocr = loader->open(HRR_ROCR_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    table_getter *get_table =
        rocr ? (table_getter *)loader->symbol(rocr, "hsa_system_get_major_extension_table") : NULL;

    if (get_table &&
        get_table(EXTENSION_AMD_LOADER, EXTENSION_VERSION, sizeof tour->loader, &tour->loader) ==
            SUCCESS &&
        tour->loader.iterate_executables)
        tour->loader.iterate_executables(visit_executable, tour);
    if (rocr)
        dlclose(rocr);
}

static int list_code(uint64_t executable, uint64_t code, void *context)
{
    const struct code_tour *tour = context;

    (void)executable;
    if (!hrr_map_insert(tour->listed, code))
        hrr_capture_out_of_memory();
    return SUCCESS;
}

void hrr_rocr_list_code(struct hrr_map *loaded)
{
    take_tour(&(struct code_tour){.visit = list_code, .listed = loaded});
}

static bool fits(const struct hrr_rocr_query *query, const struct hrr_elf *elf)
{
    struct hrr_target target = hrr_target_of_elf(elf);
    Elf64_Sym symbol;

    if (!hrr_target_runs(query->device, &target))
        return false;
    return query->symbol ? hrr_elf_find_symbol(elf, query->symbol, &symbol)
                         : !hrr_elf_find_symbol(elf, OWN_KERNEL, &symbol);
}

static void consider(struct code_tour *tour, const struct hrr_elf *elf)
{
    struct hrr_buffer *found = tour->found;

    if (found->size > 0)
        tour->is_ambiguous |=
            found->size != elf->size || memcmp(found->data, elf->data, elf->size) != 0;
    else if (!hrr_buffer_append(found, elf->data, elf->size))
        hrr_capture_out_of_memory();
}

static int copy_code(uint64_t executable, uint64_t code, void *context)
{
    struct code_tour *tour = context;
    const struct hrr_rocr_query *query = tour->query;
    const void *data = NULL;
    struct hrr_image *image;
    struct hrr_elf elf;
    size_t size = 0;

    (void)executable;
    if ((query->earlier && hrr_map_find(query->earlier, code)) ||
        tour->loader.get_code_info(code, INFO_STORAGE_MEMORY_BASE, (void *)&data) != SUCCESS)
        return SUCCESS;
    /* ROCr keeps only a pointer, which may be to an image that the program has freed since. */
    image = hrr_image_open(data, HRR_IMAGE_UNKNOWN_SIZE, NULL);
    data = image ? hrr_image_read(image, 0, &size, NULL) : NULL;
    if (data && hrr_elf_open(&elf, data, size, NULL) && fits(query, &elf))
        consider(tour, &elf);
    hrr_image_close(image);
    return SUCCESS;
}

void hrr_rocr_copy_code(const struct hrr_rocr_query *query, struct hrr_buffer *elf)
{
    struct code_tour tour = {.visit = copy_code, .query = query, .found = elf};

    take_tour(&tour);
    if (tour.is_ambiguous)
        hrr_buffer_free(elf);
}
