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

function(build_copy_of folder name)
    file(COPY "${folder}/" DESTINATION "${WORK}/${name}")
    run(${CMAKE_COMMAND} -S "${WORK}/${name}" -B "${WORK}/${name}/build" -G "${GENERATOR}"
        "-DCMAKE_PREFIX_PATH=${prefix}" "-DCMAKE_C_COMPILER=${C_COMPILER}" "-DCMAKE_C_FLAGS=${C_FLAGS}" ${ARGN})
    run(${CMAKE_COMMAND} --build "${WORK}/${name}/build")
endfunction()

set(ENV{GW_DEVICE} cpu)
set(prefix "${WORK}/moved préfix")
file(REMOVE_RECURSE "${WORK}")
run(${CMAKE_COMMAND} --install "${BUILD}" --config "${CONFIG}" --prefix "${WORK}/installed")
file(RENAME "${WORK}/installed" "${prefix}")

build_copy_of("${SOURCE}/examples/saxpy" "the example" -DGW_CUDA_ARCHS=sm_80 -DGW_HIP_ARCHS=gfx90a)
run("${WORK}/the example/build/saxpy")
expect("y[999] = 1999")

set(project "${WORK}/my project")
build_copy_of("${CMAKE_CURRENT_LIST_DIR}/project" "my project" -DCMAKE_BUILD_TYPE=Debug -DGW_KERNEL_BACKENDS=cpu)
run("${project}/build/program")
expect("answer 42")

file(READ "${project}/build/answers.kernels/answer.gw.d" output)
expect("moved\\ préfix/include/gridwork/kernel.h")

file(WRITE "${project}/include/base.h" "#define BASE 50\n")
run(${CMAKE_COMMAND} --build "${project}/build")
run("${project}/build/program")
expect("answer 52")

file(REMOVE_RECURSE "${WORK}")
