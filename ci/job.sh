#!/usr/bin/env bash
# One step of a CI job. It uses the clgate on PATH, or else builds the one in this checkout.
# Options come from the arguments or from CLGATE_* variables, but the two folders only from the variables.
set -euo pipefail

usage() {
  cat >&2 <<'TEXT'
Usage: job.sh gate [OPTION]...             run strictly against the baselines
       job.sh compare OLD NEW [OPTION]...  run two drivers in turn, and judge NEW against OLD
       job.sh record [OPTION]...           update the baselines
       job.sh propose                      open a pull request with the updated baselines
Reports go to CLGATE_OUT (default: clgate-results). Baselines are in CLGATE_BASELINES (default: baselines).
TEXT
  exit 2
}

export CLGATE_OUT=${CLGATE_OUT:-clgate-results} CLGATE_BASELINES=${CLGATE_BASELINES:-baselines}
summary=$CLGATE_OUT/summary.md

publish_summary() {
  if [[ -n ${GITHUB_STEP_SUMMARY:-} && -f $summary ]]; then cat "$summary" >>"$GITHUB_STEP_SUMMARY"; fi
}

prepare() {
  # An earlier job's reports must not be published as this one's if the build fails.
  mkdir -p "$CLGATE_OUT"
  rm -f "$CLGATE_OUT"/{results.json,junit.xml,summary.md,report.html}
  trap publish_summary EXIT
  if ! command -v clgate >/dev/null; then
    # shellcheck source=ci/common.sh
    source "$(dirname "$0")/common.sh"
    # A newer compiler's warning is no reason to fail a driver's job.
    CI='' build_product
    PATH=$root/build/bin:$PATH
  fi
}

gate() {
  prepare
  CLGATE_STRICT=1 clgate run "$@"
}

compare() {
  (($# >= 2)) || usage
  gate --against "$1" --icd "${@:2}"
}

record() {
  prepare
  # Indented, the changes are a code block in Markdown.
  clgate baseline update "$@" | awk -v file="$summary" '{ print; print "    " $0 >file }'
}

propose() {
  git add -- "$CLGATE_BASELINES"
  if git diff --cached --quiet -- "$CLGATE_BASELINES"; then
    echo "The baselines have not changed"
    return
  fi
  local branch title="Update the clgate baselines"
  branch=clgate-baselines-$(date -u +%Y%m%d-%H%M%S)
  git switch -c "$branch"
  git -c user.name=clgate -c user.email=clgate@users.noreply.github.com commit -m "$title" -- "$CLGATE_BASELINES"
  git push origin "$branch"
  head -c 60000 "$summary" |
    gh pr create --head "$branch" ${GITHUB_REF_NAME:+--base "$GITHUB_REF_NAME"} --title "$title" --body-file -
}

case ${1:-} in
  gate | compare | record | propose) "$@" ;;
  *) usage ;;
esac
