/* What this machine's processor is and can run. */
#ifndef GW_CPU_PROCESSOR_H
#define GW_CPU_PROCESSOR_H

#include <gridwork/descriptor.h>

enum { GW_CPU_PRODUCT_BYTES = 49 };

gw_isa gw_cpu_best_isa(void);
/* "x86-64-v3" */
const char *gw_cpu_isa_name(gw_isa isa);
void gw_cpu_product_name(char name[GW_CPU_PRODUCT_BYTES]);

#endif
