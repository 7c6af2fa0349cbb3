# shellcheck shell=bash
# Completion for bash. It asks the clgate that is being completed for its commands, options, checks and devices.

_clgate() {
  local program=$1 word=$2 option=$3 command=() help value words start=$COMP_CWORD
  # Bash parts words at "=" and ":", so the option of "--filter=A:B" lies further back.
  [[ $word != [=:] ]] || word='' start=$((start + 1))
  while [[ ${COMP_WORDS[start - 1]} == : ]]; do start=$((start - 2)); done
  [[ ${COMP_WORDS[start - 1]} != = ]] || start=$((start - 1))
  option=${COMP_WORDS[start - 1]}

  if ((COMP_CWORD > 1)); then command=("${COMP_WORDS[1]}"); fi
  if [[ ${command[0]:-} == baseline ]] && ((COMP_CWORD > 2)); then command+=("${COMP_WORDS[2]}"); fi
  help=$("$program" "${command[@]}" --help 2>/dev/null)
  value=$(awk -v option="$option" '/^  --/ && $1 == option && $2 ~ /^[A-Z][A-Z_=\/]*$/ { print $2 }' <<<"$help")

  if [[ ${command[*]} == '' || ${command[*]} == baseline ]]; then
    words=$(awk -v column=$((${#command[@]} + 1)) '/^  [a-z]/ { print $column }' <<<"$help")
  elif [[ $option == --filter || $option == --exclude ]]; then
    # One level at a time: suites, then checks, then cases.
    words=$("$program" list --profile deep 2>/dev/null | awk '{ print $1 }')
    [[ $word == */* ]] || words=$(cut -d / -f 1 <<<"$words")
    [[ $word == *.* ]] || words=$(cut -d . -f 1 <<<"$words")
    compopt -o nospace 2>/dev/null
  elif [[ $option == --profile ]]; then
    words='quick standard deep'
  elif [[ $option == --format ]]; then
    words=$(sed -n 's/^  --format .*one of //p' <<<"$help" | tr -d ,)
  elif [[ $option == --device ]]; then
    words="gpu cpu $("$program" devices --timeout 2 2>/dev/null | awk '$1 == "key" { print $2 }')"
  elif [[ -z $value && $word == -* ]]; then
    words=$(awk '/^  --/ { print $1 }' <<<"$help")
  else
    compopt -o default 2>/dev/null
  fi
  mapfile -t COMPREPLY < <(tr ' ' '\n' <<<"${words:-}" | awk -v word="$word" 'NF && substr($0, 1, length(word)) == word' | sort -u)
}

complete -F _clgate clgate
