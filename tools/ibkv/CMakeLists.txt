if(NOT RDMAKIT_IBKV)
  return()
endif()

# ibv_query_gid_table came with this version, in rdma-core 32.
pkg_check_modules(verbs REQUIRED IMPORTED_TARGET GLOBAL libibverbs>=1.11)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
rdmakit_tool(ibkv LIBRARIES PkgConfig::verbs PkgConfig::xxhash rdmakit_csv)
