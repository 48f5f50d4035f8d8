set(gpu_backends ${GW_BACKENDS})
list(REMOVE_ITEM gpu_backends cpu)
if(NOT gpu_backends OR NOT GW_TEST_DOUBLES)
    return()
endif()

string(REPLACE ";" "," backend_list "${gpu_backends}")
add_library(gpu_test_kernels STATIC)
target_include_directories(gpu_test_kernels PUBLIC .)
gridwork_add_kernels(gpu_test_kernels kernels.gw.c OPTIONS --backends ${backend_list} --cuda-arch sm_80,sm_90
                     --hip-arch gfx90a,gfx1030 -- -UNDEBUG)

gw_add_test(gpu_code SOURCES code_test.c LIBRARIES gpu_test_kernels gwcc_code_object)

gw_add_test(gpu_backends SOURCES fixture.c device_test.c graph_test.c grid_test.c interop_test.c launch_test.c
            host_thread.cpp LIBRARIES gpu_test_kernels Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(host_thread.cpp PROPERTIES COMPILE_OPTIONS -Wno-unknown-pragmas)

gw_add_test(gpu_no_runtime SOURCES no_runtime_test.c LIBRARIES gpu_test_kernels)
string(REPLACE ";" "," backend_list "${GW_BACKENDS}")
target_compile_definitions(gpu_no_runtime_test PRIVATE BACKENDS="${backend_list}")
set(no_runtime ${CMAKE_CURRENT_BINARY_DIR}/no_runtime)
foreach(library libcuda.so.1 libamdhip64.so.5 libamdhip64.so.6 libamdhip64.so.7)
    file(WRITE ${no_runtime}/${library} "")
endforeach()
set_tests_properties(gpu_no_runtime PROPERTIES ENVIRONMENT_MODIFICATION
                     "LD_LIBRARY_PATH=path_list_prepend:${no_runtime};GW_DEVICE=unset:")

add_library(gpu_running_kernels STATIC)
gridwork_add_kernels(gpu_running_kernels running.gw.c OPTIONS --backends ${backend_list} --cuda-arch sm_80
                     --hip-arch gfx90a,gfx1030 ${for_doubles} -- -UNDEBUG)
gw_add_test(gpu_stress SOURCES fixture.c stress_test.c LIBRARIES gpu_running_kernels Threads::Threads ${CMAKE_DL_LIBS})
add_executable(gpu_running_test running_test.c)
target_link_libraries(gpu_running_test PRIVATE gw_test_support gpu_running_kernels)

foreach(double cuda hip5 hip6 hip7)
    if(TARGET gw_double_${double})
        string(TOUPPER ${double} name)
        foreach(test gpu_backends_test gpu_no_runtime_test gpu_stress_test)
            add_dependencies(${test} gw_double_${double})
            target_compile_definitions(${test} PRIVATE ${name}_DOUBLE="$<TARGET_FILE:gw_double_${double}>")
        endforeach()
    endif()
endforeach()

gw_add_width_tests(gpu_conformance conformance_test)
if(TEST gpu_conformance_warp_32)
    set_tests_properties(gpu_conformance_warp_32 PROPERTIES COST 15)
endif()
gw_add_double_test(gpu_faults_cuda cuda gpu_running_test)
gw_add_double_test(gpu_faults_hip hip gpu_running_test)
if(GW_BUILD_EXAMPLES)
    foreach(example layer_norm sparse_matvec)
        gw_add_double_test(gpu_example_${example} cuda ${example} 100)
    endforeach()
    gw_add_double_test(gpu_example_conjugate_gradient cuda conjugate_gradient 2)
endif()
if(TARGET molecular_dynamics AND "cpu" IN_LIST GW_BACKENDS)
    gw_add_double_test(gpu_example_molecular_dynamics cuda ${PROJECT_SOURCE_DIR}/tests/examples/same_energy.sh
                       $<TARGET_FILE:molecular_dynamics> 2 3 cuda)
endif()
if(GW_BUILD_EXAMPLES AND TARGET gw_toolkit AND "cpu" IN_LIST GW_BACKENDS AND NOT GW_KERNEL_BACKENDS)
    gw_add_double_test(gpu_example_kmeans cuda ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kmeans 9)
endif()
if(TARGET dense_layer)
    gw_add_double_test(gpu_example_dense_layer cuda:1 dense_layer 9)
endif()

set(twins ${PROJECT_SOURCE_DIR}/benchmarks/gpu)
if(TARGET gridwork-gpu-bench)
    gw_add_double_test(gpu_benchmark cuda ${CMAKE_COMMAND} -E env NVCC=${GW_NVCC} ${CMAKE_CURRENT_SOURCE_DIR}/bench.sh
                       $<TARGET_FILE:gridwork-gpu-bench> ${twins})
    if(GW_BUILD_EXAMPLES)
        set(gpu_check ${CMAKE_COMMAND} -E env GW_CHECK_BUILD=${CMAKE_CURRENT_BINARY_DIR}/gpu-check
                      ${PROJECT_SOURCE_DIR}/scripts/gpu-check --doubles ${PROJECT_BINARY_DIR})
        gw_add_double_test(gpu_check_cuda cuda ${gpu_check} cuda)
        if("gfx90a" IN_LIST GW_HIP_ARCHS)
            gw_add_double_test(gpu_check_hip hip ${gpu_check} hip)
        endif()
    endif()
    set(zero_cost_targets "")
    if("cuda" IN_LIST gpu_backends)
        list(APPEND zero_cost_targets sm_80 sm_90)
    endif()
    if(for_doubles)
        list(APPEND zero_cost_targets gfx90a)
    endif()
    foreach(target IN LISTS zero_cost_targets)
        add_test(NAME gpu_zero_cost_${target}
                 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/zero_cost.sh $<TARGET_FILE:Gridwork::gwcc> ${twins} ${target})
        set_tests_properties(gpu_zero_cost_${target} PROPERTIES
                             ENVIRONMENT "NVCC=${GW_NVCC};HIPCC=${GW_HIPCC};LLVM_PROGRAMS=${llvm_programs}")
    endforeach()
endif()

set(cuda_targets sm_80 sm_999)
set(hip_targets gfx90a gfx9999)
foreach(backend IN LISTS gpu_backends)
    add_test(NAME gpu_refusals_${backend}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/refusals.sh $<TARGET_FILE:Gridwork::gwcc> ${backend} ${${backend}_targets})
    set_tests_properties(gpu_refusals_${backend} PROPERTIES COST 10)
    if(backend STREQUAL cuda OR for_doubles)
        list(GET ${backend}_targets 0 target)
        add_test(NAME gpu_flags_${backend}
                 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/flags.sh $<TARGET_FILE:Gridwork::gwcc> ${backend} ${target})
        set_tests_properties(gpu_flags_${backend} PROPERTIES ENVIRONMENT LLVM_PROGRAMS=${llvm_programs})
    endif()
endforeach()

if("hip" IN_LIST gpu_backends)
    add_test(NAME gpu_default_targets COMMAND ${CMAKE_COMMAND} -DGW_HIPCC=${GW_HIPCC}
                                              -P ${CMAKE_CURRENT_SOURCE_DIR}/default_targets.cmake)
endif()

if("hip" IN_LIST gpu_backends AND GW_HAVE_LLVM)
    set(conformance_kernels launches.gw.c items.gw.c groups.gw.c sets.gw.c)
    list(TRANSFORM conformance_kernels PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/../conformance/)
    add_test(NAME gpu_newer_amd COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/newer_amd.sh $<TARGET_FILE:Gridwork::gwcc>
                                        ${CMAKE_CURRENT_SOURCE_DIR}/kernels.gw.c ${conformance_kernels})
    set_tests_properties(gpu_newer_amd PROPERTIES SKIP_RETURN_CODE 77)
endif()
