#!/usr/bin/env bash
# Usage: man-page.sh CLGATE
# Prints the manual page, made from the program's help.
set -euo pipefail
# shellcheck source=ci/command-reference.sh
source "$(dirname "$0")/../command-reference.sh"

man_section() {
  local title=${1:+CLGATE ${1^^}}
  printf '.SH "%s"\n.nf\n' "${title:-DESCRIPTION}"
  sed -e 's/\\/\\e/g; s/-/\\-/g; s/^/\\\&/'
  echo .fi
}

version=$("$1" --version)
printf '.TH CLGATE 1 "" "%s" "User Commands"\n' "$version"
printf '.SH NAME\nclgate \\- check how an OpenCL driver handles memory\n'
for_each_help "$1" man_section
