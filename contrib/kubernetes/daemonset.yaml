# Writes each node's RDMA counters and findings into node_exporter's textfile directory. See docs/watch.md.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: rdmakit
  labels:
    app.kubernetes.io/name: rdmakit
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: rdmakit
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rdmakit
    spec:
      # Only the host's network namespace has the adapters' counters and interfaces. No port is opened.
      hostNetwork: true
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 5
      # GPU nodes are usually tainted, and a node that is drained for a fault should still be watched.
      tolerations:
        - operator: Exists
      securityContext:
        # Any user can read the counters. This must be one that may write to the textfile directory.
        runAsUser: 0
        runAsGroup: 0
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: counters
          image: localhost/rdmakit:0.2.0
          command: [rdmastat, show, --every=60, --format=prometheus, --output=/textfile/rdmakit-host.prom]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 128Mi}
          volumeMounts:
            - {name: textfile, mountPath: /textfile}
        - name: check
          image: localhost/rdmakit:0.2.0
          # Add what the nodes should have, such as --expect-ports=8 and --expect-rate=400.
          command: [rdmastat, check, --every=60, --state=/var/lib/rdmakit/host-check.json,
                    --format=prometheus, --output=/textfile/rdmakit-host-check.prom]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests: {cpu: 10m, memory: 16Mi}
            limits: {memory: 128Mi}
          volumeMounts:
            - {name: textfile, mountPath: /textfile}
            - {name: state, mountPath: /var/lib/rdmakit}
      volumes:
        - name: textfile
          hostPath:
            path: /var/lib/node_exporter/textfile_collector
            type: DirectoryOrCreate
        # Open faults must outlive a pod.
        - name: state
          hostPath:
            path: /var/lib/rdmakit
            type: DirectoryOrCreate
