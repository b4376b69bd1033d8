# find_package(faro) gives faro::faro, faro::job and faro_add_job(), and where GoogleTest is found,
# faro::testing.
include(CMakeFindDependencyMacro)
find_dependency(Boost 1.81 CONFIG)
include(${CMAKE_CURRENT_LIST_DIR}/faroTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/FaroAddJob.cmake)

find_package(GTest QUIET)
if(GTest_FOUND)
  find_package(Boost QUIET CONFIG OPTIONAL_COMPONENTS process) # For its launcher, from Boost 1.86.
  include(${CMAKE_CURRENT_LIST_DIR}/faroTestingTargets.cmake OPTIONAL)
endif()
