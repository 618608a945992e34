/* Finds the objects that a call names. */
#pragma once

#include "model/checkpoint/inventory.h"

/* A handle that a call returns, and that names nothing yet. */
struct hrr_new_handle {
    unsigned kind;
    uint64_t handle;
};

struct hrr_links {
    struct hrr_inventory *inventory;
    /* Those that the call makes or changes come first. */
    struct hrr_object **objects;
    size_t count, capacity, changed_count;
    struct hrr_new_handle *handles;
    size_t handle_count, handle_capacity;
    struct hrr_object *known_output; /* the object of a returned handle that is not new */
    struct hrr_object *released;     /* that of the parameter which `releases` */
    struct hrr_new_handle released_name;
    uint64_t extent[3];
    uint64_t module;
    uint64_t hash; /* of the inputs */
    bool names_device;
    bool failed; /* for lack of memory */
};

/* Both return NULL for an object that has ended. */
struct hrr_object *hrr_object_named(const struct hrr_inventory *inventory, unsigned kind,
                                    uint64_t name);
struct hrr_object *hrr_object_at(const struct hrr_range_map *ranges, uint64_t address);

/* A new object. If there is no memory for it, `failed` is set, and so it is below. */
struct hrr_object *hrr_links_make(struct hrr_links *links, int device);
void hrr_links_name(struct hrr_links *links, unsigned kind, uint64_t name,
                    struct hrr_object *object);

/* The object with a name that no call makes, such as a kernel's. */
struct hrr_object *hrr_links_standing(struct hrr_links *links, unsigned kind, uint64_t name);

/* Both take NULL. */
void hrr_links_read(struct hrr_links *links, struct hrr_object *object);
void hrr_links_change(struct hrr_links *links, struct hrr_object *object);

void hrr_links_find(struct hrr_links *links, const struct hrr_type *parameters,
                    const struct hrr_call *call);

/* Adds the memory, textures and surfaces that words in `data` point to. */
void hrr_links_scan(struct hrr_links *links, const void *data, size_t size);

void hrr_links_free(struct hrr_links *links);
