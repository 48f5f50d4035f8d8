/* What the driver asks of gpu/: a kernel file's images for one vendor. */
#ifndef GWCC_GPU_IMAGES_H
#define GWCC_GPU_IMAGES_H

#include "model.h"

typedef struct gpu_job {
    const module *source;         /* already accepted by the host's C and C++ compilers */
    const char *compiler;         /* nvcc or hipcc */
    const char *clang;            /* the vector engine's clang, or NULL */
    const char *device_libraries; /* a folder of ROCm's (ocml.bc and kin) for that clang, or "" */
    string_list archs;            /* as the user gave them, never empty: "sm_90", "gfx90a" */
    string_list preprocessor;     /* -DNAME=VALUE, -UNAME and -IFOLDER, Gridwork's folder among them */
    string_list flags;            /* the user's, for this compiler */
    bool forbids_contraction;
    bool debug_info;           /* the user asked for -g */
    bool skip_unknown_targets; /* leave out a target that no installed compiler knows, instead of failing */
} gpu_job;

typedef struct gpu_image {
    const char *format, *target;   /* as in gw_image */
    const char *path;              /* a file that is embedded as it is */
    const gw_resources *resources; /* for each variant of the module; see kernel.first_variant */
} gpu_image;

typedef struct gpu_images {
    gpu_image *items;
    size_t count;
} gpu_images;

/* gwcc's exit status where no installed compiler knows a target. */
enum { EXIT_UNKNOWN_TARGET = 3 };

/* Each appends to `images`, or prints one message and exits. */
void build_cuda_images(const gpu_job *job, gpu_images *images);
void build_hip_images(const gpu_job *job, gpu_images *images);

#endif
