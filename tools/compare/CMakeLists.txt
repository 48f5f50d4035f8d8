target_sources(gw_tool PRIVATE baseline.c command.c csv.c elements.c html.c json.c measure.c options.c progress.c
                               results.c rules.c samples.c snapshots.c table.c timeline.c trace_reader.c verify.c)
target_include_directories(gw_tool PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css)
file(READ page.css style HEX)
string(REGEX REPLACE "(..)" "0x\\1," style ${style})
file(CONFIGURE OUTPUT page_style.h CONTENT "static const char page_style[] = {${style} 0};\n")
