file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(TAPEWALK_GUI)
    list(FILTER sources EXCLUDE REGEX "/without_gui\\.cpp$")
    set(library Tapewalk::Ui)
else()
    list(FILTER sources EXCLUDE REGEX "/(export|window)_command\\.cpp$")
    set(library Tapewalk::Engine)
endif()
add_library(tapewalk_app OBJECT ${sources})
target_link_libraries(tapewalk_app PRIVATE ${library} CLI11::CLI11 fmt::fmt
                                           nlohmann_json::nlohmann_json)
target_compile_definitions(tapewalk_app PRIVATE TAPEWALK_VERSION="${PROJECT_VERSION}")
# It only wires the libraries together, so optimising it would only slow the build.
target_compile_options(tapewalk_app PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O1>)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(tapewalk)
target_link_libraries(tapewalk PRIVATE tapewalk_app $<TARGET_NAME_IF_EXISTS:Qt6::Core>)
