# The installed tree, and its packages. `faro` finds the rest from its own place, so the folders'
# names are fixed, and the tree can be moved.
include(CMakePackageConfigHelpers)

set(built ${PROJECT_BINARY_DIR})
set(config_folder lib/cmake/faro)

set_target_properties(faro_job PROPERTIES EXPORT_NAME job)
install(TARGETS faro faro_job EXPORT faro RUNTIME DESTINATION bin)
install(EXPORT faro NAMESPACE faro:: FILE faroTargets.cmake DESTINATION ${config_folder})
install(TARGETS faro_job_group faro_job_streaming LIBRARY DESTINATION lib/faro)
# faro-arrow has to match the Arrow that a machine gets, so it is compiled there.
install(PROGRAMS ${built}/lib/faro/add-parquet DESTINATION lib/faro)
get_property(arrow_sources GLOBAL PROPERTY FARO_ARROW_SOURCES)
foreach(path IN LISTS arrow_sources)
  cmake_path(GET path PARENT_PATH folder)
  if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${path})
    install(DIRECTORY ${path} DESTINATION share/faro/arrow/${folder} FILES_MATCHING REGEX "\\.(cc|h)$")
  else()
    install(FILES ${path} DESTINATION share/faro/arrow/${folder})
  endif()
endforeach()
get_property(bundled_jobs GLOBAL PROPERTY FARO_BUNDLED_JOBS)
install(TARGETS ${bundled_jobs} LIBRARY DESTINATION lib/faro/jobs)
install(DIRECTORY sdk/include/faro DESTINATION include)

if(TARGET faro_testing)
  set_target_properties(faro_testing PROPERTIES EXPORT_NAME testing)
  set_target_properties(faro_processes PROPERTIES EXPORT_NAME testing_launcher)
  install(TARGETS faro_testing faro_processes EXPORT faro_testing ARCHIVE DESTINATION lib/faro)
  install(EXPORT faro_testing NAMESPACE faro:: FILE faroTestingTargets.cmake
          DESTINATION ${config_folder})
  install(DIRECTORY sdk/testing/include/faro DESTINATION include)
  install(FILES sdk/testing/program_path.cc DESTINATION share/faro/testing)
endif()

write_basic_package_version_file(${built}/faroConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/faroConfig.cmake cmake/FaroAddJob.cmake ${built}/faroConfigVersion.cmake
        DESTINATION ${config_folder})

install(DIRECTORY client/page/web/ DESTINATION share/faro/page PATTERN CMakeLists.txt EXCLUDE)
install(DIRECTORY sdk/templates ${built}/share/faro/spark ${built}/share/faro/hadoop DESTINATION share/faro
        USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE
        REGEX "/templates/CMakeLists.txt$" EXCLUDE)
install(DIRECTORY python/faro DESTINATION share/faro/python PATTERN __pycache__ EXCLUDE)
# Debian's Python looks here.
file(CREATE_LINK ../../../share/faro/python/faro ${built}/python/faro SYMBOLIC)
install(FILES ${built}/python/faro DESTINATION lib/python3/dist-packages)
# A wheel cannot depend on the system's packages, so it takes their libraries with it.
install(CODE "set(programs $<TARGET_FILE:faro> $<TARGET_FILE:faro_job_group> $<TARGET_FILE:faro_job_streaming>)"
        COMPONENT runtime EXCLUDE_FROM_ALL)
install(SCRIPT cmake/InstallRuntime.cmake COMPONENT runtime EXCLUDE_FROM_ALL)
install(DIRECTORY ${built}/share/man ${built}/share/bash-completion DESTINATION share)
install(DIRECTORY docs examples DESTINATION share/doc/faro)
install(FILES CHANGELOG.md LICENSE README.md DESTINATION share/doc/faro)
install(FILES docs/licences.md DESTINATION share/doc/faro RENAME copyright)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The Faro project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "MapReduce engine built around secondary sort")
set(CPACK_PACKAGE_DESCRIPTION
    "Faro groups and sorts files of any size on a cluster of local processes. It runs C++\njobs, Hadoop Streaming jobs and queries on tables, with no JVM.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# `faro run my_job.cc` needs these. The rest are for the hadoop command, for add-parquet and for tests of jobs.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ (>= 4:12), libboost1.81-dev | libboost-dev (>= 1.81)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3, python3-cloudpickle, python3-venv, cmake, make, libgtest-dev, tzdata")
include(CPack)
