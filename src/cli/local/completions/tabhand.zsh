#compdef tabhand

_tabhand_level() {
  case $1 in
# LEVELS
    *) return 1 ;;
  esac
}

_tabhand() {
  local level=tabhand word in_value=
  local -a offered valued
  _tabhand_level $level
  for word in ${words[2,CURRENT-1]}; do
    if [[ -n $in_value ]]; then
      in_value=
    elif (( ${valued[(Ie)$word]} )); then
      in_value=yes
    elif _tabhand_level "$level $word"; then
      level="$level $word"
    fi
  done
  [[ $PREFIX == -* ]] || offered=(${offered:#-*})
  if [[ -n $in_value ]] || (( ! $#offered )); then
    _files
  else
    _describe tabhand offered
  fi
}

# Loaded from fpath, this file is the body of _tabhand. Sourced, it registers it.
if [[ $funcstack[1] == _tabhand ]]; then
  _tabhand "$@"
else
  compdef _tabhand tabhand
fi
