# Runs rdmaprobe once on each of several nodes. The pod with index 0 prints the report. See docs/accept.md.
apiVersion: v1
kind: Service
metadata:
  name: rdmaprobe
spec:
  clusterIP: None  # It only gives the pods names, by which they find the first.
  publishNotReadyAddresses: true
  selector:
    job-name: rdmaprobe
---
apiVersion: batch/v1
kind: Job
metadata:
  name: rdmaprobe
spec:
  completionMode: Indexed
  completions: 8  # The number of nodes, here and twice below.
  parallelism: 8
  backoffLimit: 0
  activeDeadlineSeconds: 900
  template:
    spec:
      subdomain: rdmaprobe
      restartPolicy: Never
      automountServiceAccountToken: false
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: {job-name: rdmaprobe}
      containers:
        - name: probe
          image: localhost/rdmakit:0.2.0
          # The wait allows for nodes that must first pull the image.
          command: [rdmaprobe, --name=$(NODE), --wait=120]
          env:
            - {name: RDMAPROBE_RANKS, value: "8"}
            - name: NODE
              valueFrom:
                fieldRef: {fieldPath: spec.nodeName}
            - name: RDMAPROBE_TOKEN
              valueFrom:
                secretKeyRef: {name: rdmaprobe, key: token}
          securityContext:
            # It registers more memory than a container may lock, and a capability takes effect only for root.
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [IPC_LOCK]
          resources:
            limits:
              rdma/hca: 1  # Give it the devices and networks that your training pods have.
