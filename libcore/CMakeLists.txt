# rdmakit_core holds what all tools need, rdmakit_hosts what judges hosts, and rdmakit_mad all that is about a
# fabric. Each is static, so a tool carries only the parts that it calls.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS *.cpp)
set(mad_sources ${core_sources})
set(triage_sources ${core_sources})
set(triage_folders "/libcore/(source/logs|[a-z]+/triage)/")
list(FILTER core_sources EXCLUDE REGEX ${triage_folders})
list(FILTER triage_sources INCLUDE REGEX ${triage_folders})
set(fabric_folders "/libcore/(source/(mad|saved)|store/history|analysis/(counters|plan|routes|shape)|(store|analysis|rules|report|cli)/fabric)/")
list(FILTER core_sources EXCLUDE REGEX ${fabric_folders})
list(FILTER mad_sources INCLUDE REGEX ${fabric_folders})
list(FILTER core_sources EXCLUDE REGEX "/libcore/(source/input|verbs)/")
# The checked build is quicker with fewer units, and always needs all of them.
if(CMAKE_BUILD_TYPE STREQUAL None)
  add_library(rdmakit_hosts INTERFACE)
  target_link_libraries(rdmakit_hosts INTERFACE rdmakit_core)
else()
  set(hosts_sources ${core_sources})
  set(hosts_folders "/libcore/(net|(analysis|rules|report)/host|[a-z]+/(fleet|owners|probe|traffic|workload))/")
  list(FILTER core_sources EXCLUDE REGEX ${hosts_folders})
  list(FILTER hosts_sources INCLUDE REGEX ${hosts_folders})
  add_library(rdmakit_hosts STATIC ${hosts_sources})
  group_sources_by_folder(rdmakit_hosts)
  target_link_libraries(rdmakit_hosts PUBLIC rdmakit_core)
endif()

pkg_check_modules(mnl REQUIRED IMPORTED_TARGET GLOBAL libmnl)
add_library(rdmakit_core STATIC ${core_sources})
group_sources_by_folder(rdmakit_core)
target_include_directories(rdmakit_core PUBLIC .)
include(embed.cmake)
embed(rdmakit_core format/page.html format/page.css)
# With GCC, this file supplies all that is used of fmt, so --as-needed drops the shared library.
set_source_files_properties(base/fmt_code.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS $<$<AND:$<CXX_COMPILER_ID:GNU>,$<NOT:$<CONFIG:None>>>:-fkeep-inline-functions>)
target_link_libraries(rdmakit_core PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads PkgConfig::mnl
                                   PRIVATE CLI11::CLI11)
# Only its header is used, so nothing of the time zone library is linked.
find_path(DATE_INCLUDE_DIR date/date.h REQUIRED)
target_include_directories(rdmakit_core SYSTEM PRIVATE ${DATE_INCLUDE_DIR})
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET GLOBAL zlib)
target_link_libraries(rdmakit_core PRIVATE PkgConfig::utf8proc PkgConfig::zlib)
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS RDMAKIT_VERSION="${PROJECT_VERSION}")

# For the tools that read cable plans or traces.
find_library(CSV_LIBRARY csv REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
add_library(rdmakit_csv STATIC source/input/table_reader.cpp source/input/cable_plan_csv.cpp)
set_target_properties(rdmakit_csv PROPERTIES UNITY_BUILD OFF)
target_include_directories(rdmakit_csv SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(rdmakit_csv PUBLIC rdmakit_core PRIVATE ${CSV_LIBRARY})

if(RDMAKIT_IBKV)
  # ibv_query_gid_table came with this version, in rdma-core 32.
  pkg_check_modules(verbs REQUIRED IMPORTED_TARGET GLOBAL libibverbs>=1.11)
  file(GLOB verbs_sources CONFIGURE_DEPENDS verbs/*.cpp)
  add_library(rdmakit_verbs STATIC ${verbs_sources})
  target_link_libraries(rdmakit_verbs PUBLIC rdmakit_hosts PkgConfig::verbs)
endif()

if(RDMAKIT_FABRIC)
  pkg_check_modules(mad REQUIRED IMPORTED_TARGET GLOBAL libibumad libibmad libibnetdisc)
  add_library(rdmakit_mad STATIC ${mad_sources})
  group_sources_by_folder(rdmakit_mad)
  file(GLOB map_files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS report/fabric/page/*)
  embed(rdmakit_mad ${map_files})
  target_link_libraries(rdmakit_mad PUBLIC rdmakit_core PkgConfig::mad)
  pkg_check_modules(history REQUIRED IMPORTED_TARGET GLOBAL sqlite3 libzstd)
  find_package(simdjson REQUIRED)
  # simdjson's manual asks for this, since it otherwise checks each step of its own.
  set_source_files_properties(store/fabric/large_json.cpp PROPERTIES COMPILE_DEFINITIONS $<$<NOT:$<CONFIG:None>>:NDEBUG>)
  target_link_libraries(rdmakit_mad PRIVATE rdmakit_csv PkgConfig::history PkgConfig::zlib simdjson::simdjson)

  pkg_check_modules(re2 REQUIRED IMPORTED_TARGET GLOBAL re2)
  add_library(rdmakit_triage STATIC ${triage_sources})
  # It is small, and only one tool links it.
  set_target_properties(rdmakit_triage PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(rdmakit_triage PUBLIC rdmakit_mad rdmakit_hosts PkgConfig::re2)
endif()
