#!/usr/bin/env bash
# Usage: ci/health/try-prometheus.sh [options of clgate health]
# Has a node exporter serve the metrics of the clgate on PATH, on the loopback address, and promtool check them. It needs
# Debian's prometheus-node-exporter, prometheus, iproute2 and curl.
set -euo pipefail

address=127.0.0.1:19100
folder=$(mktemp -d)
prometheus-node-exporter --web.listen-address="$address" --collector.disable-defaults --collector.textfile \
  --collector.textfile.directory="$folder" 2>"$folder/log" &
exporter=$!
trap 'kill "$exporter"; rm -rf "$folder"' EXIT

clgate health --prometheus "$folder/clgate.prom" "$@" || true
promtool check metrics <"$folder/clgate.prom"
metrics=$(curl --silent --show-error --noproxy '*' --retry 10 --retry-connrefused "http://$address/metrics")
[[ $(ss -Hltnp | awk -v owner="pid=$exporter," 'index($0, owner) { print $4 }') == "$address" ]]
grep -x 'node_textfile_scrape_error 0' <<<"$metrics"
grep '^clgate_' <<<"$metrics"
