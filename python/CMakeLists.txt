add_subdirectory(hadoop)
add_subdirectory(spark)

# Tasks run the package that is beside their program.
set(folder ${PROJECT_BINARY_DIR}/share/faro/python)
file(MAKE_DIRECTORY ${folder})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/faro ${folder}/faro SYMBOLIC)

# For a Python that runs the checkout, and has no cloudpickle of its own.
find_path(FARO_CLOUDPICKLE cloudpickle/__init__.py PATHS /usr/lib/python3/dist-packages NO_DEFAULT_PATH)
if(FARO_CLOUDPICKLE)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/faro/python)
  file(CREATE_LINK ${FARO_CLOUDPICKLE}/cloudpickle ${PROJECT_BINARY_DIR}/lib/faro/python/cloudpickle SYMBOLIC)
endif()
