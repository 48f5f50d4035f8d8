if(NOT TARGET gw_algorithms)
    return()
endif()

# HIP's running double needs kernels that keep their IR, so the loader finds a copy of the library beside it.
if(for_doubles AND BUILD_SHARED_LIBS AND (NOT GW_KERNEL_BACKENDS OR "hip" IN_LIST GW_KERNEL_BACKENDS))
    set(archs ${GW_HIP_ARCHS})
    list(FILTER archs INCLUDE REGEX "^(gfx90a|gfx1030)$")
    list(JOIN archs , archs)
    if(archs)
        gw_add_algorithms(gw_algorithms_with_ir --backends hip --hip-arch ${archs} ${for_doubles})
        set_target_properties(gw_algorithms_with_ir PROPERTIES
                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/gpu/doubles/gw_double_hip_running)
    endif()
endif()

if(NOT "cpu" IN_LIST GW_BACKENDS)
    return()
endif()
gw_add_test(algorithms SOURCES calls.c huge.c LIBRARIES Gridwork::algorithms Threads::Threads)

if(TARGET gw_bench_tbb) # It fails where the two disagree.
    add_test(NAME algorithms_benchmark COMMAND gridwork-bench-arrays 2000)
    set_tests_properties(algorithms_benchmark PROPERTIES ENVIRONMENT GW_DEVICE=cpu PASS_REGULAR_EXPRESSION "histogram")
endif()

if(TARGET gw_tool AND TARGET gw_backend_check AND NOT CMAKE_CROSSCOMPILING)
    enable_language(CXX)
    configure_file(user.c user.cpp COPYONLY)
    foreach(language c cpp)
        add_executable(algorithms_user_${language} user.${language})
        target_link_libraries(algorithms_user_${language} PRIVATE Gridwork::algorithms)
        target_compile_options(algorithms_user_${language} PRIVATE -Wpedantic)
    endforeach()
    add_test(NAME algorithms_use
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/use $<TARGET_FILE:gw_tool> $<TARGET_FILE:algorithms_user_c>
                     $<TARGET_FILE:algorithms_user_cpp> ${CMAKE_C_COMPILER} ${CMAKE_CXX_COMPILER} ${PROJECT_SOURCE_DIR}/include)
endif()
