find_package(Catch2 REQUIRED)
add_library(catch_main STATIC catch_main.cpp)
target_link_libraries(catch_main PUBLIC Catch2::Catch2)

# One program per folder, so that work on one tool relinks only its own tests.
file(GLOB folders LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *)
foreach(folder IN LISTS folders)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_executable(test_${folder} ${sources})
    target_link_libraries(test_${folder} PRIVATE rdmakit_all catch_main)
    # Optimising Catch2's macros takes longer than running them.
    target_compile_options(test_${folder} PRIVATE -O0)
    set_target_properties(test_${folder} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_dependencies(unit_tests test_${folder})
    add_test(NAME ${folder} COMMAND test_${folder})
  endif()
endforeach()
target_compile_options(catch_main PRIVATE -O0)
