if(NOT PROJECT_IS_TOP_LEVEL)
    return()
elseif(GW_STATIC_BACKENDS OR NOT TARGET gw_algorithms)
    # With the scalar engine in it, the library needs more static thread-local storage than dlopen has.
    message(STATUS "Skipping the Python package: it needs shared libraries, with the backends as modules")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} gridwork/*.py gridwork/py.typed)
install(FILES ${sources} DESTINATION ${CMAKE_INSTALL_LIBDIR}/gridwork/python/gridwork)
set(built ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/gridwork/python)
file(MAKE_DIRECTORY ${built}/gridwork)
foreach(file IN LISTS sources)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${built}/${file} SYMBOLIC)
endforeach()

# The target gw_python builds what the package needs, and the component `wheel` installs that. The toolkit for whole
# programs is left out, as it is made of links, which a wheel cannot hold.
foreach(folder BINDIR INCLUDEDIR LIBDIR)
    file(RELATIVE_PATH ${folder} ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_${folder}})
endforeach()
set(in_wheel COMPONENT wheel EXCLUDE_FROM_ALL)
add_custom_target(gw_python)
foreach(target gridwork gwcc gw_algorithms gw_compile gw_tool gw_backend_cpu gw_backend_check gw_backend_cuda gw_backend_hip)
    if(NOT TARGET ${target})
        continue()
    endif()
    add_dependencies(gw_python ${target})
    if(target MATCHES backend)
        install(TARGETS ${target} LIBRARY DESTINATION ${LIBDIR}/gridwork ${in_wheel})
    else()
        install(TARGETS ${target} RUNTIME DESTINATION ${BINDIR} ${in_wheel}
                                  LIBRARY DESTINATION ${LIBDIR} ${in_wheel} NAMELINK_SKIP)
    endif()
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/gridwork $<TARGET_FILE_DIR:gwcc>/../stand-ins/gridwork
        DESTINATION ${INCLUDEDIR} ${in_wheel} PATTERN internal EXCLUDE)
