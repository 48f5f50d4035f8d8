# Compiling at run time, over Gridwork's public API and gwcc's command line.
find_package(Threads REQUIRED)
add_library(gw_compile cache.c child.c compile.c files.c program.c)
add_library(Gridwork::compile ALIAS gw_compile)
file(RELATIVE_PATH program_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
target_compile_definitions(gw_compile PRIVATE INSTALLED_PROGRAMS="${program_from_library}")
target_link_libraries(gw_compile PUBLIC gridwork PRIVATE ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS})
# Each thread's log is freed by a function in it.
target_link_options(gw_compile PRIVATE LINKER:-z,nodelete)
set_target_properties(gw_compile PROPERTIES OUTPUT_NAME gridwork_compile EXPORT_NAME compile INSTALL_RPATH $ORIGIN
                                            VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
add_dependencies(gw_compile gwcc)
install(TARGETS gw_compile EXPORT GridworkTargets)
