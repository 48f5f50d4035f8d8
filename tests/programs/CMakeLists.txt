if(NOT TARGET gw_toolkit OR NOT "cpu" IN_LIST GW_BACKENDS)
    return()
endif()

# gw_add_program_test(NAME file... [OPTIONS flag...] [DEVICES device...]) builds the whole program
# NAME_program with the toolkit's nvcc, or its hipcc where the first file ends in .hip. That runs as program_NAME on
# cpu, as program_NAME_scalar and as program_NAME_check, or on the DEVICES among cpu, scalar and check. OPTIONS go to
# the compiler. The program's path is left in NAME_program.
function(gw_add_program_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OPTIONS;DEVICES")
    gw_tested_code(options)
    list(FILTER options INCLUDE REGEX "^--isa")
    list(TRANSFORM options PREPEND -Xgwcc=)
    set(program ${CMAKE_CURRENT_BINARY_DIR}/${name})
    gw_add_program(${name}_program ${program} ${arg_UNPARSED_ARGUMENTS} OPTIONS ${options} ${arg_OPTIONS})
    set(${name}_program ${program} PARENT_SCOPE)

    if(NOT arg_DEVICES)
        set(arg_DEVICES cpu scalar check)
    endif()
    foreach(device IN LISTS arg_DEVICES)
        string(REGEX REPLACE "_cpu$" "" test program_${name}_${device})
        string(REPLACE scalar cpu,engine=scalar device ${device})
        add_test(NAME ${test} COMMAND ${program})
        set_tests_properties(${test} PROPERTIES ENVIRONMENT GW_DEVICE=${device} SKIP_RETURN_CODE 77)
    endforeach()
endfunction()

gw_add_program_test(language language.cu)
gw_add_program_test(dialect dialect.cu OPTIONS -DX=7 -Dreal=double -w)
gw_add_program_test(runtime runtime.hip)
gw_add_program_test(textures textures.cu)
gw_add_program_test(graphs graphs.cu)
gw_add_program_test(heap heap.hip)
gw_add_program_test(linked linked.hip linked_part.hip OPTIONS -fgpu-rdc)
gw_add_program_test(intrinsics intrinsics.cu OPTIONS -O2 -Xgwcc=--require-vector)
gw_add_program_test(blas blas.cu OPTIONS -g -lcublas -lcublasLt)
gw_add_program_test(hipblas hipblas.hip DEVICES cpu OPTIONS -lhipblas)
if(TARGET gw_tool AND TARGET gw_backend_check)
    add_test(NAME program_blas_race COMMAND gw_tool check --like sm_80 -- ${blas_program} racing)
    set_tests_properties(program_blas_race PROPERTIES FAIL_REGULAR_EXPRESSION "never ran|unknown line|gw\\.c" PASS_REGULAR_EXPRESSION
                         "blas.cu:[0-9]+: error: multiply_float: data race.*cublasSgemm.*1 fault found")
endif()
# It has no kernel of its own, and its products reach the double of the vendor's cuBLAS.
gw_add_double_test(program_blas_cuda cuda ${blas_program})

foreach(engine IN ITEMS vector scalar)
    add_test(NAME program_division_${engine} COMMAND ${dialect_program} by_zero)
    set_tests_properties(program_division_${engine} PROPERTIES ENVIRONMENT GW_DEVICE=cpu,engine=${engine})
endforeach()
# A CUDA program's warps of 32 serve a device of 64.
add_test(NAME program_intrinsics_64 COMMAND ${intrinsics_program})
set_tests_properties(program_intrinsics_64 PROPERTIES ENVIRONMENT GW_DEVICE=cpu,like=mi250x)
# A GPU for which the program has no code is passed over.
gw_add_double_test(program_without_gpu_code cuda ${CMAKE_COMMAND} -E env --unset=GW_DEVICE ${runtime_program})

# One program in both spellings, each with code for the CPU and for both vendors' GPUs.
if(TARGET gw_double_cuda_running AND TARGET gw_double_hip_running AND NOT GW_KERNEL_BACKENDS)
    set(for_gpus --cuda-arch=sm_80 --hip-arch=gfx90a,gfx1030 --no-check --no-vector
                 --clang=${PROJECT_BINARY_DIR}/tests/clang-with-ir)
    list(TRANSFORM for_gpus PREPEND -Xgwcc=)
    gw_add_program_test(gpus_cuda gpus.cu DEVICES cpu OPTIONS ${for_gpus})
    gw_add_program_test(gpus_hip gpus.hip DEVICES cpu OPTIONS ${for_gpus} -ffp-contract=off)
    set(gpus_cuda_ending "with fused")
    set(gpus_hip_ending "unfused")
    set(gpu_widths warp_32 wave_64 wave_32)
    set(gpu_devices cuda hip:0 hip:1)
    foreach(name gpus_cuda gpus_hip)
        foreach(width device IN ZIP_LISTS gpu_widths gpu_devices)
            gw_add_double_test(program_${name}_${width} ${device} ${${name}_program})
            set_tests_properties(program_${name}_${width} PROPERTIES PASS_REGULAR_EXPRESSION
                                 "kernel: n-10% 137438953472 0\\.75\n.*passed, ${${name}_ending}")
        endforeach()
    endforeach()
endif()
