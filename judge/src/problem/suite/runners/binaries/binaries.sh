# shellcheck shell=sh
# What the builds of compiled frameworks share. For each test file, such a build leaves a program `$built/FILE` for
# each_file.sh to run, or else `$built/FILE.errors`. With no test files, it leaves the errors of the student's own code
# in `$built/.errors`. It prints nothing of either, since errors may quote a hidden test.
#
# `.judge/own` and `.judge/supplied` list the student's files and the teacher's. `.cache` holds what a build of the
# framework's self-test has left there.

built=.judge/built
mkdir -p "$built" .cache
for file; do
    mkdir -p "$(dirname "$built/$file")"
done

# Lists have one name a line.
IFS='
'
set -f

# Runs a compiler, and leaves its errors in the file $1. A fault that is not the sources' ends the build.
try() {
    errors=$1
    shift
    "$@" >"$errors" 2>&1 && rm "$errors" && return
    status=$?
    if grep -oiE -m 1 'no space left on device|killed signal|signal: (9|killed)|file size limit exceeded' "$errors" >&2 ||
        [ "$status" -gt 101 ]; then
        exit "$status"
    fi
    return 1
}
