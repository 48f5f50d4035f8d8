# All that reads the user's text, and runs no compiler.
add_library(gwcc_reader STATIC dead_branches.c declarators.c header.c language.c lexer.c model.c scan.c signature.c
                               port/instances.c port/outline.c port/places.c port/refusals.c port/selection.c
                               port/text.c port/uses.c)
target_include_directories(gwcc_reader PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gwcc_reader PUBLIC gw_support)
add_subdirectory(gpu)

add_executable(gwcc check.c constants.c cpu.c cpu_compiler.c descriptors.c host.c main.c object.c options.c rewrite.c sources.c
                    layouts.c number_types.c values.c variants.c port/port.c port/probe.c)
add_executable(Gridwork::gwcc ALIAS gwcc)
target_include_directories(gwcc PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gwcc PRIVATE gwcc_gpu gwcc_reader)

# The LLVM that was found is the host's.
if(CMAKE_CROSSCOMPILING)
    set(GW_HAVE_LLVM OFF)
endif()
set(clang "")
if(GW_HAVE_LLVM)
    set(clang ${GW_CLANG})
    add_subdirectory(cpu/vectorizer)
    target_link_libraries(gwcc PRIVATE gw_vectorizer)
endif()

list(JOIN GW_BACKENDS "," backends)
list(JOIN GW_CUDA_ARCHS "," cuda_archs)
list(JOIN GW_HIP_ARCHS "," hip_archs)
file(RELATIVE_PATH installed_include ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(gwcc_config.h.in gwcc_config.h @ONLY ESCAPE_QUOTES)

# gwcc finds Gridwork's headers from its own place, in the build tree as in an install.
if(NOT PROJECT_BINARY_DIR STREQUAL PROJECT_SOURCE_DIR)
    add_custom_command(TARGET gwcc POST_BUILD VERBATIM
                       COMMAND ${CMAKE_COMMAND} -E make_directory $<TARGET_FILE_DIR:gwcc>/../include
                       COMMAND ${CMAKE_COMMAND} -E create_symlink ${PROJECT_SOURCE_DIR}/include/gridwork
                               $<TARGET_FILE_DIR:gwcc>/../include/gridwork)
endif()
