if(NOT "cpu" IN_LIST GW_BACKENDS)
    return()
endif()

# Kernels built by gridwork_add_kernels, then inspected and run.
foreach(library first second)
    add_library(twin_${library} STATIC twin.c)
    target_compile_definitions(twin_${library} PRIVATE RUN_TWIN=run_${library}_twin)
    gridwork_add_kernels(twin_${library} kernels/${library}/twin.gw.c OPTIONS --backends cpu)
endforeach()
gw_add_test(gwcc_modules SOURCES modules.c LIBRARIES twin_first twin_second)
target_compile_definitions(gwcc_modules_test PRIVATE "FROM_TARGET=(40 + 2)")
gridwork_add_kernels(gwcc_modules_test kernels/signatures.gw.c OPTIONS --backends cpu --export-module signatures)
gridwork_add_kernels(gwcc_modules_test kernels/variants.gw.c)
gw_tested_code(on_cpu)
gw_add_test(gwcc_types SOURCES types.c)
gridwork_add_kernels(gwcc_types_test kernels/reals.gw.c OPTIONS ${on_cpu} --export-module reals -UNDEBUG)
gridwork_add_kernels(gwcc_types_test kernels/words.gw.c OPTIONS --backends cpu --no-vector --prefix usual_)
gridwork_add_kernels(gwcc_types_test kernels/words.gw.c OPTIONS --backends cpu --no-vector --prefix signed_ -DWORDS=int8_t)

# The command itself, run on files that each test writes.
add_library(gwcc_test_runner STATIC runner.c)
target_link_libraries(gwcc_test_runner PUBLIC gw_support gw_test_support Gridwork::gridwork)
add_dependencies(gwcc_test_runner gwcc)
separate_arguments(sanitizers NATIVE_COMMAND "${CMAKE_C_FLAGS}")
list(FILTER sanitizers INCLUDE REGEX "^-fsanitize=")
list(JOIN sanitizers " " sanitizers)
list(JOIN GW_BACKENDS " " backends)
target_compile_definitions(gwcc_test_runner PUBLIC GWCC="$<TARGET_FILE:gwcc>" C_COMPILER="${CMAKE_C_COMPILER}"
    LIBRARY="$<TARGET_FILE:gridwork>" INCLUDE_FOLDER="${PROJECT_SOURCE_DIR}/include" SANITIZERS="${sanitizers}"
    BACKENDS="${backends}" HAVE_LLVM=$<BOOL:${GW_HAVE_LLVM}>)
foreach(name errors command header)
    gw_add_test(gwcc_${name} SOURCES ${name}.c LIBRARIES gwcc_test_runner)
endforeach()

gw_add_test(gwcc_jobs SOURCES jobs.c LIBRARIES gw_support)
gw_add_test(gwcc_masks SOURCES masks.c ${PROJECT_SOURCE_DIR}/compiler/gpu/masks.c LIBRARIES gwcc_common)
