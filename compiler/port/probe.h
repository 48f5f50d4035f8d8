/* Asks the C++ compiler about a ported file's kernels and variables, and spells the answers in C. */
#ifndef GWCC_PORT_PROBE_H
#define GWCC_PORT_PROBE_H

#include "object.h"
#include "options.h"
#include "port/instances.h"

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
