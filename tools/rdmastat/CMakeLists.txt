rdmakit_tool(rdmastat LIBRARIES rdmakit_hosts rdmakit_csv)

# Loading the shared C++ runtime takes a fifth of a whole run.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ has_static_runtime)
if(RDMAKIT_STATIC_RUNTIME AND has_static_runtime)
  target_link_options(rdmastat PRIVATE -static-libstdc++ -static-libgcc)
endif()

# A bare host has no utf8proc or libcsv, and loading zlib takes time. An archive comes before its shared library, which
# --as-needed then drops.
find_library(utf8proc_archive libutf8proc.a HINTS ${utf8proc_LIBRARY_DIRS})
find_library(zlib_archive libz.a HINTS ${zlib_LIBRARY_DIRS})
find_library(csv_archive libcsv.a)
foreach(archive IN ITEMS ${utf8proc_archive} ${zlib_archive} ${csv_archive})
  if(RDMAKIT_STATIC_RUNTIME AND archive)
    target_link_libraries(rdmastat PRIVATE rdmakit_hosts rdmakit_csv rdmakit_core ${archive})
  endif()
endforeach()
