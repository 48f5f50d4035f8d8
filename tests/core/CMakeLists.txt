set(module_folder ${CMAKE_CURRENT_BINARY_DIR}/modules)
set(bad_module_folder ${CMAKE_CURRENT_BINARY_DIR}/bad_modules)

# The tests link the very file that the core loads, so both see one state. It holds two backends.
add_library(gw_mock_backend SHARED mock_backend.c)
target_include_directories(gw_mock_backend PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(gw_mock_backend PROPERTIES PREFIX "" OUTPUT_NAME gw_backend_mock
                                                 LIBRARY_OUTPUT_DIRECTORY $<1:${module_folder}>)
file(MAKE_DIRECTORY ${module_folder})
file(CREATE_LINK gw_backend_mock.so ${module_folder}/gw_backend_mockgpu.so SYMBOLIC)

add_library(gw_bad_backends MODULE bad_backends.c)
target_include_directories(gw_bad_backends PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(gw_bad_backends PROPERTIES PREFIX "" OUTPUT_NAME gw_backend_newer
                                                 LIBRARY_OUTPUT_DIRECTORY $<1:${bad_module_folder}>)
file(WRITE ${bad_module_folder}/gw_backend_corrupt.so "not a library")
file(CREATE_LINK gw_backend_newer.so ${bad_module_folder}/gw_backend_partial.so SYMBOLIC)
file(CREATE_LINK gw_backend_newer.so ${bad_module_folder}/gw_backend_misnamed.so SYMBOLIC)

add_library(gw_core_fixtures STATIC fixtures.c)
target_link_libraries(gw_core_fixtures PUBLIC gw_mock_backend gw_test_support Gridwork::gridwork)
target_compile_definitions(gw_core_fixtures PUBLIC MODULE_FOLDER="${module_folder}"
                                                   BAD_MODULE_FOLDER="${bad_module_folder}")

gw_add_test(core_runtime SOURCES descriptors.c devices.c memory.c queues.c repeats.c LIBRARIES gw_core_fixtures)
gw_add_test(core_planner SOURCES planner.c limits.c properties.c no_allocation.c LIBRARIES gw_core_fixtures)
gw_add_test(core_process SOURCES process.c LIBRARIES gw_core_fixtures)
add_dependencies(core_process_test gw_bad_backends)

gw_add_test(core_occupancy SOURCES occupancy.c occupancy_amd.c occupancy_nvidia.c LIBRARIES gw_core_fixtures)
if(EXISTS "${GW_CUDA_INCLUDE_DIR}/cuda_occupancy.h")
    target_include_directories(core_occupancy_test SYSTEM PRIVATE ${GW_CUDA_INCLUDE_DIR})
    target_compile_definitions(core_occupancy_test PRIVATE HAVE_CUDA_OCCUPANCY)
endif()
# LLVM's versions disagree about shared memory, so the oracle is this one only.
find_program(GW_CLANG_19 clang-19)
if(GW_CLANG_19)
    target_compile_definitions(core_occupancy_test PRIVATE CLANG_19="${GW_CLANG_19}")
endif()
set_tests_properties(core_occupancy PROPERTIES WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

if("cpu" IN_LIST GW_BACKENDS)
    gw_add_test(core_stand_in SOURCES stand_in.c LIBRARIES gw_core_fixtures)
    gridwork_add_kernels(core_stand_in_test OPTIONS --backends cpu stand_in.gw.c)
endif()

find_program(GW_TEST_CXX NAMES c++ g++ clang++)
if(GW_TEST_CXX)
    add_test(NAME core_headers_in_cxx
             COMMAND ${GW_TEST_CXX} -std=c++17 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror -fsyntax-only -x c++
                     -I${PROJECT_SOURCE_DIR}/include gridwork/backend.h gridwork/cuda_launch.h gridwork/metal_launch.h
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/include)
endif()
