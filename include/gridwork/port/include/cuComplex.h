#ifndef GRIDWORK_PORT_CU_COMPLEX_H
#define GRIDWORK_PORT_CU_COMPLEX_H

#include <gridwork/port.h>

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

/* The quotient is scaled first, so that the squares neither overflow nor vanish. */
#define GW_IMPL_COMPLEX(Complex, Real, f)                                                                    \
    GW_IMPL_DEFINE(Complex make_##Complex(Real real, Real imaginary), {real, imaginary})                     \
    GW_IMPL_DEFINE(Real cuCreal##f(Complex a), a.x)                                                          \
    GW_IMPL_DEFINE(Real cuCimag##f(Complex a), a.y)                                                          \
    GW_IMPL_DEFINE(Real cuCabs##f(Complex a), hypot(a.x, a.y))                                               \
    GW_IMPL_DEFINE(Complex cuConj##f(Complex a), {a.x, -a.y})                                                \
    GW_IMPL_DEFINE(Complex cuCadd##f(Complex a, Complex b), {a.x + b.x, a.y + b.y})                          \
    GW_IMPL_DEFINE(Complex cuCsub##f(Complex a, Complex b), {a.x - b.x, a.y - b.y})                          \
    GW_IMPL_DEFINE(Complex cuCmul##f(Complex a, Complex b), {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x})  \
    GW_IMPL_DEFINE(Complex cuCfma##f(Complex a, Complex b, Complex c), cuCadd##f(cuCmul##f(a, b), c))        \
    GW_FUNC Complex cuCdiv##f(Complex a, Complex b)                                                          \
    {                                                                                                        \
        const Real size = fabs(b.x) + fabs(b.y);                                                             \
        const Complex unit = {b.x / size, -b.y / size}, product = cuCmul##f({a.x / size, a.y / size}, unit); \
        const Real square = unit.x * unit.x + unit.y * unit.y;                                               \
        return {product.x / square, product.y / square};                                                     \
    }
GW_IMPL_COMPLEX(cuFloatComplex, float, f)
GW_IMPL_COMPLEX(cuDoubleComplex, double, )
GW_IMPL_DEFINE(cuComplex make_cuComplex(float real, float imaginary), {real, imaginary})
GW_IMPL_DEFINE(cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a), {a.x, a.y})
GW_IMPL_DEFINE(cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a), {(float)a.x, (float)a.y})

#endif
