/* The layout of what gwcc embeds in a program, which is all that the compiler and the library share.
 * Backends read it, and bindings gw_argument; applications need not.
 *
 * The library reads every version up to its own. A variant may grow within a version, so step through
 * variants with gw_variant_at. A library passes over the fields that it does not know, and a module that
 * cannot run without them says so with a flag. */
#ifndef GRIDWORK_DESCRIPTOR_H
#define GRIDWORK_DESCRIPTOR_H

#include <stddef.h>
#include <stdint.h>

#define GW_DESCRIPTOR_VERSION 2
#define GW_MAX_VARIANTS 64
/* On every device. */
#define GW_IMPL_MAX_GROUP_ITEMS 1024
#define GW_MAX_ARGUMENTS 128
/* CUDA's portable 4,096, less room for the hidden geometry. */
#define GW_MAX_ARGUMENT_BYTES 3968
/* Of an item's private arrays. AMD's waves of 64 have just under 128 KiB an item, spills included. */
#define GW_MAX_PRIVATE_BYTES 130048

/* One dispatch: a box of groups within a launch's grid. Kernels see the ids of the whole launch. */
typedef struct gw_geometry {
    uint64_t global_size[3];     /* of the launch; the last group on an axis is short where this ends */
    uint32_t num_groups[3];      /* of the launch */
    uint32_t group_size[3];      /* of a full group */
    uint32_t first_group[3];     /* of this dispatch */
    uint32_t dispatch_groups[3]; /* of this dispatch, none of them zero */
    uint32_t dynamic_shared_bytes;
    uint32_t subgroup_size;
} gw_geometry;

/* ---- CPU code ---- */

/* The first failed assert of a dispatch. An item claims the record by changing `failed` from 0 to 1. */
typedef struct gw_cpu_fault {
    const char *expression;
    const char *file;
    uint32_t failed;
    uint32_t line; /* 0 where the item broke one of kernel.h's own rules, which `expression` states */
    uint32_t group_id[3];
    uint32_t local_id[3];
} gw_cpu_fault;

/* What the collectives of a grid work in: a result, and then a word for each group. It need not be cleared.
 */
#define GW_GRID_WORDS(groups) (1 + (groups))

/* Code whose variant has a gw_grid_code takes its gw_cpu_fault to be the start of this. */
typedef struct gw_cpu_grid {
    gw_cpu_fault fault;
    uint64_t *words; /* NULL where the groups are not resident together */
    uint64_t stride; /* from one group's scratch and dynamic shared memory to the next's, in vector code */
} gw_cpu_grid;

/* Runs groups [first, end) of a dispatch, counted x fastest, on the calling thread. `scratch` and
 * `dynamic_shared` belong to that thread, are 256-byte aligned and need not be cleared. `thread_items` is
 * roughly how many of the dispatch's items each thread gets, and guides the use of caches.
 *
 * Where the variant has a gw_grid_code, each group's scratch starts with a uint32_t that is 0 to start it. A
 * group that reaches a grid barrier sets it and returns, and goes on in a call with the same memory, on any
 * thread. One that ends leaves a 0. */
typedef void gw_vector_function(const void *arguments, const gw_geometry *geometry, uint64_t first,
                                uint64_t end, void *scratch, void *dynamic_shared, gw_cpu_fault *fault,
                                uint32_t thread_items);

/* In rising order of preference. */
typedef enum gw_isa { GW_ISA_BASELINE = 0, GW_ISA_X86_64_V3 = 1, GW_ISA_X86_64_V4 = 2 } gw_isa;

/* Added to the gw_isa of code that loops over items, rather than putting them in lanes. A table may have both
 * for one instruction set, and they then give the same results. */
enum { GW_VECTOR_BY_ITEMS = 0x100 };

/* One build of a variant by the vectorizer. */
typedef struct gw_vector_code {
    gw_vector_function *run;
    uint64_t scratch_bytes; /* enough for any group; most of it stays untouched, so map it lazily */
    uint32_t isa;           /* a gw_isa, perhaps with GW_VECTOR_BY_ITEMS */
    uint32_t subgroup_size; /* 0 where the kernel does not depend on it */
    uint64_t batch_items;   /* where not 0, it runs best on multiples of this many items along x */
} gw_vector_code;

/* The scalar engine's build of a variant; see scalar_abi.h. */
typedef struct gw_scalar_code gw_scalar_code;
/* The check device's; see kernel/check_abi.h. */
typedef struct gw_check_code gw_check_code;

/* ---- GPU code ---- */

/* What a variant needs on one target. Zero where unknown. */
typedef struct gw_resources {
    uint32_t registers;        /* per item; on AMD, the vector registers that limit occupancy */
    uint32_t scalar_registers; /* per wave, on AMD */
    uint32_t static_shared_bytes;
    uint32_t private_bytes; /* per item, spills included */
    uint32_t spill_bytes;
    uint32_t max_group_items;
    uint32_t can_assert; /* 1 where an assert is left after optimisation */
} gw_resources;

/* One kernel file, compiled for one GPU target. */
typedef struct gw_image {
    uint32_t version;   /* of its descriptor; all so far have the same images */
    uint32_t checksum;  /* gw_image_checksum of the data: drivers take images on trust, with no length */
    const char *format; /* "cubin", "ptx" or "hsaco" */
    const char *target; /* "sm_90", "compute_75", "gfx90a" */
    const void *data;
    size_t bytes;
} gw_image;

/* Continues an FNV-1a hash. A narrower one is the low bits of the result. */
static inline uint64_t gw_impl_fnv1a(uint64_t hash, uint64_t prime, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++) hash = (hash ^ ((const unsigned char *)data)[i]) * prime;
    return hash;
}
#define GW_IMPL_FNV64_BASIS UINT64_C(0xcbf29ce484222325)
#define GW_IMPL_FNV64_PRIME UINT64_C(0x100000001b3)

/* 32-bit FNV-1a. */
static inline uint32_t gw_image_checksum(const void *data, size_t bytes)
{
    return (uint32_t)gw_impl_fnv1a(2166136261U, 16777619U, data, bytes);
}

/* ---- Kernels ---- */

/* As the kernel's attributes declare them. Zero where not declared. */
typedef struct gw_declared_limits {
    uint32_t group_size[3];
    uint32_t max_group_size[3];
    uint32_t max_group_items;
    uint32_t subgroup_size;
    uint32_t min_resident_groups;
} gw_declared_limits;

/* The elements that an item covers, or else a group. Zero where not declared. */
typedef struct gw_declared_work {
    uint32_t per_item[3];
    uint32_t per_group[3];
} gw_declared_work;

/* A kernel with one value for each GW_PARAM. A kernel without parameters has one variant. */
typedef struct gw_variant {
    const char *params;                  /* "TILE=16,UNROLL=4", or "" */
    const int32_t *param_values;         /* in the order of gw_kernel.param_names */
    const char *entry;                   /* the stem of its entries' names in the module's images */
    const gw_resources *image_resources; /* one for each image of the module */
    const gw_scalar_code *scalar;        /* NULL where the CPU was not a target */
    const gw_vector_code *vector;        /* ends at a NULL `run`; NULL where not vectorized */
    void **cache;                        /* one writable pointer, at first NULL, that the library owns */
    gw_declared_limits limits;
    uint32_t static_shared_bytes; /* on the CPU */
    const gw_check_code *check;   /* NULL where gwcc left it out */
    gw_declared_work work;        /* read it with gw_variant_work */
} gw_variant;

enum {
    GW_ARGUMENT_POINTER = 1,
    GW_ARGUMENT_CONST = 2, /* a pointer to const */
    GW_ARGUMENT_RESTRICT = 4
};

typedef enum gw_value_kind {
    GW_VALUE_BYTES, /* a union, or a type not named here */
    GW_VALUE_SIGNED,
    GW_VALUE_UNSIGNED,
    GW_VALUE_FLOAT, /* or double */
    GW_VALUE_HALF,
    GW_VALUE_BFLOAT16,
    GW_VALUE_POINTER,
    GW_VALUE_STRUCT
} gw_value_kind;

/* An argument, a member of a struct, or what a pointer points to. In a table, a struct is followed by its
 * members other than bit-fields, and a pointer by its target, unless that is unknown or many pointers deep.
 */
typedef struct gw_value {
    const char *name; /* "" for a target */
    uint64_t offset;  /* in its struct */
    uint64_t bytes;   /* of one element, where it is an array */
    uint64_t count;   /* of an array's elements, over all its dimensions; else 1 */
    uint32_t parts;   /* how many of the entries that follow describe it */
    uint16_t kind;    /* a gw_value_kind */
    uint16_t points_to_const;
} gw_value;

/* Arguments travel as one C struct with a member for each. */
typedef struct gw_argument {
    const char *name;
    const char *type; /* as declared */
    uint32_t offset;
    uint32_t bytes;
    uint32_t alignment;
    uint32_t flags;
    const gw_value *values; /* the argument's own entry comes first; NULL where it is not described */
} gw_argument;

/* A __constant__ or __device__ variable that is not const. */
typedef struct gw_variable {
    const char *name;   /* "weights", "physics::gravity" */
    const char *symbol; /* in the module's images */
    void *on_host;      /* where CPU code keeps it; NULL where the CPU was not a target */
    uint64_t bytes;
} gw_variable;

/* Of a variant that may meet at grid barriers. */
typedef struct gw_grid_code {
    const gw_variant *variant; /* NULL ends a list */
    /* Gives the calling thread's copy of each of the scalar code's shared variables. */
    void (*find_shared)(void **starts);
    const uint64_t *shared_bytes;
    uint64_t shared_count;
    uint64_t private_bytes; /* of an item's arrays, where known */
} gw_grid_code;

enum { GW_MODULE_HAS_GRIDS = 1 };

/* One kernel file. */
typedef struct gw_module {
    const char *file;
    const struct gw_kernel *const *kernels;
    const gw_image *images;
    void **cache; /* as in gw_variant */
    uint32_t kernel_count;
    uint32_t image_count;
    const gw_variable *variables;
    uint64_t variable_count;
    /* Version 1 ends here. */
    uint32_t variant_stride;   /* in bytes; 0 stands for version 1's, which ends with `check` */
    uint32_t flags;            /* a library refuses those that it does not know */
    const gw_grid_code *grids; /* only with GW_MODULE_HAS_GRIDS */
    const char *id;            /* stands for its source and options; NULL where unknown */
} gw_module;

/* A file with code for the check device also has an ELF note of this owner and type. It holds three texts for
 * each variant, each ending in a zero: gw_module.file, gw_kernel.name and gw_variant.params. */
#define GW_NOTE_OWNER "Gridwork"
#define GW_NOTE_VARIANTS 1
/* Every file has one of this type: an int32_t, which is the distance from itself to a gw_module. */
#define GW_NOTE_MODULE 2

/* It never grows: a program that uses a shared library's kernel holds a copy, of the size that it was linked
 * with. */
struct gw_kernel {
    uint32_t version;
    uint32_t line;
    const char *name;
    const gw_module *module;
    const gw_argument *arguments;
    /* Where `line` is not 0, the names are followed by NULL, or else by the file that has that line, by
     * gwcc's --prefix and, from version 2, by gw_kernel_family's text. */
    const char *const *param_names;
    const gw_variant *variants; /* in declaration order, the last parameter varying fastest */
    uint32_t argument_count;
    uint32_t argument_bytes;
    uint32_t param_count;
    uint32_t variant_count;
};

#define GW_IMPL_LEAST_VARIANT_STRIDE (offsetof(gw_variant, check) + sizeof(void *))

static inline size_t gw_impl_variant_stride(const struct gw_kernel *kernel)
{
    const size_t stride = kernel->version > 1 ? kernel->module->variant_stride : 0;
    return stride > 0 ? stride : GW_IMPL_LEAST_VARIANT_STRIDE;
}

static inline const gw_variant *gw_variant_at(const struct gw_kernel *kernel, size_t index)
{
    const void *const variant = (const char *)kernel->variants + index * gw_impl_variant_stride(kernel);
    return (const gw_variant *)variant;
}

static inline gw_declared_work gw_variant_work(const struct gw_kernel *kernel, const gw_variant *variant)
{
    const gw_declared_work none = {{0, 0, 0}, {0, 0, 0}};
    return gw_impl_variant_stride(kernel) >= offsetof(gw_variant, work) + sizeof none ? variant->work : none;
}

/* NULL unless the kernel is GW_COOPERATIVE, or is a whole program's and can reach grid.sync(). */
static inline const gw_grid_code *gw_variant_grid(const struct gw_kernel *kernel, const gw_variant *variant)
{
    if (kernel->version < 2 || !(kernel->module->flags & GW_MODULE_HAS_GRIDS)) return NULL;
    const gw_grid_code *grid = kernel->module->grids;
    while (grid->variant && grid->variant != variant) grid++;
    return grid->variant ? grid : NULL;
}

/* For gw_launch.flags. CUDA may launch such a kernel as any other, and a grid barrier then fails it. */
#define GW_IMPL_GROUPS_APART (UINT64_C(1) << 63)
/* CUDA lets a graph outlive memory that a struct argument points to, if the kernel leaves that alone. */
#define GW_IMPL_WHOLE_PROGRAM (UINT64_C(1) << 62)

#endif
