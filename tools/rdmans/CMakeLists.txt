rdmakit_tool(rdmans)
