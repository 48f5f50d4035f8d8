#ifndef SALES_BY_REGION_H
#define SALES_BY_REGION_H

enum { SALES_REGIONS = 50 };

typedef struct sale_record {
    int day, cents;
    short quantity;
    unsigned char region, discount; /* in per cent */
} sale_record;

#endif
