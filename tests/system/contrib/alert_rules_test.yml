rule_files: [../../../contrib/prometheus/rdmakit.rules.yml]
evaluation_interval: 1m
tests:
  - name: an alert lasts as long as its fault, and information raises none
    interval: 1m
    input_series:
      - series: ibfabric_check_finding{kind="physical", severity="critical", name="leaf3", port="2", peer_name="gpu61 mlx5_0", peer_port="1", since="2026-01-05T02:05:00.000Z"}
        values: _ 1x18 stale
      - series: ibfabric_check_finding{kind="physical", severity="info"}
        values: 1x30
      - series: ibfabric_check_finding{kind="flap", severity="warning", name="leaf3", port="25", peer_name="spine4", peer_port="18"}
        values: _ 1x14 stale
      - series: ibfabric_check_finding{kind="degraded", severity="warning", name="leaf3", port="27", peer_name="spine6", peer_port="32"}
        values: 1x30
      - series: ibfabric_check_finding{instance="mgmt", kind="missing", rule="switch_down", severity="critical", name="spine9"}
        values: 1x30
      - series: rdma_check_finding{instance="gpu61", kind="degraded", rule="slow_port", severity="warning", device="mlx5_0"}
        values: 1x30
    alert_rule_test:
      - alertname: InfinibandBadCable
        eval_time: 10m
        exp_alerts:
          - exp_labels: {kind: physical, severity: critical, name: leaf3, port: "2", peer_name: gpu61 mlx5_0, peer_port: "1", since: "2026-01-05T02:05:00.000Z"}
            exp_annotations:
              since: "2026-01-05T02:05:00.000Z"
              summary: Bit errors between leaf3 port 2 and gpu61 mlx5_0 port 1
              action: Reseat and clean both ends; if it goes on, replace the cable.
      - {alertname: InfinibandBadCable, eval_time: 20m, exp_alerts: []}
      - alertname: InfinibandLinkFlap
        eval_time: 2m
        exp_alerts:
          - exp_labels: {kind: flap, severity: warning, name: leaf3, port: "25", peer_name: spine4, peer_port: "18"}
            exp_annotations:
              since: ""
              summary: The link went down between leaf3 port 25 and spine4 port 18
              action: If nobody rebooted or replugged either end, reseat or replace the cable.
      - alertname: InfinibandLinkDegraded
        eval_time: 25m
        exp_alerts:
          - exp_labels: {kind: degraded, severity: warning, name: leaf3, port: "27", peer_name: spine6, peer_port: "32"}
            exp_annotations:
              since: ""
              summary: The link is slow or narrow between leaf3 port 27 and spine6 port 32
              action: Reseat the cable; if it stays slow, replace it.
      - alertname: InfinibandFabricFault
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: mgmt, kind: missing, rule: switch_down, severity: critical, name: spine9}
            exp_annotations:
              since: ""
              summary: The fault switch_down at spine9
              action: The evidence is in ibfabricerr faults on mgmt.
      - alertname: RdmaHostFault
        eval_time: 2m
        exp_alerts:
          - exp_labels: {instance: gpu61, kind: degraded, rule: slow_port, severity: warning, device: mlx5_0}
            exp_annotations:
              since: ""
              summary: The fault slow_port on gpu61, mlx5_0
              action: The evidence is in rdmastat faults there. Under Kubernetes, run that in the container check of the node's rdmakit pod, or read its log.

  - name: the victims of a pause storm share one alert
    interval: 1m
    input_series:
      - series: 'rdma_check_finding{instance="gpu1",kind="congestion",severity="critical",rule="slow_network",device="mlx5_0"}'
        values: 1 1 1
      - series: 'rdma_check_finding{instance="gpu2",kind="congestion",severity="warning",rule="slow_network",device="mlx5_0"}'
        values: 1 1 1
    alert_rule_test:
      - alertname: RdmaHostFault
        eval_time: 2m
        exp_alerts: []
      - alertname: RoceNetworkPaused
        eval_time: 2m
        exp_alerts:
          - exp_annotations:
              summary: "Hosts that the switches pause for much of the time: 2"
              action: Look for a host with the finding slow_host or pause_storm, and at the switches' PFC counters.

  - name: so do the hosts that lose packets, and timeouts raise none
    interval: 1m
    input_series:
      - {series: 'rdma_check_finding{instance="gpu1", severity="warning", rule="retransmissions"}', values: 1 1 1}
      - {series: 'rdma_check_finding{instance="gpu2", severity="info", rule="retransmissions"}', values: 1 1 1}
    alert_rule_test:
      - {alertname: RdmaHostFault, eval_time: 2m, exp_alerts: []}
      - alertname: RdmaPacketLoss
        eval_time: 2m
        exp_alerts:
          - exp_annotations:
              summary: "Hosts that lose one RDMA packet in a thousand or more: 1"
              action: Look for a host or a link with a fault of its own, and for drops on the switches.

  - name: a cable has one alert, and so have the links of a host
    interval: 1m
    input_series:
      - {series: 'ibfabric_check_finding{kind="physical", severity="critical", guid="1", port="2"}', values: 1x9}
      - {series: 'ibfabric_check_finding{kind="flap", severity="warning", guid="1", port="2", secondary="true"}', values: 1x9}
      - {series: 'ibfabric_check_finding{kind="missing", rule="host_down", severity="info", guid="1", port="4"}', values: 1x9}
      - series: ibfabric_check_finding{instance="mgmt", kind="missing", rule="host_down", severity="warning", name="leaf1", peer_host="gpu7", since="02:11"}
        values: 1x9
      - series: ibfabric_check_finding{instance="mgmt", kind="missing", rule="host_down", severity="warning", name="leaf2", peer_host="gpu7", since="02:10"}
        values: 1x9
      - series: ibfabric_check_finding{instance="mgmt", kind="missing", rule="host_down", severity="warning", name="leaf3", port="5", since="03:00"}
        values: 1x9
      - {series: 'ibfabric_check_finding{kind="flap", rule="switch_restart", severity="warning", name="leaf9"}', values: 1x9}
    alert_rule_test:
      - {alertname: InfinibandLinkFlap, eval_time: 5m, exp_alerts: []}
      - alertname: InfinibandSwitchRestart
        eval_time: 5m
        exp_alerts:
          - exp_labels: {kind: flap, rule: switch_restart, severity: warning, name: leaf9}
            exp_annotations:
              since: ""
              summary: The links of leaf9 went down together
              action: If nobody restarted that switch, look at its power and its log.
      - {alertname: InfinibandFabricFault, eval_time: 5m, exp_alerts: []}
      - alertname: InfinibandLinkStaysDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {instance: mgmt, severity: warning, peer_host: gpu7}
            exp_annotations:
              since: "02:10"
              summary: "Links of gpu7 that are down or do not answer: 2"
              action: &close Run ibfabricerr faults on mgmt. If it was removed on purpose, close the fault there with --close.
          - exp_labels: {instance: mgmt, kind: missing, rule: host_down, severity: warning, name: leaf3, port: "5", since: "03:00"}
            exp_annotations: {since: "03:00", summary: No working link at leaf3 port 5, action: *close}

  - name: a watcher that goes silent alerts, and a node that has its own alert does not
    interval: 1m
    input_series:
      - {series: 'ibfabric_check_scrape_ok{instance="one"}', values: 1x9 stale}
      - {series: 'ibfabric_check_scrape_ok{instance="two"}', values: 0x60}
      - {series: 'ibfabric_check_watch_ok{instance="two"}', values: 1x60}
    alert_rule_test:
      - {alertname: InfinibandWatcherSilent, eval_time: 12m, exp_alerts: []}
      - alertname: InfinibandWatcherSilent
        eval_time: 50m
        exp_alerts:
          - exp_labels: {instance: one, severity: critical}
            exp_annotations:
              summary: The fabric's check on one has gone silent
              action: Nobody is told of faults now. Check that host, its node_exporter and its textfile directory.
      - {alertname: InfinibandSweepIncomplete, eval_time: 50m, exp_alerts: []}
      - {alertname: InfinibandNotWatched, eval_time: 50m, exp_alerts: []}

  - name: a watcher that has never started alerts, unless all hosts have only Ethernet
    interval: 1m
    input_series:
      - {series: 'rdma_port_info{link_layer="Ethernet"}', values: _x19 1x40}
      - {series: 'rdma_port_info{link_layer="InfiniBand"}', values: _x39 1x20}
    alert_rule_test:
      - alertname: InfinibandNotWatched
        eval_time: 15m
        exp_alerts: &not_watched
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No host checks the fabric
              action: Run systemctl enable --now rdmakit-fabric.timer on one host of the fabric.
      - {alertname: InfinibandNotWatched, eval_time: 35m, exp_alerts: []}
      - {alertname: InfinibandNotWatched, eval_time: 55m, exp_alerts: *not_watched}

  - name: incomplete runs and stale files alert only when they last
    interval: 1m
    input_series:
      - {series: 'ibfabric_scrape_ok{instance="mgmt"}', values: 1 0 1 0x20}
      - {series: 'ibfabric_check_scrape_ok{instance="mgmt"}', values: 1 1 1 0x20}
      - {series: 'rdma_scrape_ok{instance="gpu61"}', values: 0x20}
      - {series: 'node_textfile_mtime_seconds{instance="mgmt", file="/t/rdmakit-fabric.prom"}', values: 0x20}
      - {series: 'node_textfile_mtime_seconds{instance="mgmt", file="/t/rdmakit-host.prom"}', values: 0+60x20}
      - {series: 'node_textfile_mtime_seconds{instance="mgmt", file="/t/apt.prom"}', values: 0x20}
    alert_rule_test:
      - {alertname: InfinibandSweepIncomplete, eval_time: 6m, exp_alerts: []}
      - alertname: InfinibandSweepIncomplete
        eval_time: 9m
        exp_alerts:
          - exp_labels: {instance: mgmt, severity: warning}
            exp_annotations:
              summary: Sweeps from mgmt fail, or part of the fabric does not answer
              action: The cause is in journalctl -u rdmakit-fabric there.
      - alertname: RdmaHostReadIncomplete
        eval_time: 9m
        exp_alerts:
          - exp_labels: {instance: gpu61, severity: warning}
            exp_annotations:
              summary: Some RDMA counters of gpu61 cannot be read
              action: Run rdmastat there, or read the log of the node's rdmakit pod; both name them.
      - {alertname: RdmakitFileStale, eval_time: 9m, exp_alerts: []}
      - alertname: RdmakitFileStale
        eval_time: 12m
        exp_alerts:
          - exp_labels: {instance: mgmt, file: /t/rdmakit-fabric.prom, severity: warning}
            exp_annotations:
              summary: /t/rdmakit-fabric.prom on mgmt has not been written for 10 minutes
              action: Its values are old. Check the timer or cron job, and the disk.

  - name: the subnet manager, routes and congestion each have their own alert, and a passing fault raises none
    interval: 1m
    input_series:
      - series: ibfabric_check_finding{instance="mgmt", kind="subnet_manager", rule="no_manager", severity="critical"}
        values: 1x30
      - series: ibfabric_check_finding{instance="mgmt", kind="subnet_manager", rule="two_masters", severity="critical"}
        values: _x8 1 stale
      - series: ibfabric_check_finding{kind="subnet_manager", rule="manager_failover", severity="warning", name="sm2"}
        values: _ 1x14 stale
      - series: ibfabric_check_finding{kind="routing", rule="route_loop", severity="critical", name="gpu7 mlx5_0"}
        values: 1x30
      - series: ibfabric_check_finding{kind="routing", rule="route_hole", severity="critical", name="gpu8 mlx5_0"}
        values: _x8 1 stale
      - series: ibfabric_check_finding{kind="congestion", severity="warning", name="leaf3", port="2", peer_name="gpu61", peer_port="1"}
        values: 1x30
      - series: ibfabric_check_finding{kind="congestion", severity="info", name="leaf4"}
        values: 1x30
    alert_rule_test:
      - alertname: InfinibandSubnetManagerFault
        eval_time: 9m
        exp_alerts:
          - exp_labels: {instance: mgmt, kind: subnet_manager, rule: no_manager, severity: critical}
            exp_annotations:
              since: ""
              summary: The subnet manager has the fault no_manager
              action: Run ibfabricerr explain no_manager. The evidence is in ibfabricerr faults on mgmt.
      - alertname: InfinibandSubnetManagerFailover
        eval_time: 9m
        exp_alerts:
          - exp_labels: {kind: subnet_manager, rule: manager_failover, severity: warning, name: sm2}
            exp_annotations:
              since: ""
              summary: The master subnet manager is now on sm2
              action: If nobody moved it, find out what happened to the old master.
      - alertname: InfinibandRoutingFault
        eval_time: 9m
        exp_alerts:
          - exp_labels: {kind: routing, rule: route_loop, severity: critical, name: gpu7 mlx5_0}
            exp_annotations:
              since: ""
              summary: The routes have the fault route_loop at gpu7 mlx5_0
              action: Run ibfabricerr check --routes, and look in the subnet manager's log.
      - alertname: InfinibandCongestion
        eval_time: 9m
        exp_alerts:
          - exp_labels: {kind: congestion, severity: warning, name: leaf3, port: "2", peer_name: gpu61, peer_port: "1"}
            exp_annotations:
              since: ""
              summary: Lasting congestion between leaf3 port 2 and gpu61 port 1
              action: Run ibfabricerr check -i 10 -v, which says whether a receiver is slow or a link is full.
      - {alertname: InfinibandFabricFault, eval_time: 9m, exp_alerts: []}

  - name: the physical layer raises one alert for each place, once it has lasted
    interval: 1m
    input_series:
      - series: ibfabric_check_finding{instance="sm1", kind="physical", rule="weak_light", severity="warning", name="leaf3", port="2", peer_name="gpu61", peer_port="1"}
        values: 1x9
      - series: ibfabric_check_finding{kind="environment", rule="fan_stopped", severity="warning", name="leaf4"}
        values: 1x9
    alert_rule_test:
      - {alertname: InfinibandHeatOrFan, eval_time: 1m, exp_alerts: []}
      - alertname: InfinibandHeatOrFan
        eval_time: 9m
        exp_alerts:
          - exp_labels: {kind: environment, rule: fan_stopped, severity: warning, name: leaf4}
            exp_annotations:
              since: ""
              summary: The fault fan_stopped at leaf4
              action: Check the fans and the airflow.
      - alertname: InfinibandCableAtRisk
        eval_time: 9m
        exp_alerts:
          - exp_labels: {instance: sm1, kind: physical, rule: weak_light, severity: warning, name: leaf3, port: "2", peer_name: gpu61, peer_port: "1"}
            exp_annotations:
              since: ""
              summary: The fault weak_light between leaf3 port 2 and gpu61 port 1
              action: Clean and reseat both ends when no job needs the link. The lane and the serial numbers are in ibfabricerr faults on sm1.
      - {alertname: InfinibandBadCable, eval_time: 9m, exp_alerts: []}
      - {alertname: InfinibandFabricFault, eval_time: 9m, exp_alerts: []}
