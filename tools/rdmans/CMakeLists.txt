rdmakit_tool(rdmans LIBRARIES rdmakit_hosts)
