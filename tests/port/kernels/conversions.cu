// Plain casts of floats that do not fit, which CUDA code relies on although C++ leaves them undefined.

template <class Real> __device__ void convert(Real x, long long *out)
{
    out[0] = (int)x;
    out[1] = static_cast<unsigned>(x);
    const unsigned char pixel = x;
    out[2] = pixel;
    out[3] = short(x);
}

__global__ void convert_to_integers(const double *in, long long *out)
{
    convert(in[threadIdx.x], out + threadIdx.x * 8);
    convert((float)in[threadIdx.x], out + threadIdx.x * 8 + 4);
}

__global__ void convert_to_wide_integers(const float *in, unsigned long long *out)
{
    out[threadIdx.x * 2] = (long long)in[threadIdx.x];
    out[threadIdx.x * 2 + 1] = in[threadIdx.x];
}
