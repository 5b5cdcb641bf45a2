if(NOT RDMAKIT_IBKV)
  return()
endif()

pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
rdmakit_tool(ibkv LIBRARIES rdmakit_verbs PkgConfig::xxhash rdmakit_csv)
