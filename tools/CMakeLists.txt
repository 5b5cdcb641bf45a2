# Debian's zsh looks in its own folder under /usr; every other one looks in site-functions.
if(EXISTS /etc/debian_version AND NOT CMAKE_INSTALL_PREFIX STREQUAL /usr/local)
  set(zsh_folder vendor-completions)
else()
  set(zsh_folder site-functions)
endif()

# Builds the calling folder as the tool NAME and installs it with its man page and completions.
# Everything but main.cpp goes into NAME_parts, which the unit tests and fuzz targets link too.
function(rdmakit_tool name)
  cmake_parse_arguments(PARSE_ARGV 1 tool "" "" "LIBRARIES;WITHOUT")
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cpp)
  list(REMOVE_ITEM sources main.cpp ${tool_WITHOUT})
  add_library(${name}_parts STATIC ${sources})
  group_sources_by_folder(${name}_parts)
  target_include_directories(${name}_parts PUBLIC ${PROJECT_SOURCE_DIR}/tools)
  target_link_libraries(${name}_parts PUBLIC rdmakit_core ${tool_LIBRARIES})
  add_executable(${name} main.cpp)
  target_link_libraries(${name} PRIVATE ${name}_parts)

  set(completions ${PROJECT_SOURCE_DIR}/completions)
  install(TARGETS ${name})
  install(FILES ${PROJECT_SOURCE_DIR}/man/${name}.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${completions}/bash/${name} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${completions}/zsh/_${name} DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${zsh_folder})
  install(FILES ${completions}/fish/${name}.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
endfunction()

file(GLOB tool_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS tool_lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
