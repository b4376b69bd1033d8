set(sources)
foreach(name job task cluster journal spark timeline trace query)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb.cc)
  add_custom_command(
    OUTPUT ${source} ${CMAKE_CURRENT_BINARY_DIR}/${name}.pb.h
    COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out ${PROJECT_BINARY_DIR}
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}.proto
    DEPENDS ${name}.proto
    VERBATIM)
  list(APPEND sources ${source})
endforeach()

# The query has a library of its own, since its job links it too.
list(POP_BACK sources query_source)
add_library(faro_query_proto STATIC ${query_source})
set_target_properties(faro_query_proto PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
add_library(faro_proto STATIC ${sources})
foreach(library IN ITEMS faro_proto faro_query_proto)
  target_compile_options(${library} PRIVATE -w)
  target_include_directories(${library} SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
  target_link_libraries(${library} PUBLIC protobuf::libprotobuf-lite)
endforeach()
target_link_libraries(faro_proto PUBLIC faro_query_proto)
faro_compile_by_folder(faro_proto)
