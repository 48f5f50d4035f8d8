# libbacktrace comes with gcc, in a folder that only gcc searches.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
    set(GW_GCC ${CMAKE_C_COMPILER})
elseif(NOT CMAKE_CROSSCOMPILING)
    find_program(GW_GCC gcc)
endif()
if(GW_GCC)
    execute_process(COMMAND ${GW_GCC} -print-file-name= OUTPUT_VARIABLE gcc_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_library(GW_BACKTRACE_LIBRARY backtrace HINTS ${gcc_folder} NO_CMAKE_FIND_ROOT_PATH)
find_file(GW_BACKTRACE_HEADER backtrace.h HINTS ${gcc_folder}/include NO_CMAKE_FIND_ROOT_PATH)
if(NOT GW_BACKTRACE_LIBRARY OR NOT GW_BACKTRACE_HEADER)
    message(STATUS "Skipping the check device: it needs libbacktrace (Debian and Ubuntu: apt-get install gcc)")
    return()
endif()
# The other headers there are for gcc alone.
configure_file(${GW_BACKTRACE_HEADER} system/backtrace.h COPYONLY)

# Each file calls only those after it.
gw_add_backend(check
    device/backend.c device/signals.c device/queue.c device/groups.c device/guards.c device/task.c device/unchecked.c
    device/sampling.c device/phases.c device/sanitized.c device/instrumented.c device/meetings.c device/values.c device/hooks.c
    device/watchdog.c
    memory/shadow.c memory/backups.c memory/written.c memory/aliases.c memory/faults.c memory/regions.c
    memory/cells.c
    order/history.c order/releases.c order/budget.c
    report/findings.c report/progress.c report/log.c report/wishes.c report/messages.c report/sites.c)
# A hook follows the chain of frames from its own.
set_source_files_properties(device/instrumented.c device/meetings.c device/values.c device/hooks.c
                            device/phases.c PROPERTIES COMPILE_OPTIONS "-fno-omit-frame-pointer;-momit-leaf-frame-pointer")
target_include_directories(gw_backend_check SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/system)
target_link_libraries(gw_backend_check PRIVATE gw_scalar_engine ${GW_BACKTRACE_LIBRARY} ${CMAKE_DL_LIBS})
