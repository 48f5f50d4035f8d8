if("cpu" IN_LIST GW_BACKENDS)
    add_test(NAME install
             COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DCONFIG=$<CONFIG>
                     -DWORK=${CMAKE_CURRENT_BINARY_DIR}/work -DGENERATOR=${CMAKE_GENERATOR}
                     -DC_COMPILER=${CMAKE_C_COMPILER} "-DC_FLAGS=${CMAKE_C_FLAGS}"
                     -P ${CMAKE_CURRENT_SOURCE_DIR}/install_test.cmake)
endif()
