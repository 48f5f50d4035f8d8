# Compiling at run time, over Gridwork's public API and gwcc's command line.
find_package(Threads REQUIRED)
get_target_property(type gridwork TYPE)
string(REPLACE _LIBRARY "" type ${type})
add_library(gw_compile ${type} cache.c child.c compile.c files.c program.c)
add_library(Gridwork::compile ALIAS gw_compile)
# Where gwcc may be, from the file that holds this code: in an install and in the build, or else beside the program.
file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
set(gwcc_folders "\".\"")
if(type STREQUAL SHARED)
    set(gwcc_folders "\"${installed}\",\"../bin\"")
endif()
target_compile_definitions(gw_compile PRIVATE GWCC_FOLDERS=${gwcc_folders})
target_link_libraries(gw_compile PUBLIC gridwork PRIVATE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
# Each thread's log is freed by a function in it.
target_link_options(gw_compile PRIVATE LINKER:-z,nodelete)
set_target_properties(gw_compile PROPERTIES OUTPUT_NAME gridwork_compile EXPORT_NAME compile INSTALL_RPATH $ORIGIN
                                            VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
add_dependencies(gw_compile gwcc)
install(TARGETS gw_compile EXPORT GridworkTargets)
