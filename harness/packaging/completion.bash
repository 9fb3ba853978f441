# shellcheck shell=bash
# Bash completion for sheaf. Commands, flags and their values are read from the program's help.

# The commands that a help text lists, each indented by two spaces before a column of descriptions.
_sheaf_commands() { awk '/^  [a-z]+  +[a-z]/ { print $1 }'; }

# The choices that follow a flag, as in "--loss trivial|huber". A long list goes on after a "|".
_sheaf_choices() {
  sed -z 's/|\n */|/g' | grep -oE -e "$1 \[?[a-z0-9_]+([|,][a-z0-9_]+)+" |
    sed -e 's/^[^ ]* \[\?//' -e 's/[|,]/ /g'
}

_sheaf() {
  local program=${1/#\~/$HOME} current=$2 flag=$3 help words
  COMPREPLY=()
  # Bash splits --name=value into three words.
  if [[ $current == = ]]; then
    current=
  elif [[ $flag == = ]]; then
    flag=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  if ((COMP_CWORD == 1)); then
    words="$("$program" --help | _sheaf_commands) --help --version"
  else
    help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null) || return
    if [[ $current == -* ]]; then
      words="$(grep -oE -e '--[a-z][a-z0-9-]*' <<<"$help" | sort -u) --help"
    elif [[ $flag =~ ^--[a-z0-9_-]+$ ]]; then
      words=$(_sheaf_choices "${flag//_/-}" <<<"$help")
    elif [[ ${COMP_WORDS[1]} == datasets ]] && ((COMP_CWORD == 2)); then
      words=$(_sheaf_commands <<<"$help")
    fi
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current" | sort -u)
}

complete -o default -F _sheaf sheaf
