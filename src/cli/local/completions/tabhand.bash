_tabhand_level() {
  case $1 in
# LEVELS
    *) return 1 ;;
  esac
}

_tabhand() {
  local level=tabhand offered valued word in_value=
  _tabhand_level "$level"
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $in_value ]]; then
      # bash makes three words of --flag=value.
      [[ $word == = ]] || in_value=
    elif [[ " $valued " == *" $word "* ]]; then
      in_value=yes
    elif _tabhand_level "$level $word"; then
      level="$level $word"
    fi
  done
  COMPREPLY=()
  [[ $in_value ]] && return
  for word in $offered; do
    [[ $word == -* && ${COMP_WORDS[COMP_CWORD]} != -* ]] && continue
    [[ $word == "${COMP_WORDS[COMP_CWORD]}"* ]] && COMPREPLY+=("$word")
  done
  return 0
}

complete -o default -F _tabhand tabhand
