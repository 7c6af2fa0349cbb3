#!/usr/bin/env bash
# Usage: man-page.sh CLGATE
# Prints the manual page, made from the program's help.
set -euo pipefail
clgate=$1

section() {
  printf '.SH "%s"\n.nf\n' "$1"
  "$clgate" "${@:2}" --help | sed -e 's/\\/\\e/g; s/-/\\-/g; s/ *$//; s/^/\\\&/'
  echo .fi
}

version=$("$clgate" --version)
printf '.TH CLGATE 1 "" "%s" "User Commands"\n' "$version"
printf '.SH NAME\nclgate \\- check how an OpenCL driver handles memory\n'
section DESCRIPTION
"$clgate" --help | sed -nE 's/^  ([a-z]+( [a-z]+)?)  .*/\1/p' | while read -ra command; do
  section "CLGATE ${command[*]^^}" "${command[@]}"
done
