# tapewalk_bundle(PROGRAMS DIR LIBRARIES DIR GRAPHVIZ DIR QT_PLUGINS KIND/NAME...)
#
# Adds to the component Bundle what the program needs on a machine that has neither Qt nor Graphviz.
# dot and Qt's plugins go beside the program, dot's own plugins into GRAPHVIZ, and the libraries
# that any of them loads into LIBRARIES.
function(tapewalk_bundle)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "PROGRAMS;LIBRARIES;GRAPHVIZ" QT_PLUGINS)
    list(APPEND arg_QT_PLUGINS platforms/qoffscreen iconengines/qsvgicon imageformats/qsvg)
    cmake_path(ABSOLUTE_PATH QT6_INSTALL_PLUGINS BASE_DIRECTORY "${QT6_INSTALL_PREFIX}"
               OUTPUT_VARIABLE qt_plugin_folder)
    find_program(TAPEWALK_DOT dot)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/bundle_dependencies_$<CONFIG>.cmake)
    file(READ ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/bundle_dependencies.cmake.in text)
    string(CONFIGURE "${text}" text @ONLY)
    file(GENERATE OUTPUT ${script} CONTENT "${text}")
    install(SCRIPT ${script} ${in_bundle})
endfunction()
