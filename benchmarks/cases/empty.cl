kernel void empty(global int *out, int n, int m) {}
