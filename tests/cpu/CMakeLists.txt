if(NOT "cpu" IN_LIST GW_BACKENDS)
    return()
endif()
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
set(GW_KERNEL_BACKENDS cpu)
add_compile_definitions(BUILT_WITH_LLVM=$<BOOL:${GW_HAVE_LLVM}>)

gw_add_test(cpu SOURCES fixture.c devices.c teams.c queues.c processes.c scalar_engine.c float_state.c
            LIBRARIES OpenMP::OpenMP_C Threads::Threads)
gridwork_add_kernels(cpu_test probes.gw.c OPTIONS -- -UNDEBUG)
gridwork_add_kernels(cpu_test stacks.gw.c OPTIONS --backends cpu --no-vector)
gridwork_add_kernels(cpu_test traps.gw.c OPTIONS --backends cpu --no-vector --no-check -- -fno-sanitize=undefined)
set_tests_properties(cpu PROPERTIES ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)
foreach(setting OMP_THREAD_LIMIT=1 OMP_DYNAMIC=true)
    string(REGEX REPLACE "=.*" "" name ${setting})
    string(TOLOWER cpu_${name} name)
    add_test(NAME ${name} COMMAND cpu_test any_team)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT ${setting})
endforeach()

add_test(NAME cpu_no_room_for_threads COMMAND cpu_test any_team_runs_each_group_once)
set_tests_properties(cpu_no_room_for_threads PROPERTIES ENVIRONMENT OMP_STACKSIZE=1000000G)

gw_add_test(cpu_accuracy SOURCES fixture.c accuracy.c KERNELS accuracy.gw.c)
target_compile_definitions(cpu_accuracy_test PRIVATE KERNELS_PAGE="${PROJECT_SOURCE_DIR}/docs/kernels.md")

set(backends ${PROJECT_SOURCE_DIR}/backends)
gw_add_test(cpu_ranks SOURCES ranks.c ${backends}/cpu/ranks.c)
target_include_directories(cpu_ranks_test PRIVATE ${backends}/cpu)
target_include_directories(cpu_ranks_test SYSTEM PRIVATE ${OpenMP_C_INCLUDE_DIRS})

gw_add_test(cpu_sharing LIBRARIES OpenMP::OpenMP_C
            SOURCES sharing.c ${backends}/cpu/quota.c ${backends}/cpu/ranks.c ${backends}/cpu/team.c ${backends}/cpu/trial.c)
target_include_directories(cpu_sharing_test PRIVATE ${backends}/cpu)

# The switch that other architectures use, then this one's own.
foreach(name cpu_portable_fibers cpu_fibers)
    gw_add_test(${name} SOURCES fibers.c ${backends}/scalar/fiber.c)
    target_include_directories(${name}_test PRIVATE ${backends}/scalar)
endforeach()
target_compile_definitions(cpu_portable_fibers_test PRIVATE GW_CPU_PORTABLE_FIBERS)

# A program built as a user would for a debugger, and with ASan where the compiler has it.
include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_FLAGS -fsanitize=address)
check_c_source_compiles("int main(void) { return 0; }" GW_HAVE_ASAN)
add_executable(cpu_subject subject.c)
target_compile_options(cpu_subject PRIVATE -g -O0 $<$<BOOL:${GW_HAVE_ASAN}>:-fsanitize=address>)
target_link_options(cpu_subject PRIVATE $<$<BOOL:${GW_HAVE_ASAN}>:-fsanitize=address>)
gridwork_add_kernels(cpu_subject subject.gw.c OPTIONS -- -UNDEBUG)

gw_add_test(cpu_tools SOURCES tools.c)
add_dependencies(cpu_tools_test cpu_subject)
target_compile_definitions(cpu_tools_test PRIVATE SUBJECT="$<TARGET_FILE:cpu_subject>"
    HAVE_ASAN=$<BOOL:${GW_HAVE_ASAN}> C_COMPILER="${CMAKE_C_COMPILER}" SOURCE_DIR="${PROJECT_SOURCE_DIR}")
