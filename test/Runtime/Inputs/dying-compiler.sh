#!/bin/sh
# Stands in for `weft`, and is killed until it has been run $DEATHS times.
echo >> "$0.runs"
[ "$(wc -l < "$0.runs")" -gt "$DEATHS" ] || kill -KILL $$
exec weft "$@"
