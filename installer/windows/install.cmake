set(CPACK_GENERATOR NSIS)
set(here ${CMAKE_CURRENT_LIST_DIR})

# A Windows program has either a console or none. A shell prefers tapewalk.com to tapewalk.exe, so
# commands print, while the Start menu opens just the window.
add_executable(tapewalk_console)
target_link_libraries(tapewalk_console PRIVATE tapewalk_app)
set_target_properties(tapewalk_console PROPERTIES OUTPUT_NAME tapewalk SUFFIX .com
                      PDB_NAME tapewalk_console)
set_target_properties(tapewalk PROPERTIES WIN32_EXECUTABLE ON)
foreach(program tapewalk tapewalk_console)
    target_sources(${program} PRIVATE ${here}/tapewalk.manifest ${here}/tapewalk.rc)
endforeach()

install(TARGETS tapewalk tapewalk_console DESTINATION bin COMPONENT Program)
install(TARGETS tapewalk tapewalk_console DESTINATION bin ${in_bundle})
install(FILES qt.conf DESTINATION bin ${in_bundle})
tapewalk_bundle(PROGRAMS bin LIBRARIES bin GRAPHVIZ bin QT_PLUGINS platforms/qwindows)
tapewalk_install_manual(. ${in_bundle})
install(SCRIPT conda_licences.cmake ${in_bundle})

set(CPACK_PACKAGE_INSTALL_DIRECTORY Tapewalk)
set(CPACK_PACKAGE_EXECUTABLES tapewalk Tapewalk)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_NSIS_MUI_ICON ${here}/tapewalk.ico)
set(CPACK_NSIS_MANIFEST_DPI_AWARE ON)
set(CPACK_NSIS_ENABLE_UNINSTALL_BEFORE_INSTALL ON)
set(CPACK_NSIS_EXTRA_INSTALL_COMMANDS [[
WriteRegStr HKCR ".tape" "" "Tapewalk.Graph"
WriteRegStr HKCR "Tapewalk.Graph" "" "Tapewalk graph"
WriteRegStr HKCR "Tapewalk.Graph\DefaultIcon" "" "$INSTDIR\bin\tapewalk.exe,0"
WriteRegStr HKCR "Tapewalk.Graph\shell\open\command" "" '"$INSTDIR\bin\tapewalk.exe" "%1"'
]])
set(CPACK_NSIS_EXTRA_UNINSTALL_COMMANDS [[
DeleteRegValue HKCR ".tape" ""
DeleteRegKey HKCR "Tapewalk.Graph"
]])
