rdmakit_tool(rdmastat)

# Loading the shared C++ runtime takes a fifth of a whole run. This is also why fmt is used header-only.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ has_static_runtime)
if(RDMAKIT_STATIC_RUNTIME AND has_static_runtime)
  target_link_options(rdmastat PRIVATE -static-libstdc++ -static-libgcc)
endif()
