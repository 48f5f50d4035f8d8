/* Call stacks, their numbers, and the lines of the user's source that they pass through. */
#include "report.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

static _Unwind_Reason_Code add_address(struct _Unwind_Context *frame, void *context)
{
    uintptr_t *const addresses = ((call_stack *)context)->addresses;
    size_t count = 0;
    while (addresses[count]) count++;
    int was_interrupted = 0;
    const uintptr_t address = _Unwind_GetIPInfo(frame, &was_interrupted);
    if (address) addresses[count++] = address - !was_interrupted;
    return address && count < STACK_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void gw_check_capture_stack(call_stack *stack)
{
    *stack = (call_stack){0};
    _Unwind_Backtrace(add_address, stack);
}

unsigned gw_check_number_stack(site_table *sites, const call_stack *stack)
{
    enum { SLOT_BITS = SITE_BITS + 1 };
    uint64_t hash = 0;
    for (size_t i = 0; i < STACK_DEPTH; i++) hash = mix(hash, stack->addresses[i]);
    size_t slot = hash >> (64 - SLOT_BITS);
    while (sites->slots[slot] && memcmp(&sites->stacks[sites->slots[slot]], stack, sizeof *stack) != 0)
        slot = (slot + 1) % (1 << SLOT_BITS);
    if (!sites->slots[slot] && sites->last + 1 < MAX_SITES) {
        sites->stacks[++sites->last] = *stack;
        sites->slots[slot] = (uint16_t)sites->last;
    }
    return sites->slots[slot];
}

/* Code without debug information is no error here. */
static void ignore_error(void *context, const char *message, int number)
{
    (void)context, (void)message, (void)number;
}

static int read_load_count(struct dl_phdr_info *object, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = object->dlpi_adds;
    return 1;
}

unsigned long long gw_check_load_count(void)
{
    unsigned long long loads = 0;
    dl_iterate_phdr(read_load_count, &loads);
    return loads;
}

/* A state knows only the libraries that were loaded when it was first used. */
static struct backtrace_state *present_state(site_table *sites)
{
    const unsigned long long loads = gw_check_load_count();
    if (loads != sites->loads_known)
        sites->debug_information = backtrace_create_state(NULL, 0, ignore_error, NULL);
    sites->loads_known = loads;
    return sites->debug_information;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_in_folder(const char *file, const char *folder)
{
    const size_t root = sizeof __FILE__ - sizeof "backends/check/report/sites.c";
    return strncmp(file, __FILE__, root) == 0 && starts_with(file + root, folder);
}

bool gw_check_is_in_library(const char *file)
{
    return is_in_folder(file, "libraries/runtime/") || is_in_folder(file, "libraries/algorithms/");
}

static bool is_gridworks(const char *file)
{
    const size_t length = strlen(file);
    if (is_in_folder(file, "backends/") || is_in_folder(file, "core/") || gw_check_is_in_library(file))
        return true;
    return strstr(file, "include/gridwork/") || strstr(file, "<gwcc>") ||
           (length > strlen(".gw.h") && strcmp(file + length - strlen(".gw.h"), ".gw.h") == 0);
}

/* Where clang's DWARF 5 gives an absolute name, gcc 12's libbacktrace still puts the build folder before it.
 */
static const char *without_build_folder(const char *file)
{
    const char *const seam = strstr(file, "//");
    return seam && access(file, F_OK) != 0 && access(seam + 1, F_OK) == 0 ? seam + 1 : file;
}

static int add_line(void *context, uintptr_t address, const char *file, int number, const char *function)
{
    (void)address;
    place *const found = context;
    if (file) file = without_build_folder(file);
    /* A whole program's launch passes through a stub, which has the kernel's line. */
    const bool is_generated =
        function && (strstr(function, "gw_impl_item_") || strstr(function, "gw_impl_call_") ||
                     strstr(function, "gw_impl_body_") || strstr(function, "__device_stub__"));
    if (file && number > 0 && !is_generated && !is_gridworks(file) && !starts_with(file, "/usr/include/"))
        found->lines[found->count++] = (struct source_line){file, (unsigned)number};
    return found->count == PLACE_DEPTH;
}

static bool is_in_system_library(uintptr_t address)
{
    Dl_info object;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): libbacktrace takes addresses as numbers
    return dladdr((const void *)address, &object) &&
           (strstr(object.dli_fname, "/libc.so") || strstr(object.dli_fname, "/libstdc++.so") ||
            strstr(object.dli_fname, "san.so"));
}

place gw_check_place_of(site_table *sites, unsigned site_number)
{
    const call_stack *const stack = &sites->stacks[site_number];
    place found = {0};
    struct backtrace_state *const state = present_state(sites);
    for (size_t i = 0; state && i < STACK_DEPTH && stack->addresses[i] && found.count < PLACE_DEPTH; i++)
        if (!is_in_system_library(stack->addresses[i]))
            backtrace_pcinfo(state, stack->addresses[i], add_line, ignore_error, &found);
    return found;
}
