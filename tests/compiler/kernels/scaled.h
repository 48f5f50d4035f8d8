/* Included once for each NAME and FACTOR. */
#ifdef NAME
GW_KERNEL GW_PARAM(DEPTH, 1, 2) void NAME(int *out)
{
    *out = DEPTH * FACTOR;
}
#undef NAME
#undef FACTOR
#endif
