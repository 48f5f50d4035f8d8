/* Builds a module's images for each vendor's GPUs. */
#ifndef GWCC_GPU_IMAGES_H
#define GWCC_GPU_IMAGES_H

#include "model.h"
#include "options.h"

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

/* These print one message and exit where they fail. The host's C and C++ compilers have already accepted the
 * module. */
void build_cuda_images(const options *o, const module *source, gpu_images *images);
const struct hip_build *start_hip_images(const options *o, const module *source);
void finish_hip_images(const options *o, const module *source, const struct hip_build *started,
                       gpu_images *images);

static inline gpu_images build_gpu_images(const options *o, const module *source)
{
    gpu_images images = {0};
    const struct hip_build *const hip = start_hip_images(o, source);
    build_cuda_images(o, source, &images);
    if (hip) finish_hip_images(o, source, hip, &images);
    return images;
}

#endif
