/* gwcc compiles one kernel file for every target. main() is the whole pipeline, but for whole programs. */
#include "c/reader.h"
#include "cpu/cpu.h"
#include "cuda/driver/driver.h"
#include "cuda/driver/search_paths.h"
#include "gpu/images.h"
#include "gwcc_config.h"
#include "output/output.h"
#include "port/port.h"
#include "support/workspace.h"

#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
#if GW_HAVE_LLVM
    hide_toolkit();
    if (argc > 1 && strcmp(argv[1], "--toolkit") == 0) return run_toolkit_compiler(argc - 2, argv + 2);
#endif
    options o = parse_options(argc, argv);
    read_source_text(o.source); /* to say what is wrong with it more plainly than a compiler would */
    workspace_open(o.stem, o.temps_folder);

    const module source = o.spelling == SPELLING_GRIDWORK ? read_gridwork_file(&o) : read_ported_file(&o);
    cpu_code cpu = start_cpu_code(&o, &source);
    const gpu_images images = build_gpu_images(&o, &source);
    finish_cpu_code(&o, &source, &cpu);
    write_output(&o, &source, &cpu, &images, layout_checks(&o, &source));
    return EXIT_SUCCESS;
}
