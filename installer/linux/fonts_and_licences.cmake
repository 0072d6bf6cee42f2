# Completes a bundle made on Debian: its fonts, and the licence and source package of every file in
# `bundled` and of every library that was compiled in from headers.

file(GLOB fonts /usr/share/fonts/truetype/dejavu/DejaVuSans*.ttf)
list(FILTER fonts INCLUDE REGEX "/DejaVuSans(Mono)?(-Bold)?\\.ttf$")
file(INSTALL ${fonts} DESTINATION "${CMAKE_INSTALL_PREFIX}/share/fonts")

# dpkg knows a file under /lib or under /usr/lib, which are one folder.
set(patterns)
foreach(file IN LISTS bundled fonts)
    file(REAL_PATH "${file}" file)
    string(REGEX REPLACE "^/usr" "*" pattern "${file}")
    list(APPEND patterns "${pattern}")
endforeach()
execute_process(COMMAND dpkg-query --search ${patterns} /usr/include/eigen3/Eigen/Core
                        /usr/include/CLI/CLI.hpp /usr/include/nlohmann/json.hpp
                        /usr/include/boost/version.hpp
                OUTPUT_VARIABLE owners COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE ":[^\n]*\n" ";" packages "${owners}")
list(REMOVE_DUPLICATES packages)

set(folder "${CMAKE_INSTALL_PREFIX}/share/doc/tapewalk/licences")
foreach(package ${packages})
    file(REAL_PATH /usr/share/doc/${package}/copyright copyright)
    file(INSTALL "${copyright}" DESTINATION "${folder}" RENAME ${package})
endforeach()
file(INSTALL /usr/share/common-licenses DESTINATION "${folder}")
execute_process(COMMAND dpkg-query "--showformat=\${Package}: \${source:Package} \${source:Version}\n"
                        --show ${packages}
                OUTPUT_VARIABLE sources COMMAND_ERROR_IS_FATAL ANY)
file(WRITE "$ENV{DESTDIR}${folder}/SOURCES"
     "These Debian packages are used as Debian built them. Each is followed by its source package,\n"
     "which `apt-get source NAME=VERSION` fetches. Any library here may be replaced by your own build.\n\n"
     "${sources}")
