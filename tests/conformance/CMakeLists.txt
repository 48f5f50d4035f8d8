option(GW_CONFORMANCE_ALL_SETS "Build every collective on every set and type for the vector engine and GPUs too" OFF)

# The test named conformance runs on every device present; suite.h says how to name others.
gw_add_test(conformance
    SOURCES suite.c ids.c values.c
            engines.c geometry.c random_launches.c limits.c arguments.c memory.c queues.c diagnostics.c
            items.c maths.c barriers.c shared_memory.c atomics.c collectives.c subgroups.c grids.c graphs.c
            numbers.c
    LIBRARIES Threads::Threads)
# HIP's double can run the algorithms only from a shared library; see tests/algorithms.
if(TARGET gw_algorithms AND (BUILD_SHARED_LIBS OR NOT for_doubles))
    target_sources(conformance_test PRIVATE arrays.c)
    target_link_libraries(conformance_test PRIVATE Gridwork::algorithms)
endif()
# It is installed, for the authors of backends.
set_target_properties(conformance_test PROPERTIES OUTPUT_NAME gridwork-conformance INSTALL_RPATH ${program_rpath})
install(TARGETS conformance_test RUNTIME)
set(everywhere ${require_vector} ${for_doubles})
gridwork_add_kernels(conformance_test launches.gw.c items.gw.c groups.gw.c sets.gw.c grids.gw.c numbers.gw.c
                     OPTIONS ${everywhere} -- -UNDEBUG)
if(GW_CONFORMANCE_ALL_SETS)
    gridwork_add_kernels(conformance_test all_sets.gw.c OPTIONS ${everywhere})
else()
    gridwork_add_kernels(conformance_test all_sets.gw.c OPTIONS --backends cpu --no-vector)
endif()
target_compile_definitions(conformance_test PRIVATE BUILT_WITH_LLVM=$<BOOL:${GW_HAVE_LLVM}>
                                                    BUILT_ALL_SETS=$<BOOL:${GW_CONFORMANCE_ALL_SETS}>)
# Most launches here are tiny, and threads that spin between them starve the tests that run alongside.
set(environment OMP_WAIT_POLICY=passive)
set_tests_properties(conformance PROPERTIES ENVIRONMENT ${environment})
# It runs kernel code on the host, so it needs the language's rule.
set_source_files_properties(items.c PROPERTIES COMPILE_OPTIONS -fno-strict-aliasing)
if(NOT "cpu" IN_LIST GW_BACKENDS)
    return()
endif()

# Runs the suite on a CPU device at both sub-group widths.
function(add_cpu_conformance name options)
    set(widths 32 64)
    set(profiles sm_80 gfx90a)
    foreach(width profile IN ZIP_LISTS widths profiles)
        add_test(NAME conformance_${name}_${width} COMMAND conformance_test)
        set_tests_properties(conformance_${name}_${width} PROPERTIES
            ENVIRONMENT "${environment};GW_CONFORMANCE_DEVICES=cpu,${options},like=${profile}"
            SKIP_REGULAR_EXPRESSION "is beyond this processor")
    endforeach()
endfunction()

add_cpu_conformance(scalar engine=scalar)
if(GW_HAVE_LLVM)
    set(isas baseline) # those that gwcc embeds by default
    if(GW_CPU_ISAS)
        set(isas ${GW_CPU_ISAS})
    elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
        list(APPEND isas x86-64-v3 x86-64-v4)
    endif()
    foreach(isa IN LISTS isas)
        add_cpu_conformance(vector_${isa} isa=${isa})
    endforeach()
endif()
