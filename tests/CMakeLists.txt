find_package(Threads REQUIRED)

add_library(gw_test_support STATIC support/test.c)
target_include_directories(gw_test_support PUBLIC support)
target_link_libraries(gw_test_support PUBLIC Gridwork::gridwork)

# gw_add_test(NAME SOURCES file... [KERNELS file...] [LIBRARIES target...]) builds NAME_test and runs it as NAME.
function(gw_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;KERNELS;LIBRARIES")
    add_executable(${name}_test ${arg_SOURCES})
    target_link_libraries(${name}_test PRIVATE gw_test_support Gridwork::gridwork m ${arg_LIBRARIES})
    if(arg_KERNELS)
        gridwork_add_kernels(${name}_test ${arg_KERNELS})
    endif()
    add_test(NAME ${name} COMMAND ${name}_test)
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
    # CTest starts the costliest tests first, and on a new build knows only these guesses, in seconds.
    if(gwcc_test_runner IN_LIST arg_LIBRARIES)
        set_tests_properties(${name} PROPERTIES COST 25)
    endif()
endfunction()

# With the gwcc options in for_doubles, the running double of HIP can execute a kernel file.
option(GW_TEST_DOUBLES "Test the GPU backends against doubles of their drivers" ON)
if(GW_TEST_DOUBLES AND GW_HAVE_LLVM AND "hip" IN_LIST GW_BACKENDS)
    cmake_path(GET GW_CLANG PARENT_PATH llvm_programs)
    find_program(GW_LLVM_OBJCOPY llvm-objcopy PATHS ${llvm_programs} NO_DEFAULT_PATH REQUIRED)
    execute_process(COMMAND ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd ${GW_HIPCC} "-###" -x hip -c --offload-arch=gfx90a /dev/null
                    ERROR_VARIABLE commands OUTPUT_QUIET)
    string(REGEX MATCH "\"([^\"]+)\" \"-cc1\"" command "${commands}")
    set(hipcc_clang ${CMAKE_MATCH_1})
    configure_file(gpu/doubles/running/hipcc-with-ir.in hipcc-with-ir @ONLY)
    configure_file(gpu/doubles/running/clang-with-ir.in clang-with-ir @ONLY)
    set(for_doubles --hipcc ${CMAKE_CURRENT_BINARY_DIR}/hipcc-with-ir)
endif()

# Runs a command with a running double as its only GPU runtime. Kernels must have been built for that backend.
function(gw_add_double_test name device)
    string(REGEX MATCH "^[a-z]+" backend ${device})
    if(NOT TARGET gw_double_${backend}_running OR (GW_KERNEL_BACKENDS AND NOT backend IN_LIST GW_KERNEL_BACKENDS))
        return()
    endif()
    add_test(NAME ${name} COMMAND ${ARGN})
    set(folder $<TARGET_FILE_DIR:gw_double_${backend}_running>)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT_MODIFICATION
        "LD_LIBRARY_PATH=path_list_prepend:${folder};GW_DEVICE=set:${device};GW_CONFORMANCE_DEVICES=unset:")
endfunction()

function(gw_add_width_tests prefix program)
    gw_add_double_test(${prefix}_warp_32 cuda ${program})
    if("gfx90a" IN_LIST GW_HIP_ARCHS)
        gw_add_double_test(${prefix}_wave_64 hip:0 ${program})
    endif()
    if("gfx1030" IN_LIST GW_HIP_ARCHS)
        gw_add_double_test(${prefix}_wave_32 hip:1 ${program})
    endif()
endfunction()

# Ahead of the suites, as gw_add_double_test passes over a double that does not exist yet.
if(GW_TEST_DOUBLES AND GW_BACKENDS MATCHES "cuda|hip")
    enable_language(CXX)
    add_subdirectory(gpu/doubles)
endif()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
