#!/bin/sh
# Builds a program of each test file of GoogleTest or Catch2.
# Arguments: the compiler, its flags (one a line), whether to precompile headers, the framework's libraries, and the
# test files.

compiler=$1 flags=$2 precompiles=$3 wanted_libraries=$4
shift 4
# shellcheck source=judge/src/problem/suite/runners/binaries/binaries.sh
. .judge/binaries.sh

libraries=
macros=
for name in $(echo "$wanted_libraries" | tr ' ' '\n'); do
    # Each version of Catch2 has others, or none, and GoogleMock may be absent.
    for file in "lib$name.a" "lib$name.so"; do
        case $("$compiler" -print-file-name="$file") in /*)
            libraries=$libraries-l$name$IFS macros=$macros-DHAS_$name$IFS
            break
            ;;
        esac
    done
done

is_self_test=false
if [ ! -f .cache/main.o ]; then
    is_self_test=true
    "$compiler" -x c -w -O1 -DFRAMEWORK_MAIN=framework_main -c .judge/each_test.c -o .cache/each_test.o || exit
    # shellcheck disable=SC2086 # Here and below, lists are split at their line ends.
    "$compiler" $flags $macros -w -c .judge/framework_main.cpp -o .cache/main.o || exit
fi

# The installed Catch2 stands in for a copy of it, and has been compiled already.
mkdir -p .judge/include/catch2 .judge/objects
tee .judge/include/catch.hpp .judge/include/catch_amalgamated.hpp >.judge/include/catch2/catch.hpp <<'END'
#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#include <catch2/catch.hpp>
#endif
END
find . -name catch.hpp ! -path './.judge/*' -exec cp .judge/include/catch.hpp {} \;
# The framework's header is precompiled once, unless another file could go by its name or by one that it includes.
precompiled=.cache/framework.h
case $compiler$IFS$flags in *clang* | *"$IFS"-I*) precompiles=false ;; esac
! grep -qE '(^|/)(gtest|catch2)/' .judge/supplied .judge/own || precompiles=false
case $wanted_libraries in
*gtest*) header_names='gtest/gtest\.h' && echo '#include <gtest/gtest.h>' >$precompiled ;;
*) header_names='(catch2/)?catch\.hpp|catch2/catch_all\.hpp' && cp .judge/include/catch.hpp $precompiled ;;
esac
if $is_self_test && $precompiles; then
    # shellcheck disable=SC2086
    "$compiler" $flags -w -O0 -x c++-header -c $precompiled -o $precompiled.gch || rm -f $precompiled.gch
fi

# Only comments and standard headers may come before it, since a macro could change its meaning.
can_use_precompiled() {
    before='\s|//[^\n\\]*\n|/\*([^*\\]|\*+[^*/\\])*\*+/|#\s*include\s*<[a-z_]+>'
    $precompiles && [ -f $precompiled.gch ] &&
        sed -znE "\\%^($before)*#\\s*include\\s*[<\"]($header_names)[>\"]%q0; q1" "./$1"
}

sources() {
    grep -E '\.(c|cc|cpp|cxx|c\+\+|C)$' "$@"
}
for file in $(sources -h .judge/supplied .judge/own); do
    sed -i -E 's/^\s*#\s*define\s+CATCH_CONFIG_(MAIN|RUNNER)\b.*//' "./$file"
done
for file in $(sources .judge/supplied); do
    if grep -q AddGlobalTestEnvironment "./$file" && grep -q 'int\s\+main\s*(' "./$file"; then
        echo "the main function of $file is not run; call AddGlobalTestEnvironment outside it, and remove it" >&2
        exit 1
    fi
done
# In angle brackets, no header of the student's stands in for a library's.
folders=$(sed -n 's,^,./,; s,/[^/]*\.\(h\|hh\|hpp\|hxx\)$,,p' .judge/supplied .judge/own | uniq)
for folder in $folders . include src; do
    flags=$flags$IFS-iquote$folder$IFS-idirafter$folder
done
flags=$flags$IFS-idirafter.judge/include

# shellcheck disable=SC2086,SC2046
compile() {
    case $1 in
    *.c) try "$2.errors" "$compiler" -x c $(echo "$flags" | grep -v '^-std=') -w -O2 -c "./$1" -o "$2" ;;
    *) try "$2.errors" "$compiler" $flags -w $3 -c "./$1" -o "$2" ;;
    esac && { objcopy --localize-symbol=main "$2" || exit; }
}

# The linker takes from an archive only the files that a test needs, and the first of two that would do. So a student's
# own tests, drafts and programs do no harm, even if they do not compile.
count=0
: >.judge/errors
for file in $(sources .judge/supplied | grep -vxF -f .judge/tests) $(sources .judge/own); do
    count=$((count + 1))
    object=.judge/objects/$count.o
    if compile "$file" "$object" -O2; then
        ar qc .judge/objects/all.a "$object" || exit
    else
        cat "$object.errors" >>.judge/errors
    fi
done
archive=$(find .judge/objects -name all.a)

for file; do
    program=$built/$file
    # A file that fails with the precompiled header is compiled again without.
    if ! { can_use_precompiled "$file" && compile "$file" .judge/objects/test.o "-O0$IFS-include$IFS$precompiled"; } &&
        ! compile "$file" .judge/objects/test.o -O0; then
        mv .judge/objects/test.o.errors "$program.errors"
        continue
    fi
    # shellcheck disable=SC2086
    try .judge/link "$compiler" -s -o "$program" -Wl,--wrap=main .cache/each_test.o .cache/main.o \
        .judge/objects/test.o $libraries $archive $libraries $flags -pthread ||
        cat .judge/errors .judge/link >"$program.errors"
done

if [ $# -eq 0 ]; then
    # shellcheck disable=SC2013
    for header in $(grep -E '\.(h|hh|hpp|hxx)$' .judge/own); do
        # shellcheck disable=SC2086
        try .judge/link "$compiler" $flags -w -fsyntax-only -x c++ "./$header" || cat .judge/link >>.judge/errors
    done
    [ ! -s .judge/errors ] || mv .judge/errors "$built/.errors"
fi
rm -r .judge/objects
# It would be copied out with the programs.
$is_self_test || rm -f $precompiled.gch
