/*
 * The AMDGPU interpreter, as the rest of the software GPU sees it. It runs one workgroup at a
 * time and owns its registers, LDS and scratch. Memory, queues and scheduling are the caller's.
 */
#pragma once

#include <hrr/error.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The most lanes that a wave has. On RDNA each kernel chooses 32 or 64. */
#define HRR_ISA_LANES 64
/* What one workgroup may have. */
#define HRR_ISA_MAX_WORK_ITEMS 1024
#define HRR_ISA_MAX_LDS (160 * 1024)

/* The instruction sets, each named after the first processor that has it. */
enum hrr_isa_arch {
    HRR_ISA_GFX906,
    HRR_ISA_GFX908,
    HRR_ISA_GFX90A,
    HRR_ISA_GFX942,
    HRR_ISA_GFX950,
    HRR_ISA_GFX1030,
    HRR_ISA_GFX1100,
    HRR_ISA_GFX1150,
    HRR_ISA_GFX1200,
};

/* The rates of the shader clock, which clock64() reads, and of the constant one. */
#define HRR_ISA_SHADER_CLOCK_MHZ 1700
#define HRR_ISA_WALL_CLOCK_MHZ 100

/* A processor, as its driver describes it. Libraries choose their kernels by these figures. */
struct hrr_isa_processor {
    const char *name;
    enum hrr_isa_arch isa;
    uint32_t version;  /* gfx_target_version: major, minor and stepping, two digits each */
    uint32_t chip_id;  /* the PCI device id of a card that has it */
    uint32_t lds_size; /* the most that a workgroup may have */
    uint32_t wave_size;
    uint32_t simds_per_unit; /* in a compute unit */
    uint32_t waves_per_simd;
    uint32_t units_per_group; /* 2 where compute units pair up as workgroup processors */
    uint32_t vgpr_bytes_per_unit;
    bool has_features; /* its target id has sramecc and xnack */
    bool has_images;
};

/* Ends with a row that has no name. The first is the default. */
extern const struct hrr_isa_processor hrr_isa_processors[];

/*
 * Flat addresses in these two 4 GiB ranges mean LDS and scratch. They lie beyond user space. The
 * caller puts their upper halves in each amd_queue_t, where older code objects look for them.
 */
#define HRR_ISA_SHARED_APERTURE UINT64_C(0x0001000000000000)
#define HRR_ISA_PRIVATE_APERTURE UINT64_C(0x0002000000000000)

/* A loaded code object and its decoded instructions. Any number of threads may run it at once. */
struct hrr_isa_program;

/*
 * `bytes` is the loaded image, which the device sees at `address`. It is borrowed, and its code
 * must not change once it has run. Nothing is decoded until it runs.
 */
struct hrr_isa_program *hrr_isa_program_create(enum hrr_isa_arch arch, uint64_t address,
                                               const void *bytes, size_t size,
                                               struct hrr_error *error);
void hrr_isa_program_destroy(struct hrr_isa_program *program);

enum hrr_isa_access {
    HRR_ISA_READ,
    HRR_ISA_WRITE, /* atomics ask for both, the write first */
    /*
     * The rest of a scalar load whose first byte was readable. Compilers widen such loads past
     * the end of an object, so this needs only mapped memory. Its window is used once.
     */
    HRR_ISA_READ_AHEAD,
};

/* Device addresses [address, address + size), all of which allow the access that was asked for. */
struct hrr_isa_window {
    uint64_t address;
    uint64_t size;
    void *host;  /* where the byte at `address` lives */
    void *notes; /* unless it is NULL, each access is reported with it to the device's `note` */
};

/* What a running workgroup needs from the device. All are called on the running thread. */
struct hrr_isa_device {
    /*
     * Finds a window that holds the byte at `address`, or returns false if that byte may not be
     * accessed. An access that runs off a window's end asks again for the rest. Windows are
     * remembered, reads apart from writes, until hrr_isa_workgroup_run returns and no longer.
     */
    bool (*resolve)(void *context, uint64_t address, enum hrr_isa_access access,
                    struct hrr_isa_window *window);
    /* The kernel sent an interrupt, as it does after changing a signal. May be NULL. */
    void (*interrupt)(void *context);
    void *context;
    void (*note)(void *notes, uint64_t address, uint64_t size, enum hrr_isa_access access);
};

/* The barrier of cooperative launches. It starts as zeros, and outlasts a queue's dispatches. */
struct hrr_isa_global_barrier {
    uint64_t state;
};

/* One dispatch packet. While any of its workgroups exists, only `device` may change. */
struct hrr_isa_dispatch {
    struct hrr_isa_program *program;
    uint64_t kernel_object; /* the device address of the kernel descriptor, inside `program` */
    uint32_t grid_size[3];  /* in work-items */
    uint16_t workgroup_size[3];
    uint32_t group_segment_size;
    uint32_t private_segment_size;
    uint64_t kernarg_address;
    uint64_t packet_address; /* kernels read these two, so `resolve` must know them */
    uint64_t queue_address;
    uint64_t dispatch_id;
    bool sram_ecc;          /* with it, a load into half of a register zeroes the other half */
    uint32_t clock_speedup; /* by how many times their rates the clocks run faster */
    bool reverses_waves;    /* they take their turns from the last to the first */
    struct hrr_isa_global_barrier *global_barrier;
    struct hrr_isa_device device;
};

enum hrr_isa_fault_kind {
    HRR_ISA_FAULT_MEMORY,      /* `resolve` refused `address` */
    HRR_ISA_FAULT_SCRATCH,     /* `address` is an offset beyond the work-item's private memory */
    HRR_ISA_FAULT_MISALIGNED,  /* an atomic at an address that is not a multiple of its size */
    HRR_ISA_FAULT_JUMP,        /* control left the program, for `address` */
    HRR_ISA_FAULT_TRAP,        /* s_trap */
    HRR_ISA_FAULT_UNSUPPORTED, /* an instruction, or a form of one, that we lack */
    HRR_ISA_FAULT_NO_MEMORY,   /* the host had no memory to decode an instruction */
};

struct hrr_isa_fault {
    enum hrr_isa_fault_kind kind;
    char instruction[64];  /* its mnemonic, or its encoding if it has none */
    uint64_t pc;           /* its device address */
    uint32_t work_item[3]; /* within the workgroup; the first active one for a scalar instruction */
    uint64_t address;      /* where that work-item's access starts */
    uint32_t size;
    bool is_write;
};

enum hrr_isa_status {
    HRR_ISA_DONE,
    HRR_ISA_PREEMPTED, /* the slice ran out */
    HRR_ISA_WAITING,   /* every wave sleeps or waits for another workgroup: run something else */
    HRR_ISA_FAULTED,
};

/* The state of one workgroup. Reuse it: it keeps its buffers. It may move between threads. */
struct hrr_isa_workgroup;

struct hrr_isa_workgroup *hrr_isa_workgroup_create(struct hrr_error *error);
void hrr_isa_workgroup_destroy(struct hrr_isa_workgroup *workgroup);

/*
 * Makes it the workgroup `id` of `dispatch`, about to start. Fails if the kernel descriptor or
 * the sizes are invalid. It does not call `resolve`.
 */
bool hrr_isa_workgroup_start(struct hrr_isa_workgroup *workgroup,
                             const struct hrr_isa_dispatch *dispatch, const uint32_t id[3],
                             struct hrr_error *error);

/*
 * Runs it for about `slice` wave instructions; 100,000 take a few milliseconds. Call it again
 * after HRR_ISA_PREEMPTED or HRR_ISA_WAITING. `fault` is filled in on HRR_ISA_FAULTED.
 */
enum hrr_isa_status hrr_isa_workgroup_run(struct hrr_isa_workgroup *workgroup, uint32_t slice,
                                          struct hrr_isa_fault *fault);

/*
 * Contacts: the instructions by which a wave deals with anything outside its workgroup while it
 * runs. They are atomics, coherent accesses and the global barrier. Nothing else that a program
 * without races does can show in which order workgroups ran.
 */
struct hrr_isa_contacts {
    bool has_any;     /* or a wave was held before one */
    bool has_atomics; /* those in LDS too */
    bool has_read_clock;
    bool has_ended_wait; /* a watched wave saw the value change that it had polled longest */
    bool has_news;       /* or any value other than the last one there */
    uint64_t host_fences;
};

/* While it is kept apart, a wave that comes to a contact is held there, as if it slept. */
void hrr_isa_workgroup_keep_apart(struct hrr_isa_workgroup *workgroup, bool is_apart);

/* What it has done since it started, or was last asked. */
struct hrr_isa_contacts hrr_isa_workgroup_take_contacts(struct hrr_isa_workgroup *workgroup);

/* What all of a workgroup's unfinished waves have been doing since it was last told to watch. */
struct hrr_isa_waiting {
    bool is_waiting;  /* each keeps polling one value, or waits at barriers */
    bool has_poller;  /* without one, the waves only follow the global barrier */
    bool is_blocked;  /* no wave has run at all */
    bool is_repeated; /* its registers and memory come round exactly */
};

/* Watching changes no result. */
void hrr_isa_workgroup_watch(struct hrr_isa_workgroup *workgroup);
struct hrr_isa_waiting hrr_isa_workgroup_waiting(const struct hrr_isa_workgroup *workgroup);
