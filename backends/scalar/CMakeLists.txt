find_package(Threads REQUIRED)

add_library(gw_scalar_engine OBJECT engine.c fiber.c signals.c)
target_include_directories(gw_scalar_engine PRIVATE ${PROJECT_SOURCE_DIR}/include INTERFACE .)
target_link_libraries(gw_scalar_engine PUBLIC ${CMAKE_THREAD_LIBS_INIT} m)
