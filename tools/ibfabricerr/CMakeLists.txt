if(RDMAKIT_FABRIC)
  rdmakit_tool(ibfabricerr LIBRARIES rdmakit_mad)
endif()
