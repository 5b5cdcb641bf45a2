# A pod that does not start unless it can use RDMA. Devices, capabilities and variables belong to a container, so
# the init container must be given the same as the workload. See docs/gate.md.
apiVersion: v1
kind: Pod
metadata:
  name: checked
spec:
  restartPolicy: Never
  initContainers:
    - name: rdma-check
      image: localhost/rdmakit:0.2.0
      command: [rdmans, check, --expect-ports=1]
      terminationMessagePolicy: FallbackToLogsOnError
      env: &env
        - {name: NCCL_DEBUG, value: WARN}
      securityContext: &rights
        # A capability that is added takes effect only for root.
        runAsUser: 0
        capabilities:
          add: [IPC_LOCK]
      resources: &resources
        limits:
          rdma/hca: 1  # The name that your RDMA device plugin offers.
  containers:
    - name: workload
      image: localhost/rdmakit:0.2.0  # Your own image and command go here.
      command: [rdmastat, gids]
      env: *env
      securityContext: *rights
      resources: *resources
