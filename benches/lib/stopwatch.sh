# Times commands for stopwatch.mjs. Node takes milliseconds to start a process, which would swamp what we measure.
# In: a count and that many arguments, each ended by a NUL. Out: a line with the exit code and the microseconds.
# shellcheck shell=bash
while read -r -d '' count; do
  mapfile -d '' -n "$count" command
  rm -f "$1"
  exec 3>"$1"
  began=$EPOCHREALTIME
  "${command[@]}" </dev/null >&3 2>&3 3>&-
  code=$? ended=$EPOCHREALTIME
  echo "$code $((${ended//[.,]/} - ${began//[.,]/}))"
done
