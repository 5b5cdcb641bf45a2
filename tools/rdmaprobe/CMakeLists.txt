if(NOT RDMAKIT_IBKV)
  return()
endif()

pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)
rdmakit_tool(rdmaprobe LIBRARIES rdmakit_verbs PkgConfig::sodium)
