# A fault has one series that is neither info nor secondary, from when it opens until it is repaired or closed.
# So each has one alert, whose labels change only if the fault gets worse.
groups:
  - name: rdmakit
    rules:
      - alert: InfinibandBadCable
        expr: ibfabric_check_finding{kind="physical", rule!~"weak_lane|weak_light|strong_light", severity!="info", secondary=""}
        annotations:
          summary: "Bit errors between {{ $labels.name }} port {{ $labels.port }} and {{ $labels.peer_name }} port {{ $labels.peer_port }}"
          since: "{{ $labels.since }}"
          action: "Reseat and clean both ends; if it goes on, replace the cable."

      - alert: InfinibandCableAtRisk
        expr: ibfabric_check_finding{rule=~"weak_lane|weak_light|strong_light", severity!="info", secondary=""}
        for: 90s
        annotations:
          summary: "The fault {{ $labels.rule }} between {{ $labels.name }} port {{ $labels.port }} and {{ $labels.peer_name }} port {{ $labels.peer_port }}"
          since: "{{ $labels.since }}"
          action: "Clean and reseat both ends when no job needs the link. The lane and the serial numbers are in ibfabricerr faults on {{ $labels.instance }}."

      - alert: InfinibandHeatOrFan
        expr: ibfabric_check_finding{kind="environment", severity!="info", secondary=""}
        for: 90s
        annotations:
          summary: "The fault {{ $labels.rule }} at {{ $labels.name }}{{ with $labels.port }} port {{ . }}{{ end }}"
          since: "{{ $labels.since }}"
          action: "Check the fans and the airflow."

      - alert: InfinibandLinkFlap
        expr: ibfabric_check_finding{kind="flap", rule!="switch_restart", severity!="info", secondary=""}
        annotations:
          summary: "The link went down between {{ $labels.name }} port {{ $labels.port }} and {{ $labels.peer_name }} port {{ $labels.peer_port }}"
          since: "{{ $labels.since }}"
          action: "If nobody rebooted or replugged either end, reseat or replace the cable."

      - alert: InfinibandSwitchRestart
        expr: ibfabric_check_finding{rule="switch_restart", severity!="info", secondary=""}
        annotations:
          summary: "The links of {{ $labels.name }} went down together"
          since: "{{ $labels.since }}"
          action: "If nobody restarted that switch, look at its power and its log."

      - alert: InfinibandLinkDegraded
        expr: ibfabric_check_finding{kind="degraded", severity!="info", secondary=""}
        annotations:
          summary: "The link is slow or narrow between {{ $labels.name }} port {{ $labels.port }} and {{ $labels.peer_name }} port {{ $labels.peer_port }}"
          since: "{{ $labels.since }}"
          action: "Reseat the cable; if it stays slow, replace it."

      # A restart or a handover leaves the fabric without a master for a moment.
      - alert: InfinibandSubnetManagerFault
        expr: ibfabric_check_finding{kind="subnet_manager", rule!="manager_failover", severity!="info", secondary=""}
        for: 90s
        annotations:
          summary: "The subnet manager has the fault {{ $labels.rule }}{{ with $labels.name }} at {{ . }}{{ end }}"
          since: "{{ $labels.since }}"
          action: "Run ibfabricerr explain {{ $labels.rule }}. The evidence is in ibfabricerr faults on {{ $labels.instance }}."

      - alert: InfinibandSubnetManagerFailover
        expr: ibfabric_check_finding{rule="manager_failover", severity!="info", secondary=""}
        annotations:
          summary: "The master subnet manager is now on {{ $labels.name }}"
          since: "{{ $labels.since }}"
          action: "If nobody moved it, find out what happened to the old master."

      # Tables are inconsistent while they are rewritten.
      - alert: InfinibandRoutingFault
        expr: ibfabric_check_finding{kind="routing", severity!="info", secondary=""}
        for: 90s
        annotations:
          summary: "The routes have the fault {{ $labels.rule }}{{ with $labels.name }} at {{ . }}{{ end }}"
          since: "{{ $labels.since }}"
          action: "Run ibfabricerr check --routes, and look in the subnet manager's log."

      # Only a threshold for PortXmitWait lifts congestion above info.
      - alert: InfinibandCongestion
        expr: ibfabric_check_finding{kind="congestion", severity!="info", secondary=""}
        for: 5m
        annotations:
          summary: "Lasting congestion between {{ $labels.name }} port {{ $labels.port }} and {{ $labels.peer_name }} port {{ $labels.peer_port }}"
          since: "{{ $labels.since }}"
          action: "Run ibfabricerr check -i 10 -v, which says whether a receiver is slow or a link is full."

      - alert: InfinibandFabricFault
        expr: ibfabric_check_finding{kind!~"physical|flap|environment|degraded|subnet_manager|routing|congestion", rule!~"host_down|silent_node|link_not_active|no_lid|link_lost_in_sweep", severity!="info", secondary=""}
        annotations:
          summary: "The fault {{ $labels.rule }}{{ with $labels.name }} at {{ . }}{{ end }}{{ with $labels.port }} port {{ . }}{{ end }}{{ with $labels.peer_name }}, cabled to {{ . }}{{ end }}"
          since: "{{ $labels.since }}"
          action: "The evidence is in ibfabricerr faults on {{ $labels.instance }}."

      # These open only after the time that a reboot takes, or for a silent node two minutes. A host's links share an alert.
      - alert: InfinibandLinkStaysDown
        expr: >
          count by (instance, job, severity, peer_host) (ibfabric_check_finding{rule=~"host_down|silent_node|link_not_active|no_lid|link_lost_in_sweep", severity!="info", secondary="", peer_host!=""})
          or ibfabric_check_finding{rule=~"host_down|silent_node|link_not_active|no_lid|link_lost_in_sweep", severity!="info", secondary="", peer_host=""}
        annotations:
          summary: "{{ with $labels.peer_host }}Links of {{ . }} that are down or do not answer: {{ $value }}{{ else }}No working link{{ with $labels.name }} at {{ . }}{{ end }}{{ with $labels.port }} port {{ . }}{{ end }}{{ end }}"
          since: >-
            {{ with $labels.peer_host }}{{ with printf `ibfabric_check_finding{rule=~"host_down|silent_node|link_not_active|no_lid|link_lost_in_sweep", peer_host=%q, since!=""}` .
            | query }}{{ . | sortByLabel "since" | first | label "since" }}{{ end }}{{ else }}{{ $labels.since }}{{ end }}
          action: "Run ibfabricerr faults on {{ $labels.instance }}. If it was removed on purpose, close the fault there with --close."

      - alert: RdmaHostFault
        expr: rdma_check_finding{severity!="info", secondary="", rule!~"slow_network|retransmissions"}
        annotations:
          summary: "The fault {{ $labels.rule }} on {{ $labels.instance }}{{ with $labels.device }}, {{ . }}{{ end }}"
          since: "{{ $labels.since }}"
          action: "The evidence is in rdmastat faults there. Under Kubernetes, run that in the container check of the node's rdmakit pod, or read its log."

      # One slow receiver pauses many senders, so they share an alert. The receiver gets RdmaHostFault.
      - alert: RoceNetworkPaused
        expr: count(max by (instance) (rdma_check_finding{severity!="info", rule="slow_network"}))
        annotations:
          summary: "Hosts that the switches pause for much of the time: {{ $value }}"
          action: "Look for a host with the finding slow_host or pause_storm, and at the switches' PFC counters."

      # Each end of a lossy path sees the loss, and none of them is known to be at fault.
      - alert: RdmaPacketLoss
        expr: count(max by (instance) (rdma_check_finding{severity!="info", rule="retransmissions"}))
        annotations:
          summary: "Hosts that lose one RDMA packet in a thousand or more: {{ $value }}"
          action: "Look for a host or a link with a fault of its own, and for drops on the switches."

      # A node that does not answer has an alert of its own, and leaves watch_ok at 1. A run that fails has no watch_ok.
      - alert: InfinibandSweepIncomplete
        expr: min by (instance) (ibfabric_check_watch_ok or on (instance) ibfabric_check_scrape_ok or on (instance) ibfabric_scrape_ok) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Sweeps from {{ $labels.instance }} fail, or part of the fabric does not answer"
          action: "The cause is in journalctl -u rdmakit-fabric there."

      - alert: RdmaHostReadIncomplete
        expr: min by (instance) (rdma_scrape_ok == 0 or rdma_check_scrape_ok == 0)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Some RDMA counters of {{ $labels.instance }} cannot be read"
          action: "Run rdmastat there, or read the log of the node's rdmakit pod; both name them."

      # When the series are gone, so are the alerts of all open faults.
      - alert: InfinibandWatcherSilent
        expr: time() - max by (instance) (last_over_time(timestamp(ibfabric_check_scrape_ok)[1d:1m])) > 300
        labels:
          severity: critical
        annotations:
          summary: "The fabric's check on {{ $labels.instance }} has gone silent"
          action: "Nobody is told of faults now. Check that host, its node_exporter and its textfile directory."

      # It spares a site whose hosts are known to have no InfiniBand port.
      - alert: InfinibandNotWatched
        expr: >
          absent_over_time(ibfabric_check_scrape_ok[23h])
          and (absent(rdma_port_info) or count(rdma_port_info{link_layer="InfiniBand"}))
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "No host checks the fabric"
          action: "Run systemctl enable --now rdmakit-fabric.timer on one host of the fabric."

      - alert: RdmakitFileStale
        expr: time() - node_textfile_mtime_seconds{file=~".*rdmakit-.*[.]prom"} > 600
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.file }} on {{ $labels.instance }} has not been written for 10 minutes"
          action: "Its values are old. Check the timer or cron job, and the disk."
