# A project of its own, since libFuzzer needs Clang. scripts/fuzz builds and runs it.
cmake_minimum_required(VERSION 3.25)
project(faro_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
file(REAL_PATH ../.. root)
add_subdirectory(${root} faro EXCLUDE_FROM_ALL)
find_package(fmt REQUIRED)

# Only the code under test is instrumented, which keeps the build short.
add_library(fuzzed OBJECT
  ${root}/common/connections/frame.cc
  ${root}/common/protocol/problem.cc
  ${root}/master/journal.cc
  ${root}/worker/spill/format.cc
  ${root}/worker/spill/segment_reader.cc)
target_include_directories(fuzzed PUBLIC ${root})
target_link_libraries(fuzzed PUBLIC faro_proto faro::job faro_expressions faro_formats fmt::fmt)
foreach(target IN ITEMS fuzzed faro_expressions faro_files faro_formats faro_text faro_values)
  target_compile_definitions(${target} PUBLIC _GLIBCXX_ASSERTIONS)
  target_compile_options(${target} PUBLIC
    -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
endforeach()
target_link_options(fuzzed PUBLIC -fsanitize=fuzzer,address,undefined)

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cc)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE fuzzed)
endforeach()
