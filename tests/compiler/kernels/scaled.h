/* Included once for each NAME and FACTOR. */
#ifdef NAME
GW_KERNEL GW_PARAM(STEP, 1, 2) void NAME(int *out)
{
    *out = STEP * FACTOR;
}
#undef NAME
#undef FACTOR
#endif
