find_path(GW_CJSON_INCLUDE_DIR cjson/cJSON.h)
find_library(GW_CJSON_LIBRARY cjson)
if(NOT GW_CJSON_INCLUDE_DIR OR NOT GW_CJSON_LIBRARY)
    message(STATUS "Skipping the gridwork command: it needs cJSON (Debian and Ubuntu: apt-get install libcjson-dev)")
    return()
endif()
add_library(gw_cjson INTERFACE)
target_include_directories(gw_cjson SYSTEM INTERFACE ${GW_CJSON_INCLUDE_DIR})
target_link_libraries(gw_cjson INTERFACE ${GW_CJSON_LIBRARY})

add_executable(gw_tool main.c build.c check.c check_log.c check_output.c check_sarif.c check_suppressions.c child.c
                       devices.c kernel_file.c plan.c plan_report.c terminal.c unicode.c)
add_executable(Gridwork::command ALIAS gw_tool)
target_compile_definitions(gw_tool PRIVATE GW_TOOL_VERSION="${PROJECT_VERSION}"
                           GW_HAVE_TOOLKIT=$<TARGET_EXISTS:gw_toolkit> GW_INSTALLED_LIBRARIES="${library_from_program}")
target_link_libraries(gw_tool PRIVATE Gridwork::gridwork gw_support gw_cjson m ${CMAKE_DL_LIBS})
add_subdirectory(compare)
if(TARGET gwcc)
    add_dependencies(gw_tool gwcc)
endif()

# The kernels that it loads find the library's symbols in it, where the library is static.
set_target_properties(gw_tool PROPERTIES OUTPUT_NAME gridwork EXPORT_NAME command ENABLE_EXPORTS ON
                                         INSTALL_RPATH ${program_rpath})
install(TARGETS gw_tool EXPORT GridworkTargets RUNTIME)
