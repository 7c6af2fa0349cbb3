#!/usr/bin/env bash
# Opens a green and a red report.html in Chromium, as they are and under Jenkins's default content security policy.
set -euo pipefail

if ! command -v chromium >/dev/null; then
  echo "chromium is not on PATH" >&2
  exit 77
fi

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
"$1" "$folder"
cp "$(dirname "$0")/probe.html" "$folder"
policy="<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src 'self'; style-src 'self'\">"
sed "s|<head>|<head>$policy|" "$folder/red/report.html" >"$folder/red/jenkins.html"

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --allow-file-access-from-files --user-data-dir="$folder/profile")
if ((EUID == 0)); then flags+=(--no-sandbox); fi

expect() {
  local page=$1 wanted="$2 foreign=0 overflows=false" seen
  seen=$(chromium "${flags[@]}" --dump-dom "file://$folder/probe.html#$page" 2>"$folder/log" |
    sed -n 's|.*<title>\(.*\)</title>.*|\1|p') || true
  if [[ $seen != "$wanted" ]]; then
    printf '%s\n  wanted: %s\n  seen:   %s\n' "$page" "$wanted" "$seen" >&2
    tail "$folder/log" >&2
    exit 1
  fi
}

expect green/report.html "first=clgate: PASSED styled=true plots=25 stroked=true failures=0"
expect red/report.html "first=clgate: FAILED styled=true plots=25 stroked=true failures=2"
expect red/jenkins.html "first=clgate: FAILED styled=false plots=25 stroked=true failures=2"
