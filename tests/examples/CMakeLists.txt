# A project of its own, which uses an installed Tapewalk. Its program is the example of docs/cpp.md.
cmake_minimum_required(VERSION 3.25)
project(Softplus LANGUAGES CXX)

find_package(Tapewalk 0.1 REQUIRED)
add_executable(softplus softplus.cpp)
target_link_libraries(softplus PRIVATE Tapewalk::Engine)
