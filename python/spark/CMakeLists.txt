foreach(file IN ITEMS driver.py faro_bundle.py)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/faro/spark/${file} COPYONLY)
endforeach()
