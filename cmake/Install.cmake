# Installs the library, its headers, gwcc, the manual, and the files for CMake and pkg-config. Everything is found
# relative to the prefix, which may be moved.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Gridwork)

install(TARGETS gridwork gwcc EXPORT GridworkTargets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/gridwork TYPE INCLUDE PATTERN internal EXCLUDE)
install(EXPORT GridworkTargets NAMESPACE Gridwork:: DESTINATION ${package_folder})
# LLVM may lie outside the loader's path.
set_target_properties(gwcc PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/GridworkConfig.cmake.in GridworkConfig.cmake
                              INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(GridworkConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/GridworkConfig.cmake ${PROJECT_BINARY_DIR}/GridworkConfigVersion.cmake
              ${CMAKE_CURRENT_LIST_DIR}/GridworkKernels.cmake ${CMAKE_CURRENT_LIST_DIR}/GridworkCheck.cmake
              ${CMAKE_CURRENT_LIST_DIR}/GridworkFortran.cmake
        DESTINATION ${package_folder})
install(DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/editor DESTINATION ${package_folder})

install(FILES README.md CONTRIBUTING.md TYPE DOC)
install(FILES benchmarks/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/benchmarks)
install(DIRECTORY docs examples TYPE DOC PATTERN build EXCLUDE)

# What a program links besides the library: libm for its kernels, and all that a static library itself needs.
set(further_libraries m)
get_target_property(library_type gridwork TYPE)
if(library_type STREQUAL STATIC_LIBRARY)
    get_target_property(further_libraries gridwork LINK_LIBRARIES)
    list(FILTER further_libraries EXCLUDE REGEX "^::@") # CMake's marks around those added from another folder
    list(APPEND further_libraries m)
    list(REMOVE_DUPLICATES further_libraries)
endif()
list(TRANSFORM further_libraries PREPEND -l REGEX "^[^-/]")
list(JOIN further_libraries " " further_libraries)
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig ${prefix_from_pkgconfig})
foreach(folder BINDIR INCLUDEDIR LIBDIR)
    file(RELATIVE_PATH relative_${folder} ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_${folder}})
endforeach()
set(packages gridwork gridwork-compile)
if(TARGET gw_algorithms AND PROJECT_IS_TOP_LEVEL)
    list(APPEND packages gridwork-algorithms)
endif()
foreach(package IN LISTS packages)
    configure_file(${CMAKE_CURRENT_LIST_DIR}/${package}.pc.in ${package}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

add_custom_target(gw_installed)
foreach(target gridwork gwcc gw_algorithms gw_compile gw_tool conformance_test)
    if(TARGET ${target})
        add_dependencies(gw_installed ${target})
    endif()
endforeach()
add_dependencies(gw_installed gw_backends)
