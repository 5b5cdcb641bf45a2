# Programs and preload libraries that the system tests and benchmarks use.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lab)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lab)
set(CMAKE_SHARED_MODULE_PREFIX "")

add_library(sendspy MODULE sendspy.cpp)
target_link_libraries(sendspy PRIVATE ${CMAKE_DL_LIBS})
add_library(madlag MODULE madlag.cpp)
target_link_libraries(madlag PRIVATE PkgConfig::mad ${CMAKE_DL_LIBS})
add_library(canned MODULE canned.cpp)
target_link_libraries(canned PRIVATE PkgConfig::mad ${CMAKE_DL_LIBS})
add_library(many_ports MODULE many_ports.cpp)
target_link_libraries(many_ports PRIVATE PkgConfig::mad ${CMAKE_DL_LIBS})
add_library(deny_umad MODULE deny_umad.cpp)

add_executable(hold_qps hold_qps.cpp)
target_link_libraries(hold_qps PRIVATE PkgConfig::verbs Threads::Threads)
add_executable(fill_history fill_history.cpp)
target_link_libraries(fill_history PRIVATE rdmakit_all)
add_executable(simulate_probes simulate_probes.cpp)
target_link_libraries(simulate_probes PRIVATE unit_support)

get_directory_property(targets BUILDSYSTEM_TARGETS)
add_custom_target(lab_programs DEPENDS ${targets})
