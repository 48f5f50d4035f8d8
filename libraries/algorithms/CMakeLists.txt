# Array algorithms and matrix products, as kernels over Gridwork's public API.
if(CMAKE_CROSSCOMPILING AND NOT GW_HOST_GWCC)
    message(STATUS "Skipping Gridwork::algorithms: a cross build of kernels needs GW_HOST_GWCC")
    return()
endif()

# gw_add_algorithms(TARGET gwcc-flag...) makes the library, with the kernels that any device can run.
function(gw_add_algorithms target)
    set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    set(sources moves.c shapes.c sort.c sums.c gemm/cblas.c gemm/gemm.c gemm/overlap.c gemm/vendors.c)
    list(TRANSFORM sources PREPEND ${here}/)
    add_library(${target} ${sources})
    target_include_directories(${target} PRIVATE ${here}/gemm)
    target_link_libraries(${target} PUBLIC gridwork PRIVATE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
    target_compile_options(${target} PRIVATE -fno-fast-math) # whatever a project around it asks for
    # Queues keep the addresses of its substitutes.
    target_link_options(${target} PRIVATE LINKER:-z,nodelete)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME gridwork_algorithms VERSION ${PROJECT_VERSION}
                                               SOVERSION ${PROJECT_VERSION_MAJOR})
    gridwork_add_kernels(${target} ${here}/gemm/multiply.gw.c OPTIONS ${ARGN} --prefix gw_gemm_ --lowering lanes)
    # On a CPU only the check device and others' backends run these, so speed matters less than the build's time.
    gridwork_add_kernels(${target} ${here}/gpu/gpu_sums.gw.c ${here}/gpu/gpu_sort.gw.c ${here}/gpu/gpu_moves.gw.c
                         OPTIONS ${ARGN} --no-vector -- -O1 -fno-fast-math)
endfunction()

find_package(Threads REQUIRED)
gw_add_algorithms(gw_algorithms)
add_library(Gridwork::algorithms ALIAS gw_algorithms)
set_target_properties(gw_algorithms PROPERTIES EXPORT_NAME algorithms INSTALL_RPATH $ORIGIN)
if("cpu" IN_LIST GW_BACKENDS)
    gridwork_add_kernels(gw_algorithms cpu/cpu_moves.gw.c cpu/cpu_sort.gw.c cpu/cpu_sums.gw.c
                         OPTIONS ${require_vector} --backends cpu --no-check --lowering items -- -fno-fast-math)
    target_compile_definitions(gw_algorithms PRIVATE HAS_CPU_SHAPE)
endif()

if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS gw_algorithms EXPORT GridworkTargets)
else() # Its kernels take a while to build, so only a project that links it pays.
    set_target_properties(gw_algorithms PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
