# A check with --state reports each event in one run only, so alerts on events hold it for 15 minutes.
# A cable gets one alert: its lesser findings are secondary, or give way to its bit errors of an earlier run.
groups:
  - name: rdmakit
    rules:
      - alert: InfinibandBadCable
        expr: max_over_time(ibfabric_check_finding{kind="physical", rule!~"weak_lane|weak_light|strong_light", severity!="info", secondary=""}[15m])
        annotations:
          summary: "Bit errors between {{ $labels.name }} port {{ $labels.port }} and {{ $labels.peer_name }} port {{ $labels.peer_port }}"
          action: "Reseat and clean both ends; if it goes on, replace the cable."

      - alert: InfinibandCableAtRisk
        expr: >
          ibfabric_check_finding{rule=~"weak_lane|weak_light|strong_light", severity!="info", secondary=""}
          unless on (instance, guid, port) ALERTS{alertname="InfinibandBadCable"}
        for: 5m
        annotations:
          summary: "The fault {{ $labels.rule }} between {{ $labels.name }} port {{ $labels.port }} and {{ $labels.peer_name }} port {{ $labels.peer_port }}"
          action: "Clean and reseat both ends when no job needs the link. The lane and the serial numbers are in journalctl -u rdmakit-fabric on {{ $labels.instance }}."

      - alert: InfinibandHeatOrFan
        expr: ibfabric_check_finding{kind="environment", severity!="info"}
        for: 5m
        annotations:
          summary: "The fault {{ $labels.rule }} at {{ $labels.name }}{{ with $labels.port }} port {{ . }}{{ end }}"
          action: "Check the fans and the airflow."

      - alert: InfinibandLinkFlap
        expr: >
          max_over_time(ibfabric_check_finding{kind="flap", rule!="switch_restart", severity!="info", secondary=""}[15m])
          unless on (instance, guid, port) ALERTS{alertname="InfinibandBadCable"}
        annotations:
          summary: "The link went down between {{ $labels.name }} port {{ $labels.port }} and {{ $labels.peer_name }} port {{ $labels.peer_port }}"
          action: "If nobody rebooted or replugged either end, reseat or replace the cable."

      - alert: InfinibandSwitchRestart
        expr: max_over_time(ibfabric_check_finding{rule="switch_restart", severity!="info"}[15m])
        annotations:
          summary: "The links of {{ $labels.name }} went down together"
          action: "If nobody restarted that switch, look at its power and its log."

      - alert: InfinibandLinkDegraded
        expr: >
          max_over_time(ibfabric_check_finding{kind="degraded", severity!="info", secondary=""}[15m])
          unless on (instance, guid, port) ALERTS{alertname=~"InfinibandBadCable|InfinibandLinkFlap"}
        annotations:
          summary: "The link is slow or narrow between {{ $labels.name }} port {{ $labels.port }} and {{ $labels.peer_name }} port {{ $labels.peer_port }}"
          action: "Reseat the cable; if it stays slow, replace it."

      # A restart or a handover leaves the fabric without a master for a moment.
      - alert: InfinibandSubnetManagerFault
        expr: ibfabric_check_finding{kind="subnet_manager", rule!="manager_failover", severity!="info"}
        for: 2m
        annotations:
          summary: "The subnet manager has the fault {{ $labels.rule }}{{ with $labels.name }} at {{ . }}{{ end }}"
          action: "Run ibfabricerr explain {{ $labels.rule }}. The evidence is in journalctl -u rdmakit-fabric on {{ $labels.instance }}."

      - alert: InfinibandSubnetManagerFailover
        expr: max_over_time(ibfabric_check_finding{rule="manager_failover", severity!="info"}[15m])
        annotations:
          summary: "The master subnet manager is now on {{ $labels.name }}"
          action: "If nobody moved it, find out what happened to the old master."

      # Tables are inconsistent while they are rewritten.
      - alert: InfinibandRoutingFault
        expr: ibfabric_check_finding{kind="routing", severity!="info"}
        for: 2m
        annotations:
          summary: "The routes have the fault {{ $labels.rule }}{{ with $labels.name }} at {{ . }}{{ end }}"
          action: "Run ibfabricerr check --routes, and look in the subnet manager's log."

      # Only a threshold for PortXmitWait lifts congestion above info.
      - alert: InfinibandCongestion
        expr: ibfabric_check_finding{kind="congestion", severity!="info"}
        for: 5m
        annotations:
          summary: "Lasting congestion between {{ $labels.name }} port {{ $labels.port }} and {{ $labels.peer_name }} port {{ $labels.peer_port }}"
          action: "Run ibfabricerr check -i 10 -v, which says whether a receiver is slow or a link is full."

      - alert: InfinibandFabricFault
        expr: >
          max_over_time(ibfabric_check_finding{kind!~"physical|flap|environment|degraded|subnet_manager|routing|congestion", severity!="info", secondary=""}[15m])
          unless max_over_time(ibfabric_check_finding{rule=~"host_down|link_not_active|no_lid|link_lost_in_sweep", severity="warning"}[15m])
          unless on (instance, guid, port) ALERTS{alertname=~"InfinibandBadCable|InfinibandLinkFlap|InfinibandLinkDegraded"}
        annotations:
          summary: "A finding of kind {{ $labels.kind }}{{ with $labels.name }} at {{ . }}{{ end }}{{ with $labels.port }} port {{ . }}{{ end }}{{ with $labels.peer_name }}, cabled to {{ . }}{{ end }}"
          action: "The evidence is in journalctl -u rdmakit-fabric on {{ $labels.instance }}."

      # Every reboot looks like one of these for some minutes.
      - alert: InfinibandLinkStaysDown
        expr: ibfabric_check_finding{rule=~"host_down|link_not_active|no_lid|link_lost_in_sweep", severity="warning"}
        for: 20m
        annotations:
          summary: "No active link for 20 minutes{{ with $labels.name }} at {{ . }}{{ end }}{{ with $labels.port }} port {{ . }}{{ end }}{{ with $labels.peer_name }}, cabled to {{ . }}{{ end }}"
          action: "The evidence is in journalctl -u rdmakit-fabric on {{ $labels.instance }}."

      - alert: RdmaHostFault
        expr: max_over_time(rdma_check_finding{severity!="info", secondary="", rule!="slow_network"}[15m])
        annotations:
          summary: "A finding of kind {{ $labels.kind }} on {{ $labels.instance }}{{ with $labels.device }}, {{ . }}{{ end }}"
          action: "The evidence is in journalctl -u rdmakit-host there."

      # One slow receiver pauses many senders, so they share an alert. The receiver gets RdmaHostFault.
      - alert: RoceNetworkPaused
        expr: count(max by (instance) (max_over_time(rdma_check_finding{severity!="info", rule="slow_network"}[15m])))
        annotations:
          summary: "Hosts that the switches pause for much of the time: {{ $value }}"
          action: "Look for a host with the finding slow_host or pause_storm, and at the switches' PFC counters."

      - alert: InfinibandSweepIncomplete
        expr: min by (instance) (ibfabric_scrape_ok == 0 or ibfabric_check_scrape_ok == 0)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Sweeps from {{ $labels.instance }} fail, or part of the fabric does not answer"
          action: "Run ibfabricerr sweep there; it names what is silent."

      - alert: RdmaHostReadIncomplete
        expr: min by (instance) (rdma_scrape_ok == 0 or rdma_check_scrape_ok == 0)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Some RDMA counters of {{ $labels.instance }} cannot be read"
          action: "Run rdmastat there; it names them."

      - alert: RdmakitFileStale
        expr: time() - node_textfile_mtime_seconds{file=~".*rdmakit-.*[.]prom"} > 600
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.file }} on {{ $labels.instance }} has not been written for 10 minutes"
          action: "Its values are old. Check the timer or cron job, and the disk."
