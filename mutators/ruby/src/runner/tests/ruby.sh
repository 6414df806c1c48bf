#!/bin/sh
# Stands in for Ruby with the harness in it. `server.sh` may redefine what each request does.
case $1 in
  --disable=*) printf %s "$0" && exit ;;
  *drop.rb) log drop "$@" && show PWD RUBYOPT BUNDLER_SETUP && exit ;;
esac
cd -P . || exit
folder=${1%/*}
export suite="$2" pace="$3"

note() { printf '%s\n' "$@" >>"$folder/journal"; }

# The test with this index runs and ends so. Further arguments are noted on the way.
ends() {
  index=$1 outcome=$2
  shift 2
  note "{\"start\":$index}" "$@" "{\"end\":[$index,\"$outcome\",0.5]}"
}

finish() { note '{"done":null}'; }

serve() {
  reply=booted
  eval 'boot() { :; }; ready() { :; }; preload() { :; }; prime() { reply=primed; }; run() { ends 0 passed; finish; }'
  # shellcheck source=/dev/null
  . "$TOP/tools/server.sh"
  "$@"
  echo "$reply" >&0
}

serve boot
while read -r request; do
  log "$(echo "$request" | tr '\t' ' ')"
  [ "$request" = stop ] && exit
  # shellcheck disable=SC2086
  serve $request
done
