# `faro new` copies one of these folders, and puts the job's name in place of my_job.
set(folder ${PROJECT_BINARY_DIR}/share/faro/templates)
file(MAKE_DIRECTORY ${folder})
foreach(language cpp python python-api)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${language} ${folder}/${language} SYMBOLIC)
endforeach()
