if(RDMAKIT_FABRIC)
  rdmakit_tool(ibfabricerr LIBRARIES rdmakit_mad WITHOUT huge_pages.cpp)
  # It replaces operator new, which the tests that link the other parts must not get.
  target_sources(ibfabricerr PRIVATE huge_pages.cpp)
endif()
