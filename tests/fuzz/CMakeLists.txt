# Each NAME_fuzzer.cpp is a libFuzzer program for one reader.
#
#     cmake --preset release -B build/fuzz -DTAPEWALK_FUZZ=ON -DCMAKE_CXX_COMPILER=clang++
#     cmake --build build/fuzz --target fuzzers
#     mkdir corpus && build/fuzz/tests/onnx_fuzzer corpus tests/data/models -max_total_time=600
#
# An Error is how a reader refuses bad input, so only anything else is a finding.
add_custom_target(fuzzers)
foreach(reader npy onnx tape)
    add_executable(${reader}_fuzzer ${reader}_fuzzer.cpp)
    set_target_properties(${reader}_fuzzer PROPERTIES AUTOMOC OFF)
    target_link_libraries(${reader}_fuzzer PRIVATE Tapewalk::Engine)
    target_link_options(${reader}_fuzzer PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers ${reader}_fuzzer)
endforeach()
