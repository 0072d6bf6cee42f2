set(CPACK_GENERATOR DEB TXZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(here ${CMAKE_CURRENT_LIST_DIR})
set(data ${CMAKE_INSTALL_DATADIR})
set(documents ${data}/doc/tapewalk)

find_program(TAPEWALK_GZIP gzip REQUIRED)
# tapewalk_install_gzipped(SOURCE DESTINATION ...) fills in a file's @VARIABLES@ and compresses it.
function(tapewalk_install_gzipped source destination)
    cmake_path(GET source STEM LAST_ONLY name)
    configure_file(${source} ${name} @ONLY)
    set(filled ${CMAKE_CURRENT_BINARY_DIR}/${name})
    execute_process(COMMAND ${TAPEWALK_GZIP} -9nkf ${filled} COMMAND_ERROR_IS_FATAL ANY)
    install(FILES ${filled}.gz DESTINATION ${destination} ${ARGN})
endfunction()

# Program

set_target_properties(tapewalk_ui PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS tapewalk COMPONENT Program)
if(BUILD_SHARED_LIBS)
    install(TARGETS tapewalk_ui DESTINATION ${private_libraries} COMPONENT Program)
endif()

configure_file(${here}/metainfo.xml.in ${TAPEWALK_ID}.metainfo.xml @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${TAPEWALK_ID}.metainfo.xml DESTINATION ${data}/metainfo
        COMPONENT Program)
install(FILES ${here}/tapewalk.desktop DESTINATION ${data}/applications COMPONENT Program)
install(FILES ${here}/mime.xml DESTINATION ${data}/mime/packages RENAME tapewalk.xml
        COMPONENT Program)
install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/tapewalk.svg
        DESTINATION ${data}/icons/hicolor/scalable/apps COMPONENT Program)
install(FILES ${here}/completion.bash DESTINATION ${data}/bash-completion/completions
        RENAME tapewalk COMPONENT Program)
tapewalk_install_gzipped(${here}/tapewalk.1.in ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT Program)
tapewalk_install_manual(${documents} COMPONENT Program)

# Debian

set(in_deb COMPONENT Debian EXCLUDE_FROM_ALL)
tapewalk_install_gzipped(${here}/changelog.in ${documents} ${in_deb})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${documents} RENAME copyright ${in_deb})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER ${TAPEWALK_MAINTAINER})
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What is started or loaded at run time, and so is not seen by dpkg-shlibdeps.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "graphviz, qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "time-travel debugger for automatic differentiation")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION [[
Tapewalk steps through the forward and backward pass of a formula or an ONNX
model, in either direction. It shows the tape, the tangent keys of nested
derivatives, and what each checkpointing strategy recomputes.

The package also holds the engine's headers and its CMake package.]])

# Bundle

install(TARGETS tapewalk DESTINATION libexec ${in_bundle})
if(BUILD_SHARED_LIBS)
    install(TARGETS tapewalk_ui DESTINATION ${private_libraries} ${in_bundle})
endif()
configure_file(${here}/launcher.in launcher @ONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/launcher DESTINATION bin RENAME tapewalk ${in_bundle})
install(FILES qt.conf DESTINATION libexec ${in_bundle})
install(FILES ${here}/fonts.conf DESTINATION share/fonts ${in_bundle})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${documents} ${in_bundle})
tapewalk_install_manual(${documents} ${in_bundle})
tapewalk_bundle(PROGRAMS libexec LIBRARIES ${private_libraries}
                GRAPHVIZ ${private_libraries}/graphviz
                QT_PLUGINS platforms/qxcb platforminputcontexts/composeplatforminputcontextplugin)
install(SCRIPT ${here}/fonts_and_licences.cmake ${in_bundle})
