/* Writes the tables of descriptor.h, embeds the images, and links everything into one object. */
#ifndef GWCC_DESCRIPTORS_H
#define GWCC_DESCRIPTORS_H

#include "cpu/cpu.h"
#include "gpu/gpu.h"

/* `header` is the name of the generated header in the workspace. Returns the object's path there. */
const char *link_module(const options *o, const module *source, const char *header, const cpu_code *cpu,
                        const gpu_images *images);

#endif
