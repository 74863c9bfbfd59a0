//! Programs in each built-in language.

pub struct Sample {
    pub id: &'static str,
    pub tool: &'static str,
    pub extension: &'static str,
    /// Reads a number. On 1 it prints 42 if `ONLINE_JUDGE` is defined; on 2 it crashes; on 3 it recurses
    /// 300,000 calls deep and prints the depth; on 4 it fills 600 MiB.
    pub versatile: &'static str,
    /// Has an error, whose diagnostic names `oops`.
    pub faulty: &'static str,
    /// Files that print 42 together.
    pub folder: &'static [(&'static str, &'static str)],
}

pub const C: Sample = Sample {
    id: "c",
    tool: "gcc",
    extension: "c",
    versatile: r#"#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int dive(int n) { volatile int one = 1; return n ? dive(n - 1) + one : 0; }
int main(void) {
    int task;
    scanf("%d", &task);
#ifdef ONLINE_JUDGE
    if (task == 1) printf("%.0f\n", sqrt(task * 1764));
#endif
    if (task == 2) abort();
    if (task == 3) printf("%d\n", dive(300000));
    if (task == 4) { volatile char *all = malloc(600 << 20); for (int i = 0; i < 600 << 20; i += 4096) all[i] = 1; }
}
"#,
    faulty: "int main(void) { return oops; }",
    folder: &[
        ("main.c", "#include <stdio.h>\n#include \"lib/answer.h\"\nint main(void) { printf(\"%d\", answer()); }"),
        ("lib/answer.h", "int answer(void);"),
        ("lib/answer.c", "int answer(void) { return 42; }"),
    ],
};

pub const CPP: Sample = Sample {
    id: "cpp",
    tool: "g++",
    extension: "cpp",
    versatile: r#"#include <cstdio>
int dive(int n) { volatile int one = 1; return n ? dive(n - 1) + one : 0; }
int main() {
    int task;
    std::scanf("%d", &task);
#ifdef ONLINE_JUDGE
    if (task == 1) std::puts("42");
#endif
    if (task == 2) throw task;
    if (task == 3) std::printf("%d\n", dive(300000));
    if (task == 4) { volatile char *all = new char[600 << 20]; for (int i = 0; i < 600 << 20; i += 4096) all[i] = 1; }
}
"#,
    faulty: "int main() { return oops; }",
    folder: &[
        ("main.cpp", "#include <cstdio>\n#include \"answer.hpp\"\nint main() { std::printf(\"%d\", answer()); }"),
        ("answer.hpp", "int answer();"),
        ("answer.cc", "int answer() { return 42; }"),
    ],
};

pub const GO: Sample = Sample {
    id: "go",
    tool: "go",
    extension: "go",
    versatile: r#"package main
import ("fmt"; "os")
func dive(n int) int { if n == 0 { return 0 }; return dive(n-1) + 1 }
func main() {
    var task int
    fmt.Scan(&task)
    if task == 1 && os.Getenv("ONLINE_JUDGE") != "" { fmt.Println(42) }
    if task == 2 { panic(task) }
    if task == 3 { fmt.Println(dive(300000)) }
    if task == 4 { all := make([]byte, 600<<20); for i := 0; i < len(all); i += 4096 { all[i] = 1 } }
}
"#,
    faulty: "package main\nfunc main() { oops() }",
    folder: &[
        ("go.mod", "module example/sum\n\ngo 1.18\n"),
        (
            "start.go",
            "package main\nimport (\"fmt\"; \"example/sum/half\")\nfunc main() { fmt.Println(twice(half.Value)) }",
        ),
        ("twice.go", "package main\nfunc twice(n int) int { return 2 * n }"),
        ("twice_test.go", "package main\nimport \"testing\"\nfunc TestTwice(t *testing.T) { t.Fail() }"),
        ("half/half.go", "package half\nconst Value = 21"),
    ],
};

pub const JAVA: Sample = Sample {
    id: "java",
    tool: "javac",
    extension: "java",
    versatile: r#"public class Main {
    static int dive(int n) { return n == 0 ? 0 : dive(n - 1) + 1; }
    public static void main(String[] args) throws Exception {
        int task = System.in.read() - '0';
        if (task == 1 && System.getProperty("ONLINE_JUDGE") != null) System.out.println(42);
        if (task == 2) throw new IllegalStateException();
        if (task == 3) System.out.println(dive(300000));
        if (task == 4) java.util.Arrays.fill(new byte[600 << 20], (byte) 1);
    }
}
"#,
    faulty: "public class Main { int value = oops; }",
    folder: &[
        (
            "src/app/Start.java",
            "package app;\npublic class Start { public static void main(String[] a) { System.out.println(lib.Answer.get()); } }",
        ),
        ("src/lib/Answer.java", "package lib;\npublic class Answer { public static int get() { return 42; } }"),
    ],
};

pub const JAVASCRIPT: Sample = Sample {
    id: "javascript",
    tool: "node",
    extension: "js",
    versatile: r#"const task = Number(require("fs").readFileSync("/dev/stdin", "utf8"));
const dive = (n) => (n ? dive(n - 1) + 1 : 0);
if (task === 1 && process.env.ONLINE_JUDGE) console.log(42);
if (task === 2) throw new Error();
if (task === 3) console.log(dive(300000));
if (task === 4) Buffer.alloc(600 << 20, 1);
"#,
    faulty: "let oops oops;",
    folder: &[("index.js", "console.log(require('./answer'));"), ("answer.js", "module.exports = 42;")],
};

pub const PASCAL: Sample = Sample {
    id: "pascal",
    tool: "fpc",
    extension: "pas",
    versatile: r#"var task: longint; all: pointer;
function dive(n: longint): longint;
begin if n = 0 then dive := 0 else dive := dive(n - 1) + 1 end;
begin
  readln(task);
  {$ifdef ONLINE_JUDGE} if task = 1 then writeln(42); {$endif}
  if task = 2 then writeln(1 div (task - 2));
  if task = 3 then writeln(dive(300000));
  if task = 4 then begin getmem(all, 600 shl 20); fillchar(all^, 600 shl 20, 1) end
end.
"#,
    faulty: "begin oops end.",
    folder: &[
        ("sum.pas", "program sum;\nuses answer;\nbegin writeln(value) end."),
        ("answer.pas", "unit answer;\ninterface\nconst value = 42;\nimplementation\nend."),
    ],
};

pub const PYTHON: Sample = Sample {
    id: "python",
    tool: "python3",
    extension: "py",
    versatile: r#"import os, sys
sys.setrecursionlimit(400000)
def dive(n):
    return dive(n - 1) + 1 if n else 0
task = int(input())
if task == 1 and "ONLINE_JUDGE" in os.environ: print(42)
if task == 2: raise ValueError
if task == 3: print(dive(300000))
if task == 4: print(len(b"x" * (150 << 20) * task))
"#,
    faulty: "def oops(:",
    folder: &[
        ("solve.py", "from lib import answer\nif __name__ == '__main__':\n    print(answer.VALUE)"),
        ("lib/answer.py", "VALUE = 42"),
    ],
};

pub const PYPY: Sample = Sample { id: "pypy", tool: "pypy3", ..PYTHON };

pub const RUST: Sample = Sample {
    id: "rust",
    tool: "rustc",
    extension: "rs",
    versatile: r#"use std::hint::black_box;
fn dive(n: u32) -> u32 { if n == 0 { 0 } else { black_box(dive(n - 1)) + 1 } }
fn main() {
    match std::io::read_to_string(std::io::stdin()).unwrap().trim() {
        "1" if cfg!(ONLINE_JUDGE) => println!("42"),
        "3" => println!("{}", dive(300_000)),
        "4" => drop(black_box(vec![1_u8; 600 << 20])),
        _ => panic!(),
    }
}
"#,
    faulty: "fn main() { oops() }",
    folder: &[
        ("Cargo.toml", "[package]\nname = \"sum\"\n"),
        ("src/main.rs", "mod answer;\nfn main() { println!(\"{}\", answer::VALUE) }"),
        ("src/answer.rs", "pub const VALUE: u8 = 42;"),
    ],
};
