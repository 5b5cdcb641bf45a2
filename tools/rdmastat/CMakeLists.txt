rdmakit_tool(rdmastat)
