#ifndef PLASTICITY_H
#define PLASTICITY_H

typedef struct material_point {
    double stress[6]; /* xx, yy, zz, xy, yz, zx */
    double plastic_strain;
    int material;
    int element;
} material_point;

typedef struct metal {
    double shear, bulk, yield, hardening, exponent;
} metal;

#endif
