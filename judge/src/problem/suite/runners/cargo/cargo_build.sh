#!/bin/sh
# Builds a program of each of Cargo's test files. Arguments: those files.

# shellcheck source=judge/src/problem/suite/runners/binaries/binaries.sh
. .judge/binaries.sh

for file; do
    case $file in tests/*/* | src/*)
        echo "the judge runs only the tests in tests/NAME.rs; move those of $file there" >&2
        exit 1
        ;;
    esac
done

cargo --version >/dev/null || exit
# Cargo would build or run these unasked.
grep -E '^(build\.rs$|(tests|benches|examples)/)' .judge/own | while read -r file; do rm -f "./$file"; done
[ -f Cargo.toml ] || printf '[package]\nname = "assignment"\nversion = "0.1.0"\nedition = "2021"\n' >Cargo.toml
# It would build the student's programs too, which few tests start.
grep -qsE 'CARGO_BIN_EXE|cargo_bin|^\[\[bin' Cargo.toml "$@" ||
    grep -E '^src/(main\.rs$|bin/)' .judge/own | while read -r file; do rm -f "./$file"; done
[ -f src/lib.rs ] || { mkdir -p src && : >src/lib.rs; }
[ -f .cache/each_test.o ] || cc -w -O1 -fPIC -c .judge/each_test.c -o .cache/each_test.o || exit

export CARGO_TARGET_DIR="$PWD/.cache/target" CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false RUSTFLAGS=-Awarnings
# Cargo goes by times: the libraries that were built before must seem up to date, and all else older than the sources.
find .cache -type f -exec touch -t 200001010000 {} +

build() {
    cargo rustc --quiet --offline --message-format json-render-diagnostics "$@" >.judge/made
}

[ $# -gt 0 ] || try "$built/.errors" build --lib
for file; do
    name=${file#tests/}
    try "$built/$file.errors" build --test "${name%.rs}" -- \
        -C strip=symbols -C link-arg=-Wl,--wrap=main -C link-arg="$PWD/.cache/each_test.o" -C link-arg=-lc || continue
    mv "$(sed -n 's/.*"executable":"\([^"]*\)".*/\1/p' .judge/made | tail -n 1)" "$built/$file" || exit
done
rm -rf .judge/made .cargo/registry
