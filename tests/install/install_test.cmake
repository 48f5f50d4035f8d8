# Installs Gridwork, moves the prefix, and builds and runs two users' projects against it.

function(run)
    execute_process(COMMAND ${ARGN} RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(failed)
        message(FATAL_ERROR "${ARGN} failed:\n${output}")
    endif()
    set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect text)
    string(FIND "${output}" "${text}" position)
    if(position EQUAL -1)
        message(FATAL_ERROR "expected '${text}' in:\n${output}")
    endif()
endfunction()

function(build name)
    run(${CMAKE_COMMAND} -S "${WORK}/${name}" -B "${WORK}/${name}/build" -G "${GENERATOR}"
        "-DCMAKE_PREFIX_PATH=${prefix}" "-DCMAKE_C_COMPILER=${C_COMPILER}" "-DCMAKE_C_FLAGS=${C_FLAGS}" ${ARGN})
    run(${CMAKE_COMMAND} --build "${WORK}/${name}/build")
endfunction()

set(ENV{GW_DEVICE} cpu)
set(prefix "${WORK}/moved préfix")
file(REMOVE_RECURSE "${WORK}")
run(${CMAKE_COMMAND} --install "${BUILD}" --config "${CONFIG}" --prefix "${WORK}/installed")
file(RENAME "${WORK}/installed" "${prefix}")

file(COPY "${SOURCE}/examples/saxpy/" DESTINATION "${WORK}/the example")
build("the example" -DGW_CUDA_ARCHS=sm_80 -DGW_HIP_ARCHS=gfx90a)
run("${WORK}/the example/build/saxpy")
expect("y[999] = 1999")

set(project "${WORK}/my project")
file(WRITE "${project}/CMakeLists.txt" [[
# A library that holds nothing but kernels, and a program that launches them.
cmake_minimum_required(VERSION 3.22)
project(answers C)
find_package(Gridwork 0.1 REQUIRED)

add_library(answers SHARED)
gridwork_add_kernels(answers answer.gw.c)
target_include_directories(answers PRIVATE include)
target_compile_definitions(answers PRIVATE "EXTRA=(1 + 1)")

add_executable(program main.c)
target_link_libraries(program answers)

enable_testing()
if(TARGET Gridwork::command)
    gridwork_add_check_test(NAME checked COMMAND program "with an argument" OPTIONS --like t4)
endif()
]])
file(WRITE "${project}/answer.gw.c" [[
#include <base.h>
#include <gridwork/kernel.h>

GW_KERNEL void answer(int *out)
{
    *out = BASE + EXTRA;
}
]])
file(WRITE "${project}/main.c" [[
#include "answer.gw.h"

#include <stdio.h>

int main(void)
{
    int value = 0;
    gw_queue *queue = gw_queue_create(gw_device_find(NULL), NULL);
    answer_launch(queue, (gw_launch){.global_size = GW_DIM(1)}, &value);
    if (gw_queue_destroy(queue) != GW_OK) {
        fprintf(stderr, "%s\n", gw_last_error());
        return 1;
    }
    printf("answer %d\n", value);
    return 0;
}
]])
file(WRITE "${project}/include/base.h" "#define BASE 40\n")
build("my project" -DCMAKE_BUILD_TYPE=Debug -DGW_KERNEL_BACKENDS=cpu)
run("${project}/build/program")
expect("answer 42")

# The program hands its kernel a host pointer, which only the CPU can follow.
if(EXISTS "${prefix}/bin/gridwork")
    execute_process(COMMAND ${CMAKE_CTEST_COMMAND} --test-dir "${project}/build" -L check --output-on-failure
                    OUTPUT_VARIABLE output ERROR_VARIABLE output)
    expect("\nanswer.gw.c:6: error: answer: plain host pointer")
    expect("1 tests failed out of 1")
endif()

file(READ "${project}/build/answers.kernels/answer.gw.d" output)
expect("moved\\ préfix/include/gridwork/kernel.h")

file(WRITE "${project}/include/base.h" "#define BASE 50\n")
run(${CMAKE_COMMAND} --build "${project}/build")
run("${project}/build/program")
expect("answer 52")

file(REMOVE_RECURSE "${WORK}")
