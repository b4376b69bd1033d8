cmake_minimum_required(VERSION 3.25)
project(faro VERSION 0.3.0 LANGUAGES CXX)

option(FARO_BUILD_TESTS "Build Faro's own tests" ${PROJECT_IS_TOP_LEVEL})
option(FARO_INSTALL "Add the rules for cmake --install and CPack" ${PROJECT_IS_TOP_LEVEL})
option(FARO_WERROR "Treat warnings as errors" OFF)
set(FARO_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-missing-field-initializers
                    $<$<BOOL:${FARO_WERROR}>:-Werror>)
# Generated code logs with __FILE__, and an installed program must not name where it was built.
add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/= -fmacro-prefix-map=${PROJECT_BINARY_DIR}/=)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-restrict) # GCC 12 raises it on correct uses of std::string.
  if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    add_compile_options(-Wno-maybe-uninitialized) # And later ones this, on std::optional.
  endif()
else()
  add_compile_options(-Wno-deprecated-declarations) # Clang raises it within libstdc++ 12's stable_sort.
endif()
if(FARO_SANITIZE)
  add_compile_options(-fsanitize=${FARO_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${FARO_SANITIZE})
endif()

include(cmake/CompileByFolder.cmake)
include(cmake/Dependencies.cmake)
include(cmake/FaroAddJob.cmake)
include(cmake/Layers.cmake)

add_subdirectory(proto)
add_subdirectory(sdk)
add_subdirectory(common)
add_subdirectory(formats)
add_subdirectory(master)
add_subdirectory(worker)
add_subdirectory(client)
add_subdirectory(jobs)
add_subdirectory(query)
add_subdirectory(python)

if(FARO_INSTALL)
  include(cmake/Install.cmake)
endif()

if(FARO_BUILD_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
