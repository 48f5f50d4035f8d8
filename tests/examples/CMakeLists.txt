add_test(NAME setup COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/setup.sh ${PROJECT_SOURCE_DIR})
add_test(NAME first_program COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
                                    -P ${CMAKE_CURRENT_SOURCE_DIR}/first_program.cmake)

if(TARGET gw_bench)
    gw_add_test(benchmark SOURCES benchmark_test.c LIBRARIES gw_bench)
endif()

if(NOT GW_BUILD_EXAMPLES OR NOT "cpu" IN_LIST GW_BACKENDS)
    return()
endif()

add_test(NAME example_saxpy COMMAND saxpy)
set_tests_properties(example_saxpy PROPERTIES PASS_REGULAR_EXPRESSION "^y\\[999\\] = 1999\n$")

function(gw_test_example name)
    add_test(NAME example_${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/programs.sh $<TARGET_FILE:${name}> ${ARGN})
endfunction()

gw_test_example(layer_norm "0 5" "3 1" "5 65" "7 1000")
gw_test_example(sparse_matvec 0 "9 0" "1 3" "1009 2" "301 12" "67 100")
gw_test_example(conjugate_gradient 0 1 2 17)

if(TARGET molecular_dynamics)
    gw_test_example(molecular_dynamics "0 3" "60 3" "3 6")
    add_test(NAME example_same_energy
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/same_energy.sh $<TARGET_FILE:molecular_dynamics> 10 6
                     cpu,threads=2 cpu,threads=3 cpu,threads=7 cpu,engine=scalar cpu,like=gfx90a)
    set_tests_properties(example_same_energy PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endif()

if(TARGET gw_toolkit)
    set(kmeans ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/kmeans)
    add_test(NAME example_kmeans COMMAND ${kmeans} 70001)
    if(TARGET Gridwork::command)
        add_test(NAME check_example_kmeans COMMAND gw_tool check -- ${kmeans} 300)
    endif()
    if("cuda" IN_LIST GW_BACKENDS AND NOT GW_KERNEL_BACKENDS)
        add_test(NAME example_kmeans_nvcc COMMAND ${GW_NVCC} -std=c++17 -Werror all-warnings -c -o kmeans.o
                                                  ${PROJECT_SOURCE_DIR}/examples/kmeans/kmeans.cu)
    endif()
endif()

if(TARGET edges)
    gw_add_test(example_edges SOURCES edges_test.c edges_reference.c LIBRARIES gw_picture_libraries)
    add_dependencies(example_edges_test edges)
    target_compile_definitions(example_edges_test PRIVATE HAVE_VECTOR_ENGINE=$<BOOL:${GW_HAVE_LLVM}>)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/pictures)
    set_tests_properties(example_edges PROPERTIES ENVIRONMENT EDGES=$<TARGET_FILE:edges>
                         WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/pictures)
endif()

if(TARGET heat AND MPIEXEC_EXECUTABLE)
    if(TARGET gw_tool AND TARGET gw_backend_check)
        set(command $<TARGET_FILE:gw_tool>)
    endif()
    add_test(NAME example_heat
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/heat.sh ${MPIEXEC_EXECUTABLE} $<TARGET_FILE:heat> ${command})
    set_tests_properties(example_heat PROPERTIES SKIP_RETURN_CODE 77)
endif()
