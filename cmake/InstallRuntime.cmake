# Copies the libraries that `programs` need, but for the C library's, to where faro's RPATH finds them.
file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${programs} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|m|dl|rt|pthread|resolv))\\.so")
set(folder $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/bin/faro-runtime)
file(MAKE_DIRECTORY ${folder})
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(COPY_FILE ${library} ${folder}/${name})
endforeach()
