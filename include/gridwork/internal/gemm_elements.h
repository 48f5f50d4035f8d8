/* For kernels that compute in `real` on arrays of any gw_gemm_type. Include it after GW_TYPES(real, ...). One
 * kernel then serves all types whose sums are floats, which keeps the libraries small. */
#ifndef GRIDWORK_GEMM_ELEMENTS_H
#define GRIDWORK_GEMM_ELEMENTS_H

GW_FUNC real load_element(const void *array, gw_gemm_type type, int64_t at)
{
    if (sizeof(real) == sizeof(float) && type == GW_GEMM_HALF)
        return gw_to_float(((const gw_half *)array)[at]);
    if (sizeof(real) == sizeof(float) && type == GW_GEMM_BFLOAT16)
        return gw_to_float(((const gw_bfloat16 *)array)[at]);
    return ((const real *)array)[at];
}

GW_FUNC void store_element(void *array, gw_gemm_type type, int64_t at, real value)
{
    if (sizeof(real) == sizeof(float) && type == GW_GEMM_HALF)
        ((gw_half *)array)[at] = gw_to_half((float)value);
    else if (sizeof(real) == sizeof(float) && type == GW_GEMM_BFLOAT16)
        ((gw_bfloat16 *)array)[at] = gw_to_bfloat16((float)value);
    else
        ((real *)array)[at] = value;
}

#endif
