# Each *_benchmark.cpp is a program that prints its figures against their targets. Timings depend on
# the machine, so CTest does not run them. Build one by its name, or all as `benchmarks`.
add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *_benchmark.cpp)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
    target_link_libraries(${name} PRIVATE ui_support)
    add_dependencies(benchmarks ${name})
endforeach()
