/* Finds the host code in a .cu or .hip file, and says what to write in the program instead. */
#include "port/port.h"

#include <string.h>

bool starts_launch(const token *t)
{
    return token_is(t, "<") && token_is(t + 1, "<") && token_is(t + 2, "<") && !token_is(t - 1, "operator");
}

const char *runtime_call(const token *t)
{
    const char *const rest = t->text + (starts_with(t->text, "cuda")  ? 4
                                        : starts_with(t->text, "hip") ? 3
                                                                      : 0);
    return rest != t->text && *rest >= 'A' && *rest <= 'Z' && token_is(t + 1, "(") ? rest : NULL;
}

static const char *replacement_for(const char *call)
{
    static const char *const calls[][2] = {
        {"Malloc", "p = gw_alloc(device, bytes);"},
        {"MallocManaged", "p = gw_alloc_managed(device, bytes);"},
        {"MallocHost HostAlloc HostMalloc", "p = gw_alloc_host(device, bytes);"},
        {"Free FreeHost HostFree", "gw_free(p);"},
        {"Memcpy MemcpyAsync", "gw_copy(queue, to, from, bytes);"},
        {"Memset MemsetAsync", "gw_fill(queue, p, byte, bytes);"},
        {"MemcpyToSymbol MemcpyToSymbolAsync",
         "gw_write_variable(queue, &NAME_kernel, \"variable\", from, bytes);"},
        {"MemcpyFromSymbol MemcpyFromSymbolAsync",
         "gw_read_variable(queue, &NAME_kernel, \"variable\", to, bytes);"},
        {"DeviceSynchronize StreamSynchronize ThreadSynchronize", "gw_queue_wait(queue);"},
        {"StreamCreate StreamCreateWithFlags", "queue = gw_queue_create(device, NULL);"},
        {"SetDevice", "device = gw_device_find(NULL);"},
        {"GetDeviceProperties", "gw_device_get_info(device, &info);"},
        {"EventCreate", "event = gw_event_create(device);"},
        {"EventRecord", "gw_event_record(queue, event);"},
        {"EventElapsedTime", "gw_event_elapsed(start, end, &seconds);"},
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (is_one_of(call, calls[i][0])) return calls[i][1];
    return NULL;
}

static const char *as_extent(token_range range)
{
    const bool is_made_here = token_is(range.first, "dim3") && skip_item(range.first + 1) == range.end;
    return range_text(is_made_here ? (token_range){range.first + 2, range.end - 1} : range);
}

/* `shape` holds the grid, the block and perhaps the shared bytes. */
static void report_launch(location where, const char *name, const token_range *shape, size_t shape_count,
                          token_range arguments)
{
    const bool has_shared = shape_count > 2 && strcmp(range_text(shape[2]), "0") != 0;
    fprintf(
        stderr,
        "%s:%u: error: a launch is host code, which a kernel file cannot hold; in your program, write\n"
        "    %s_launch(queue, (gw_launch){.num_groups = GW_DIM(%s), .group_size = GW_DIM(%s)%s%s}%s%s);\n",
        where.file, where.line, name, shape_count > 0 ? as_extent(shape[0]) : "blocks",
        shape_count > 1 ? as_extent(shape[1]) : "threads", has_shared ? ", .shared_bytes = " : "",
        has_shared ? range_text(shape[2]) : "", arguments.first < arguments.end ? ", " : "",
        range_text(arguments));
}

static void report_chevrons(const token *open, const token *end, const char *prefix)
{
    const token *name = open - 1, *t = open + 3;
    for (int depth = 0; depth > 0 || token_is(name, ">"); name--) {
        if (token_in(name, "; {")) break;
        depth += token_is(name, ">") - token_is(name, "<");
    }
    token_range *shape = NULL;
    size_t count = 0;
    for (;
         t < end && !token_is(t, ";") && !(token_is(t, ">") && token_is(t + 1, ">") && token_is(t + 2, ">"));
         t = skip_item(t)) {
        if (!count || token_is(t - 1, ",")) APPEND(shape, count)->first = t;
        shape[count - 1].end = token_is(t, ",") ? t : skip_item(t);
    }
    const bool has_arguments = t + 3 < end && token_is(t + 3, "(");
    report_launch(open->where, format_text("%s%s", prefix, instance_name((token_range){name, open})), shape,
                  count, has_arguments ? (token_range){t + 4, skip_brackets(t + 3) - 1} : (token_range){0});
}

/* hipLaunchKernelGGL(kernel, grid, block, shared, stream, arguments...) */
static void report_launch_macro(const token *macro, const char *prefix)
{
    enum { FIRST_ARGUMENT = 5 };
    size_t count = 0;
    const token_range *const parts = split_cxx_list(macro + 1, &count);
    report_launch(macro->where, format_text("%s%s", prefix, count ? instance_name(parts[0]) : "NAME"),
                  count ? parts + 1 : NULL, count ? count - 1 : 0,
                  count > FIRST_ARGUMENT ? (token_range){parts[FIRST_ARGUMENT].first, parts[count - 1].end}
                                         : (token_range){0});
}

/* Returns whether there was anything to report. Each of the runtime's functions is reported once. */
static bool report_host_function(const declaration *d, const char *prefix, string_list *reported)
{
    bool has_any = false;
    for (const token *t = d->body; t < d->whole.end; t++) {
        const char *const call = runtime_call(t), *const replacement = call ? replacement_for(call) : NULL;
        if (starts_launch(t)) {
            report_chevrons(t, d->whole.end, prefix);
        } else if (call && strcmp(call, "LaunchKernelGGL") == 0) {
            report_launch_macro(t, prefix);
        } else if (!replacement) {
            continue;
        } else if (list_add_once(reported, replacement)) {
            fprintf(stderr,
                    "%s:%u: error: %s is host code, which a kernel file cannot hold; in your program, "
                    "write\n    %s\n",
                    t->where.file, t->where.line, t->text, replacement);
        }
        has_any = true;
    }
    return has_any;
}

bool report_host_code(const outline *file, const char *prefix)
{
    bool has_any = false;
    string_list reported = {0};
    FOR_EACH_DECLARATION (d, file) {
        /* What a header holds is still there for the host to include. */
        if (!d->is_host || !d->body || d->body->origin->parent) continue;
        const token *const name = d->names.items[0];
        if (report_host_function(d, prefix, &reported)) {
            has_any = true;
        } else if (token_is(name, "main")) {
            has_any = true;
            fprintf(stderr,
                    "%s:%u: error: main is host code, which a kernel file cannot hold; your program starts "
                    "each kernel with NAME_launch(queue, launch, arguments...)\n",
                    name->where.file, name->where.line);
        } else if (!find_specifier(d, "static inline") && !is_template(d)) {
            fprintf(stderr, "%s:%u: warning: '%s' is host code, and is left out\n", name->where.file,
                    name->where.line, name->text);
        }
    }
    if (has_any)
        fputs("gwcc: note: move the host code to your program, or pass --skip-host-code to leave it out\n",
              stderr);
    return has_any;
}

const char *host_code_note(const outline *file, const char *complaint)
{
    /* Compilers quote a name with ' or with the typographer's marks. */
    FOR_EACH_DECLARATION (d, file) {
        for (size_t i = 0; d->is_host && i < d->names.count; i++) {
            const token *const name = d->names.items[i];
            if (strstr(complaint, format_text("'%s'", name->text)) ||
                strstr(complaint, format_text("\xe2\x80\x98%s\xe2\x80\x99", name->text)))
                return format_text(
                    "'%s', at %s:%u, is host code; kernels can use it once it is marked __device__",
                    name->text, name->where.file, name->where.line);
        }
    }
    return NULL;
}
