/* nvcc and hipcc declare names such as min and float3 in every file. In C those are the user's to define. */
#include "c/reader.h"

#include <regex.h>

#define VECTOR_TYPES "(make_)?(u?(char|short|int|long|longlong)|float|double)[1-4]"
#define IDS "dim3|threadIdx|blockIdx|blockDim|gridDim|warpSize"
#define INTEGERS "(u|ll|ull)?(min|max)|u?mul24|u?mulhi|u?mul64hi|uchar|ullong"
#define MATHS                                                                                                \
    "(rsqrt|rcbrt|rhypot|sinpi|cospi|sincospi|r?norm([34]d)?|normcdf(inv)?|erfc?inv|erfcx|cyl_bessel_i[01]|" \
    "powi|fdivide|saturate)f?"
#define CONVERSIONS "(double|float|int|uint|ll|ull)2(double|float|int|uint|ll|ull)|dadd|dmul|dsub"
#define VOTES "all|any|ballot|syncthreads_(and|count|or)"
#define CALLS "atomic[A-Z].*|(tex|surf)([123]D|Cubemap).*|texture|surface|(cuda|hip)[A-Z].*|clock64"
/* Of the C library's headers that they include, and kernel.h does not. */
#define LIBRARY "time|clock|index|rindex|timezone|daylight|ffs|clone"

string_list find_vendor_names(const scan *file)
{
    regex_t vendors;
    if (regcomp(&vendors,
                "^(" VECTOR_TYPES "|" IDS "|" INTEGERS "|" MATHS "|" CONVERSIONS "|" VOTES "|" CALLS
                "|" LIBRARY ")$",
                REG_EXTENDED | REG_NOSUB) != 0)
        fail("out of memory");
    string_list names = {0};
    for (const token *t = file->tokens; t->kind != TOKEN_END; t++) {
        const symbol *const declared = t->origin->is_system ? NULL : symbol_at(file, t);
        if (declared && declared->declared_at == t && !declared->is_kernel &&
            regexec(&vendors, t->text, 0, NULL, 0) == 0)
            list_add_once(&names, t->text);
    }
    regfree(&vendors);
    return names;
}
