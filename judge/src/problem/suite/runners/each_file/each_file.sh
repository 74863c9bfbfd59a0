#!/bin/sh
# Runs each test file in a process of its own. `engine/suite/events.rs` describes the plan and the events.
# Arguments: the command that runs a file, or none if the build has made a program of each; `--`; the test files.
#
# The process reads lines from descriptor 3: the key, `list` or `run`, its file, and the ids of the wanted tests, if not
# all are. It writes its events to descriptor 4. Having come to its end, it exits with this code:
complete=86

built=${0%/*}/built
tab=$(printf '\t')
IFS= read -r key
plan=$(cat)
exec </dev/null 4>&1

# One word a line.
IFS='
'
set -f
command=
while [ "$1" != -- ]; do
    command=$command$1$IFS
    shift
done
shift

send() {
    printf '\n%s+{"event":"%s","file":"%s"}\n' "$key" "$1" "$(printf %s "$2" | sed 's/[\\"]/\\&/g')"
}

instructions() {
    printf '%s\n' "$key" "$1" "$2"
    printf '%s\n' "$plan" | while IFS=$tab read -r holder id _; do
        [ "$holder" != "$2" ] || printf '%s\n' "$id"
    done
}

start() {
    send loading "$2"
    if [ -f "$built/$2.errors" ]; then
        cat "$built/$2.errors"
        send unloadable "$2"
        return
    fi
    program=$built/$2
    [ -f "$program" ] || program=${program%/*}/package
    # The program puts its framework's arguments in place of these three.
    # shellcheck disable=SC2086 # It is split at its line ends.
    instructions "$1" "$2" | ${command:-$program} - - - 3<&0 </dev/null
    status=$?
    [ "$status" -eq "$complete" ] && return
    # Ends as the tests did, and so leaves it to the judge to say why.
    [ "$status" -gt 128 ] && [ "$status" -le 143 ] && kill "-$((status - 128))" $$
    exit "$status"
}

if [ -n "$plan" ]; then
    # shellcheck disable=SC2046 # It is split at its line ends.
    set -- $(printf '%s\n' "$plan" | cut -f 1 | uniq)
elif [ -f "$built/.errors" ]; then
    start list ""
else
    for file; do start list "$file"; done
fi
for file; do start run "$file"; done
send "done" ""
