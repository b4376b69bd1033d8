# No target has the project's root on its include path. Each sees the folders that it offers, and
# those of the targets that it links, so an #include against the grain does not compile.

# faro_offer(TARGET PUBLIC|PRIVATE|INTERFACE PATH...), with paths from the project's root.
function(faro_offer target scope)
  set(view ${faro_BINARY_DIR}/views/${target})
  foreach(path IN LISTS ARGN)
    cmake_path(GET path PARENT_PATH parent)
    file(MAKE_DIRECTORY ${view}/${parent})
    file(CREATE_LINK ${faro_SOURCE_DIR}/${path} ${view}/${path} SYMBOLIC)
  endforeach()
  target_include_directories(${target} ${scope} $<BUILD_INTERFACE:${view}>)
endfunction()

# faro_add_library(TARGET FOLDER SOURCE...) is a static library that offers that folder. Any may
# become part of a job's shared object.
function(faro_add_library target folder)
  add_library(${target} STATIC ${ARGN})
  faro_offer(${target} PUBLIC ${folder})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
endfunction()

# Fails the build if the current folder, of that name, uses what a user's job may not.
function(faro_expect_public_interface name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc *.h)
  add_custom_command(
    OUTPUT public.stamp
    COMMAND ${CMAKE_COMMAND} -D FOLDER=${CMAKE_CURRENT_SOURCE_DIR} -D STAMP=public.stamp
            -P ${PROJECT_SOURCE_DIR}/cmake/ExpectPublicInterface.cmake
    DEPENDS ${sources}
    COMMENT "Checking that ${name}/ uses only the public interface"
    VERBATIM)
  add_custom_target(faro_${name}_is_public DEPENDS public.stamp)
  add_dependencies(faro faro_${name}_is_public)
endfunction()
