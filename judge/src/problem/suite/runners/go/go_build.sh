#!/bin/sh
# Builds a program of each Go package that has tests. A test file that does not compile is left out.
# Arguments: the compiler, and the test files.

go=$1
shift
# shellcheck source=judge/src/problem/suite/runners/binaries/binaries.sh
. .judge/binaries.sh

grep '_test\.go$' .judge/own | while read -r file; do rm -f "./$file"; done
[ -f go.mod ] || "$go" mod init assignment 2>/dev/null || exit
module=$("$go" list -m) || exit
runner=$module/judgerunner

# The student's go.mod is left out, and may have given the module another name.
sed -n 's,/[^/]*\.go$,,p' .judge/own | grep -x '[[:alnum:]_/-]*' | sort -u | while read -r inner; do
    find . -name '*.go' -exec grep -oh "\"[[:alnum:]_./-]*/$inner\"" {} + | tr -d '"' | sort -u | while read -r path; do
        "$go" list "$path" >/dev/null 2>&1 || find . -name '*.go' -exec sed -i "s,\"$path\",\"$module/$inner\"," {} +
    done
done
mkdir judgerunner && cp .judge/runner.go judgerunner/ || exit

package_of() {
    sed -n 's/^\(.*\*\/\)\?\s*package\s\+\([[:alnum:]_]\+\).*/\2/p' "$1" | head -n 1
}

files_in() {
    find "$1" -maxdepth 1 -type f -name "$2"
}

# Makes the runner start before the code of the package in the folder $1, and stand in for `m.Run()`.
add_runner() {
    tests=$(files_in "$1" '*_test.go')
    package=$(package_of "${tests%%"$IFS"*}")
    package=${package%_test}
    own=$(files_in "$1" '*.go' | grep -v '_test\.go$')
    has_package=$(for file in $own; do package_of "$file"; done | grep -x "$package")
    for file in $own; do
        if [ "$package" = main ] || [ "$(package_of "$file")" != main ]; then continue; fi
        # It is a program that tries out the package, or else the work itself.
        if [ -n "$has_package" ]; then rm "$file"; else sed -i -E "s/^package\s+main\b/package $package/" "$file"; fi
    done
    printf 'package %s\nimport _ "%s"\n' "$package" "$runner" >"$1/judge_first_test.go"
    # shellcheck disable=SC2086 # It is split at its line ends.
    if file=$(grep -l '^func TestMain(' $tests); then
        name=$(sed -n 's/^func TestMain(\s*\([[:alnum:]_]*\).*/\1/p' "$file")
        sed -i -E "s/\b$name\.Run\(\)/judgerunner.Run($name)/; s,^package\s+\w+,&; import \"$runner\"," "$file"
    else
        printf 'package %s_test\nimport ("testing"; "%s")\nfunc TestMain(m *testing.M) { judgerunner.Run(m) }\n' \
            "$package" "$runner" >"$1/judge_main_test.go"
    fi
}

[ $# -gt 0 ] || try "$built/.errors" "$go" build ./... || exit 0
for folder in $(for file; do dirname "./$file"; done | sort -u); do
    add_runner "$folder"
    : >.judge/errors
    until try .judge/said "$go" test -c -vet=off -ldflags='-s -w' -o "$built/$folder/package" "$folder"; do
        grep -v '^#\|^FAIL' .judge/said >>.judge/errors
        tests=$(files_in "$folder" '*_test.go' | grep -v '/judge_\(first\|main\)_test\.go$')
        broken=$(for file in $tests; do grep -q "\(^\|/\)${file##*/}:" .judge/said && echo "$file"; done)
        # shellcheck disable=SC2086 # It is split at its line ends.
        if [ -z "$broken" ] || grep -q '^func TestMain(' $broken; then broken=$tests; fi
        for file in $broken; do
            cp .judge/errors "$built/$file.errors" && rm "$file" || exit
        done
        [ "$broken" != "$tests" ] || break
    done
done
