if(RDMAKIT_FABRIC)
  rdmakit_tool(rdmatriage LIBRARIES rdmakit_triage)
endif()
