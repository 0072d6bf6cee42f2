# Everything that a build needs, for systems other than Debian. See docs/installing.md.
name: tapewalk
channels: [conda-forge]
dependencies:
  - cli11
  - cmake
  - cxx-compiler
  - eigen
  - fmt
  - graphviz
  - libboost-devel
  - libonnx
  - libprotobuf
  - ninja
  - nlohmann_json
  - qt6-main
  - sel(linux): libgl-devel
  - sel(win): nsis
