/* Lays out the shared variables of the PTX that nvcc wrote. */
#ifndef GWCC_GPU_PTX_SHARED_H
#define GWCC_GPU_PTX_SHARED_H

/* Aligns each for the widest access that fits in it, up to 16 bytes, as AMD's compiler does unasked. An
 * attribute cannot, as it would also pad single numbers and lower the alignment of a type that has more. */
void align_shared_arrays(const char *ptx_path);

#endif
