#!/bin/sh
# Rewrites the generated cases, secret/NN-random-*, inputs and answers alike.
#
# Usage: cases/regenerate.sh [FOLDER]
#   FOLDER  where to write them; by default, beside this script
#   SOLVER  in the environment, a solver binary to use instead of building one
set -eu

here=$(dirname -- "$0")
destination=${1:-$here}

# A file for each size. Small mazes get the most: they expose as many mistakes in far fewer bytes.
sizes="1 2 3 4 5 6 7 8 9 10 10 10 12 14 16 18 20 22 24 26 28 30 33 36 40 45 50 60 70 85 100 100"

solver() {
    if [ -n "${SOLVER:-}" ]; then
        "$SOLVER" "$@"
    else
        cargo run --quiet --release --manifest-path "$here/../solver/Cargo.toml" -- "$@"
    fi
}

# A failed build must stop the script before anything is deleted.
solver --version >/dev/null

for problem in hdu1180 hdu2102; do
    folder=$destination/$problem/secret
    mkdir -p -- "$folder"
    rm -f -- "$folder"/*-random-*
    # The seed is also the case's number. Lower numbers are left for the cases that set one trap.
    seed=20
    for size in $sizes; do
        name=$folder/$seed-random-size-$size
        solver "$problem" generate "$seed" "$size" >"$name.in"
        solver "$problem" <"$name.in" >"$name.ans"
        seed=$((seed + 1))
    done
done
