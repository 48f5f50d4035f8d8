# Kernel files in CUDA's and HIP's spelling, against plain C. As with the conformance suite, the test named port
# runs on every device present, and GW_CONFORMANCE_DEVICES names others.
file(GLOB files CONFIGURE_DEPENDS kernels/*.cu)
file(GLOB hip_files CONFIGURE_DEPENDS kernels/*.hip)
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "command\\.c$")
gw_add_test(port SOURCES ../conformance/suite.c ${sources})
target_include_directories(port_test PRIVATE ../conformance)
target_compile_definitions(port_test PRIVATE HAS_CLANG=$<BOOL:${GW_HAVE_LLVM}>)
foreach(file IN LISTS files hip_files)
    gw_tested_code(on_doubles cuda hip)
    # These two, and the toolkit's headers that they use, have code for newer NVIDIA GPUs only.
    if(file MATCHES "/(exact|rules)\\.cu$")
        list(FILTER on_doubles EXCLUDE REGEX ^--cuda-arch)
    endif()
    gridwork_add_kernels(port_test ${file} OPTIONS ${require_vector} ${on_doubles} ${for_doubles}
                         -- -UNDEBUG -fno-sanitize=float-cast-overflow)
endforeach()
set_tests_properties(port PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)

if("cpu" IN_LIST GW_BACKENDS)
    set(kinds cpu,engine=scalar check)
    if(GW_HAVE_LLVM)
        list(APPEND kinds cpu,engine=vector)
    endif()
    foreach(kind IN LISTS kinds)
        string(REPLACE "cpu,engine=" "" name ${kind})
        add_test(NAME port_${name} COMMAND port_test)
        set_tests_properties(port_${name} PROPERTIES ENVIRONMENT
            "OMP_WAIT_POLICY=passive;GW_CONFORMANCE_DEVICES=${kind},like=sm_75 ${kind},like=gfx90a")
    endforeach()
    # Other processors always have such instructions, and the tests above show it.
    if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
        add_test(NAME port_unfused COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/unfused.sh $<TARGET_FILE:Gridwork::gwcc>
                                           ${CMAKE_OBJDUMP})
    endif()
    gw_add_test(port_command SOURCES command.c LIBRARIES gwcc_test_runner)
    target_include_directories(port_command_test PRIVATE ../compiler)
    target_compile_definitions(port_command_test PRIVATE PORTING_PAGE="${PROJECT_SOURCE_DIR}/docs/porting.md")
endif()

gw_add_width_tests(port port_test)

# The files are plain CUDA, with nothing of Gridwork's.
if("cuda" IN_LIST GW_BACKENDS AND (NOT GW_KERNEL_BACKENDS OR "cuda" IN_LIST GW_KERNEL_BACKENDS))
    add_test(NAME port_plain_nvcc COMMAND ${GW_NVCC} -std=c++17 -arch=sm_80 -w -ptx ${files})
    set_tests_properties(port_plain_nvcc PROPERTIES COST 10)
endif()
