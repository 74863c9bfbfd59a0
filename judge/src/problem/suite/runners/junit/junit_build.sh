#!/bin/sh
# Compiles JUnit tests with the student's code. A test file that does not compile leaves its errors in
# FILE.errors, for JudgeRunner to report, and costs only its own tests.
# Arguments: the compiler, the class path, and the test files.
compiler=$1
# CLASSPATH has the teacher's dependencies, and then the current folder.
libraries=${CLASSPATH%.}$2
shift 2

# program/junit.rs gives the warm compiler the same options.
# shellcheck disable=SC2086 # The options of a Maven or Gradle build are several words.
compile() {
    "$compiler" -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData -J-XX:ActiveProcessorCount=2 \
        ${JUDGE_JAVAC_OPTIONS-} -encoding UTF-8 -proc:none -nowarn -cp "$libraries" -d .judge/classes "$@"
}

# Exit code 1 is javac's for a fault in the sources. Anything else must fail the build.
try() {
    errors=$1
    shift
    compile "$@" >"$errors" 2>&1 && rm "$errors" && return
    status=$?
    if [ "$status" -ne 1 ] || grep -q 'error while writing' "$errors"; then
        cat "$errors" >&2
        exit "$status"
    fi
    return 1
}

mkdir .judge/classes

# A comment like /*judge:java.util.List*/ marks where a test may mean a library's class, and the student has one of the
# same name. If the library has it, the comment becomes an import, which wins over the student's class.
if [ -f .judge/clashes ]; then
    while read -r class; do
        echo "import $class;" >.judge/Clash.java
        try .judge/errors .judge/Clash.java || continue
        find . -name '*.java' -exec sed -i "s,/\*judge:$class\*/,import $class;," {} +
    done <.judge/clashes
    rm .judge/Clash.java
fi

find . -name '*.java' | sed 's/[\\"]/\\&/g; s/.*/"&"/' | sort >.judge/sources
try .judge/errors @.judge/sources && exit

compile .judge/*.java || exit
for file; do
    try "$file.errors" -sourcepath . "./$file"
done
exit 0
