if(NOT TARGET gw_tool OR NOT "cpu" IN_LIST GW_BACKENDS)
    return()
endif()

gw_add_test(tool SOURCES tool.c LIBRARIES gw_support gw_cjson)
add_dependencies(tool_test gw_tool)
target_compile_definitions(tool_test PRIVATE TOOL="$<TARGET_FILE:gw_tool>" FOLDER="${CMAKE_CURRENT_SOURCE_DIR}"
                           "HAVE_CUDA=$<IN_LIST:cuda,${GW_BACKENDS}>" "HAVE_HIP=$<IN_LIST:hip,${GW_BACKENDS}>")

add_executable(compare_subject subject.c)
target_link_libraries(compare_subject PRIVATE Threads::Threads)
gridwork_add_kernels(compare_subject OPTIONS --backends cpu subject.gw.c)
foreach(build one two)
    add_library(compare_build_${build} STATIC)
    gridwork_add_kernels(compare_build_${build} twice.gw.c
                         OPTIONS --backends cpu --no-vector --no-check --prefix ${build}_ --export-module build_${build})
    target_link_libraries(compare_subject PRIVATE compare_build_${build})
endforeach()

gw_add_test(compare SOURCES compare.c shell.c trace.c verify.c LIBRARIES gw_support gw_cjson)
add_dependencies(compare_test gw_tool compare_subject)
target_compile_definitions(compare_test PRIVATE TOOL="$<TARGET_FILE:gw_tool>" SUBJECT="$<TARGET_FILE:compare_subject>"
                                                SCRATCH="${CMAKE_CURRENT_BINARY_DIR}")
set_tests_properties(tool compare PROPERTIES COST 10)

gw_add_test(tune SOURCES tune.c)
gridwork_add_kernels(tune_test OPTIONS --backends cpu -UNDEBUG tune.gw.c)

if(TARGET gridwork-bench-tuning)
    add_test(NAME benchmark_header
             COMMAND gridwork-bench-tuning --benchmark_filter=/256 --benchmark_format=csv)
    set_tests_properties(benchmark_header PROPERTIES
        ENVIRONMENT "GW_BENCHMARK_DEVICES=cpu,threads=1 absent"
        PASS_REGULAR_EXPRESSION "matmul/cpu,threads=1/256[^\n]*manual_time\",20,[^\n]*COLUMNS=.*matmul/absent/256[^\n]*no backend is called")
endif()

# The paths that time by events and copy memory back for snapshots.
if(TARGET molecular_dynamics)
    set(verify gw_tool compare --runs 1 --verify -d cpu)
    gw_add_double_test(compare_on_cuda_double cuda ${verify} -d cuda -- $<TARGET_FILE:molecular_dynamics> 1 3)
    add_test(NAME compare_on_check COMMAND ${verify} -d check -- $<TARGET_FILE:molecular_dynamics> 1 3)
endif()
if(TARGET gridwork-bench-steps)
    add_test(NAME benchmark_full_grids COMMAND gridwork-bench-steps --full)
    set_tests_properties(benchmark_full_grids PROPERTIES ENVIRONMENT GW_DEVICE=cpu,like=h100)
endif()
