cmake_minimum_required(VERSION 3.20)
project(rdmakit VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Small UNIX tools for InfiniBand, RoCE and EFA clusters")

option(RDMAKIT_FABRIC "Build ibfabricerr, rdmatriage and 'ibtraffic fabric' (need libibumad, libibmad, libibnetdisc, simdjson, SQLite, zstd, RE2)" ON)
option(RDMAKIT_IBKV "Build ibkv and rdmaprobe (need libibverbs, xxHash, libsodium)" ON)
option(RDMAKIT_STATIC_RUNTIME "Link the C++ runtime, utf8proc, zlib and libcsv into rdmastat, which then starts faster" ON)
option(RDMAKIT_TESTS "Build the tests (needs Catch2)" OFF)
option(RDMAKIT_FUZZ "Build the fuzz targets (needs clang's libFuzzer)" OFF)
option(RDMAKIT_STRICT "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wold-style-cast
                    -Wnon-virtual-dtor -Wimplicit-fallthrough -Wno-missing-field-initializers
                    -ffunction-sections -fdata-sections $<$<BOOL:${RDMAKIT_STRICT}>:-Werror>)
# GCC raises this one for correct uses of std::optional.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
add_link_options(LINKER:--as-needed LINKER:--gc-sections)

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# A unity build takes each folder's files as one. Most compile time goes to library headers, so it is several
# times faster, for clang-tidy too.
option(CMAKE_UNITY_BUILD "Compile each folder's files as one" ON)
function(group_sources_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
    cmake_path(REMOVE_FILENAME folder)
    # A release keeps libcore's subfolders apart, so that each tool links only what it uses.
    if(CMAKE_BUILD_TYPE STREQUAL None OR folder MATCHES ^tools)
      string(REGEX MATCH "^[^/]+/[^/]+" folder ${folder})
    endif()
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

add_subdirectory(libcore)
add_subdirectory(tools)
if(RDMAKIT_TESTS OR RDMAKIT_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()

install(FILES man/rdmakit-files.5 DESTINATION ${CMAKE_INSTALL_MANDIR}/man5)
install(FILES man/rdmakit.7 DESTINATION ${CMAKE_INSTALL_MANDIR}/man7)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs)
add_subdirectory(contrib)
