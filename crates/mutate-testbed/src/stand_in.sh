#!/bin/sh
# Stands in for a tool. It is called through a link in a scene's `tools`, and does what the file
# beside that link says. A script that a test has just written cannot safely be executed itself:
# another thread's child may still hold it open.
TOP=${0%/tools/*}

log() { printf '%s\n' "$*" >>"$TOP/log"; }

# Logs each of these variables that is set.
show() {
  for name in "$@"; do
    eval "[ -z \"\${$name+set}\" ] || log \"$name=\$$name\""
  done
}

# shellcheck source=/dev/null
. "$0.sh"
