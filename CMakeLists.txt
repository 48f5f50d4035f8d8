cmake_minimum_required(VERSION 3.22)
project(Gridwork VERSION 0.1.0 LANGUAGES C DESCRIPTION "Portable GPU-style kernels in C")

option(GW_STATIC_BACKENDS "Link the backends into the library instead of loading them as modules" OFF)
option(GW_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GW_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(GW_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(GW_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree mirrors an install, so programs find their siblings the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wundef -Wformat=2
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
                    $<$<BOOL:${GW_WERROR}>:-Werror>)

file(RELATIVE_PATH library_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(program_rpath $ORIGIN/${library_from_program})

include(cmake/Toolchains.cmake)
include(cmake/GridworkCheck.cmake)
include(cmake/GridworkKernels.cmake)

add_subdirectory(core)
add_subdirectory(backends)
add_subdirectory(compiler)
add_subdirectory(tools)
if(GW_BUILD_TESTS)
    enable_testing()
endif()
if(GW_BUILD_EXAMPLES)
    add_subdirectory(examples)
endif()
if(GW_BUILD_BENCHMARKS)
    add_subdirectory(benchmarks)
endif()
if(GW_BUILD_TESTS)
    add_subdirectory(tests)
endif()

include(cmake/Install.cmake)
if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Packages.cmake)
endif()
