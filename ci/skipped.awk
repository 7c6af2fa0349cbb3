# Counts the skipped tests in a JUnit file of ctest, by reason. A test's reason is the last line that it printed itself.

/<testcase / { skipped = 0 }
/<skipped / { skipped = 1; reason = "no reason was given" }

skipped && !/<skipped / {
  line = $0
  gsub(/^[ \t]*<system-out>|<\/system-out>|^[ \t]*<\/testcase>/, "", line)
  # GoogleTest's own lines start with a bracket, or end in ": Skipped".
  if (line ~ /[^ \t]/ && line !~ /^\[|: Skipped$/) reason = line
}

skipped && /<\/testcase>/ {
  gsub(/&lt;/, "<", reason); gsub(/&gt;/, ">", reason); gsub(/&amp;/, "\\&", reason)
  sub(/^-- /, "", reason)
  counts[reason]++
  total++
  skipped = 0
}

END {
  printf "\n%d %s skipped%s\n", total, total == 1 ? "test was" : "tests were", total ? ":" : "."
  fflush()
  for (reason in counts) printf "%5d  %s\n", counts[reason], reason | "sort -rn"
}
