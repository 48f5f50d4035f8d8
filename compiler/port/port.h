/* Reads a .cu or .hip file into the same model as a .gw.c file. */
#ifndef GWCC_PORT_PORT_H
#define GWCC_PORT_PORT_H

#include "object.h"
#include "port/outline.h"

/* The module's text is C++. May change the options as read_gridwork_file() does, and o->unit_compiler. */
module read_ported_file(options *o);

/* ---- The kernels to build ---- */

typedef struct instance {
    const char *name;              /* of NAME_launch */
    const declaration *definition; /* of the kernel or its template */
    const declaration *request;    /* what asks for it; its `function` is valid in that scope */
    token_range function;          /* such as ns::sum<float, 256> */
    const token *function_name;    /* within that */
    const token *parameters;       /* the ( of types that pick an overload, or NULL */
} instance;

/* Warns of the templates and overloads that nothing names. */
instance *find_instances(const outline *file, size_t *count);
/* "sum_float_256" for ns::sum<float, 256>. */
const char *instance_name(token_range function);
/* What is inside the parentheses at `open`, without default values. */
const char *parameter_text(const token *open);

/* ---- Host code ---- */

/* Whether `t` starts a <<<. */
bool starts_launch(const token *t);
/* The part after "cuda" or "hip" where `t` is a call to the runtime, else NULL. */
const char *runtime_call(const token *t);
/* Whether the file launches kernels or calls the vendor's runtime. Prints an error for each place, with the
 * calls to write. */
bool report_host_code(const outline *file, const char *prefix);
/* Explains a compiler's complaint about a name that was left out as host code. NULL where it has none. */
const char *host_code_note(const outline *file, const char *complaint);

/* ---- Device code ---- */

/* Fails where the kept code uses a feature that only one kind of GPU has. */
void refuse_vendor_features(const outline *file);
/* Names the device functions and variables that the kept code uses but lacks. It is no error, as on the CPU
 * the program may define them. */
void warn_of_undefined(const outline *file);
/* Fails where the preprocessor's complaint is that it misses the header of a vendor's device library. */
void refuse_missing_library(const char *complaint);
bool asks_for_active_lanes(const outline *file);
/* The system headers and then the code, with each token at its own line. */
void write_device_code(FILE *out, const outline *file);

/* ---- Questions for the C++ compiler ---- */

typedef struct prober {
    const options *settings;
    const outline *file;
    const char *text; /* the device code, and each instance's gw_impl_signature_N */
    /* What C needs for the types that have been spelled so far. */
    string_list includes, definitions;
    string_list cxx_names, c_names; /* of the classes among them; in step */
} prober;

/* Compiles the text and then `questions`. Where that fails, gives NULL if `may_fail`, and otherwise exits. */
const object *run_probe(const prober *p, const char *questions, bool may_fail);
/* Declares the constant `answer`, which describes the parameters of the function type `signature`. */
const char *ask_parameters(const char *answer, const char *signature);
/* Reads the answer to that, as C declarations in which "@" stands for the name. */
string_list read_parameters(prober *p, const object *answers, const char *answer, const char *signature,
                            location where);

#endif
