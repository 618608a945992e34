/*
 * Descriptions of the HIP API. hrrgen fills these tables in from the headers and the manifest;
 * capture, replay and the archive tools walk them. docs/manifest.md says where each part comes
 * from. The numbers of functions, handle kinds, effects, roles, traits, codecs and hooks are in
 * generated/hrr_api.h. They change from build to build, so they never reach an archive.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum hrr_shape {
    HRR_SHAPE_VOID, /* only as a result */
    HRR_SHAPE_UNSIGNED,
    HRR_SHAPE_SIGNED,
    HRR_SHAPE_FLOAT,
    HRR_SHAPE_ENUM,
    HRR_SHAPE_CHAR,     /* a run of these is text, which ends at the first NUL */
    HRR_SHAPE_BYTE,     /* a run of these is binary data */
    HRR_SHAPE_STRING,   /* a pointer to text that ends with a NUL */
    HRR_SHAPE_HANDLE,   /* a runtime object, translated at replay */
    HRR_SHAPE_ADDRESS,  /* a place in device or host memory, translated at replay */
    HRR_SHAPE_OPAQUE,   /* a pointer that the runtime never follows; null at replay */
    HRR_SHAPE_CALLBACK, /* a function of the program's */
    HRR_SHAPE_POINTER,  /* to `element`: one, or as many as the field's count says */
    HRR_SHAPE_ARRAY,    /* `length` of `element`, in place */
    HRR_SHAPE_STRUCT,
    HRR_SHAPE_UNION,
    HRR_SHAPE_CODEC, /* recorded and rebuilt by named, hand-written code */
};

struct hrr_enumerator {
    const char *name;
    int64_t value;
};

/* One type as one HIP release lays it out. Releases share the types on which they agree. */
struct hrr_type {
    const char *name; /* for an enum, struct, union, handle kind or codec; else NULL */
    enum hrr_shape shape;
    uint32_t size;
    /* Enumerators of an enum, fields of a struct or union, elements of an array. */
    uint32_t length;
    /* The handle kind of a handle; the number of a codec. */
    uint32_t kind;
    /* Of a pointer or array. For a codec: the struct that it points to, if it does, else NULL. */
    const struct hrr_type *element;
    const struct hrr_field *fields;
    const struct hrr_enumerator *enumerators;
};

enum hrr_field_flag {
    HRR_FIELD_IN = 1 << 0,       /* parameters only: the runtime reads it */
    HRR_FIELD_OUT = 1 << 1,      /* parameters only: the runtime writes it, if the call succeeds */
    HRR_FIELD_MACHINE = 1 << 2,  /* depends on the machine, so it is never compared */
    HRR_FIELD_OMIT = 1 << 3,     /* never recorded; zeroed storage at replay */
    HRR_FIELD_RELEASES = 1 << 4, /* the call ends this handle's life */
    HRR_FIELD_ELSE = 1 << 5,     /* the arm of a union for tags that no other arm names */
    HRR_FIELD_WHEN = 1 << 6,     /* present only if the tag's value is among `when` */
    HRR_FIELD_ALWAYS = 1 << 7,   /* an output that the runtime writes on failure too */
    HRR_FIELD_KEPT = 1 << 8,     /* the runtime goes on reading the elements after the call */
    HRR_FIELD_ORDINAL = 1 << 9,  /* the number of a device, which replay may map to another */
};

/* A field of a struct or union, or a parameter, which is a field of its function's arguments. */
struct hrr_field {
    const char *name; /* the same in every release */
    const struct hrr_type *type;
    uint32_t offset;
    uint16_t flags;
    uint8_t role; /* what a parameter is to its function's effect; 0 for nothing */
    /* Siblings are named by their index plus one, so that 0 means none. */
    uint8_t count_from; /* holds the number of elements, or points to it */
    uint8_t tag_from;   /* holds the tag for `when`, or for the arms of the union below */
    uint8_t when_count;
    uint32_t count; /* a constant number of elements. With neither count, a pointer is to one */
    const int64_t *when;
};

enum hrr_class {
    HRR_CLASS_REAL,
    HRR_CLASS_MANUAL,
    HRR_CLASS_NOOP,
    HRR_CLASS_UNREPLAYABLE,
    /* Not in the manifest, and takes an untranslatable handle: skipped, and the verdict says so. */
    HRR_CLASS_UNCLASSIFIED,
};

/* What is true of a function in every release. */
struct hrr_function {
    const char *name;
    const char *mangled; /* a second symbol for the same function, or NULL */
    const char *reason;  /* why it is a noop or unreplayable */
    enum hrr_class replay_class;
    uint16_t base; /* the function that it is an alias of; else its own number */
    uint16_t effect;
    uint16_t capture_hook; /* 0 for none */
    uint16_t replay_hook;  /* 0 for none */
    uint32_t traits;
    bool per_thread; /* its null stream is the calling thread's own */
    bool pending;    /* manual, but its hook is not written: refused at replay */
};

/*
 * A function's types in one release. `arguments` is a struct that describes the function's
 * `struct hrr_args_NAME`, whose own layout is the same in every release.
 */
struct hrr_signature {
    const struct hrr_type *arguments;
    const struct hrr_field *result;
    bool declared; /* false if this release lacks it, and these are the nearest release's types */
};

struct hrr_release {
    const char *name; /* "6.4.3" */
    uint16_t major;
    uint16_t minor;
    const struct hrr_signature *signatures; /* by function number */
};

struct hrr_handle_kind {
    const char *name;
    const char *untranslatable; /* the reason, or NULL */
    uint64_t reserved_below;    /* smaller values are constants, and pass unchanged */
};

/* Room for any function's result. */
union hrr_result {
    int32_t status;
    void *pointer;
    uint64_t words[4];
};

/* Calls `real` with the arguments that a `struct hrr_args_NAME` holds. */
typedef void hrr_invoker(void (*real)(void), const void *arguments, union hrr_result *result);

/* One field in memory, as a walker hands it to a codec. */
struct hrr_slot {
    const struct hrr_field *field;
    void *memory;
    const struct hrr_type *parent; /* the struct or arguments that hold it, for its siblings */
    void *parent_memory;
};

/* The functions that the manifest binds to one role on one architecture. */
struct hrr_binding {
    const char *role;         /* "unreachable" or "unreplayable" */
    const char *architecture; /* "gfx942", or "default" for those that the role does not name */
    const uint16_t *functions;
    size_t function_count;
};
