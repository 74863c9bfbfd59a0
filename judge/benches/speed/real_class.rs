//! Classes in Python, C++ and Java on 50 cases, against `xargs -P2` over `real_class/loop.sh`.
//!
//! `judge grade -j 2` starts with an empty cache and no journal each time. The loop builds C++ with the judge's flags,
//! and uses plain `javac`, `java` and `python3`. Both sides take their tools from `/usr/bin`, since a version manager's
//! shim would slow only the loop. Every student's source is different, and adds up 20 numbers in one of a few ways.

use std::fs::File;

use crate::measure::{FEW_REPEATS, Row, median_pair, sized, time};
use crate::workshop::{Verdict, Workshop};

const CASES: usize = 50;
const STUDENTS: usize = 30;
/// One never ends, and three are wrong on every case.
const MIXED_STUDENTS: usize = 12;
pub const PATH: &str = "/usr/bin:/bin";

const PYTHON: [&str; 3] = [
    "n = int(input())\ntotal = 0\nfor word in input().split():\n    total += int(word)\nprint(total)\n",
    "import sys\n\ndef main():\n    data = sys.stdin.read().split()\n    print(sum(map(int, data[1:])))\n\n\
     if __name__ == '__main__':\n    main()\n",
    "import math\ninput()\nnumbers = [int(word) for word in input().split()]\nprint(f'{math.fsum(numbers):.0f}')\n",
];

/// Each list of headers, with the body of a `main` that needs them and has read `n`.
const CPP: [(&str, &str); 5] = [
    ("iostream", "long long sum = 0, x; while (n-- && cin >> x) sum += x; cout << sum << endl;"),
    (
        "iostream vector",
        "vector<int> v(n); for (int &x : v) cin >> x; long long sum = 0; for (int x : v) sum += x; cout << sum << endl;",
    ),
    (
        "iostream string cmath",
        "long long sum = 0; string word; while (n-- && cin >> word) sum += llround(stod(word)); cout << sum << endl;",
    ),
    (
        "algorithm iostream numeric vector",
        "vector<int> v(n); for (int &x : v) cin >> x; sort(v.begin(), v.end()); \
         cout << accumulate(v.begin(), v.end(), 0LL) << endl;",
    ),
    (
        "iostream iomanip map string",
        "map<int, int> counts; for (int x; n-- && cin >> x;) counts[x]++; double sum = 0; \
         for (auto [x, count] : counts) sum += x * count; cout << fixed << setprecision(0) << sum << endl;",
    ),
];

const JAVA: &str = "import java.util.Scanner;\npublic class Main {\n    public static void main(String[] args) {\n\
    Scanner in = new Scanner(System.in);\nlong sum = 0;\nfor (int n = in.nextInt(); n > 0; n--) sum += in.nextInt();\n\
    System.out.println(sum);\n    }\n}\n";

pub fn python_source(student: usize) -> String {
    format!("{}# {student}\n", PYTHON[student % PYTHON.len()])
}

pub fn python_rows() -> Vec<Row> {
    let faulty = ["print(0) # ", "while True: pass # "];
    race("Python", "main.py", python_source, faulty, [":", "python3 main.py"], 4.0)
}

pub fn cpp_rows() -> Vec<Row> {
    let source = |student: usize| {
        let (headers, body) = CPP[student % CPP.len()];
        let includes: String = headers.split(' ').map(|header| format!("#include <{header}>\n")).collect();
        format!("// {student}\n{includes}using namespace std;\nint main() {{ int n; cin >> n; {body} }}\n")
    };
    let faulty = [
        "#include <iostream>\nint main() { std::cout << 0; } // ",
        "#include <iostream>\nint main() { for (volatile bool on = true; on;); } // ",
    ];
    let commands = ["g++ -std=gnu++20 -O2 -pipe -o program main.cpp -pthread", "./program"];
    race("C++", "main.cpp", source, faulty, commands, 2.0)
}

pub fn java_rows() -> Vec<Row> {
    let faulty = [
        "class Main { public static void main(String[] all) { System.out.println(0); } } // ",
        "class Main { public static void main(String[] all) { while (true); } } // ",
    ];
    race("Java", "Main.java", |student| format!("{JAVA}// {student}\n"), faulty, ["javac Main.java", "java Main"], 6.0)
}

/// One program whose every case is TLE for sleeping, and one that needs 80% of the limit on each.
pub fn limit_rows() -> Vec<Row> {
    const LIMIT: std::time::Duration = std::time::Duration::from_millis(500);
    let workshop = with_cases();
    workshop.compile_c("sleeper", "#include <unistd.h>\nint main(void) { return sleep(60); }");
    let run = ["run", "./sleeper", "-j", "2", "--time-limit", "500ms"];
    let slept = time(|| workshop.run_judge(&run, Verdict::WrongAnswer));

    let source = |_| {
        "#include <stdio.h>\n#include <time.h>\nint main(void) { long n, x, sum = 0; if (scanf(\"%ld\", &n) != 1) return 1;\n\
         while (scanf(\"%ld\", &x) == 1) sum += x;\nwhile (clock() < CLOCKS_PER_SEC * 0.16) {}\nprintf(\"%ld\\n\", sum); }\n"
            .to_owned()
    };
    workshop.write("judge.toml", "time_limit = '200ms'");
    let (judged, looped) = times(&workshop, 2, "main.c", source, ["gcc -O2 -o program main.c", "./program"], 1);
    vec![
        Row::time(format!("A program that sleeps, {CASES} cases, against its time limit"), slept, LIMIT, 10.0),
        Row::time("Two right solutions at 80% of the limit, against the loop".into(), judged, looped, 1.2),
    ]
}

pub fn with_cases() -> Workshop {
    let workshop = Workshop::new();
    for case in 0..CASES {
        let numbers: Vec<_> = (0..20).map(|index| (case * 31 + index * 17) % 100).collect();
        let words: Vec<_> = numbers.iter().map(usize::to_string).collect();
        workshop.write_case(case, format!("20\n{}\n", words.join(" ")), format!("{}\n", numbers.iter().sum::<usize>()));
    }
    workshop
}

/// `faulty` are a wrong program and one that never ends. Each ends in a comment.
fn race(
    language: &str,
    file: &str,
    source: impl Fn(usize) -> String,
    faulty: [&str; 2],
    commands: [&str; 2],
    target: f64,
) -> Vec<Row> {
    let students = sized(STUDENTS);
    let (judged, looped) = times(&with_cases(), students, file, &source, commands, FEW_REPEATS);

    let (workshop, mixed) = (with_cases(), sized(MIXED_STUDENTS));
    for student in 0..mixed {
        let own =
            if student % 3 == 0 { format!("{}{student}", faulty[usize::from(student == 0)]) } else { source(student) };
        workshop.write(&format!("class/sample-student-{student}/{file}"), own);
    }
    let grade = |has_fast_paths: bool| {
        ["cache", "graded"].iter().for_each(|folder| workshop.remove_folder(folder));
        let allowance = "[languages.java]\nextra_time = '100ms'";
        workshop.write("judge.toml", format!("time_limit = '100ms'\nfast_paths = {has_fast_paths}\n{allowance}"));
        assert!(workshop.judge(&["grade", "class", "-j", "2"]).env("PATH", PATH).status().unwrap().success());
        let grades = std::fs::read_to_string(workshop.path("graded/grades.csv")).unwrap();
        assert_eq!(grades.lines().filter(|row| row.contains(",100")).count(), mixed - mixed.div_ceil(3), "{grades}");
    };
    let (fast, plain) = median_pair(FEW_REPEATS, || grade(true), || grade(false));
    vec![
        Row::speed_up(format!("{students} {language} students, cold cache, against the loop"), judged, looped, target),
        Row::time(format!("{mixed} in {language}, a third wrong or slow, against no fast paths"), fast, plain, 1.1),
    ]
}

/// The judge's time and the loop's. `commands` build and run.
fn times(
    workshop: &Workshop,
    students: usize,
    file: &str,
    source: impl Fn(usize) -> String,
    commands: [&str; 2],
    repeats: usize,
) -> (std::time::Duration, std::time::Duration) {
    for student in 0..students {
        for folder in ["class", "copies"] {
            workshop.write(&format!("{folder}/sample-student-{student}/{file}"), source(student));
        }
    }
    workshop.write("loop.sh", include_str!("real_class/loop.sh"));
    workshop.write(
        "folders",
        (0..students).map(|student| format!("copies/sample-student-{student}\n")).collect::<String>(),
    );
    let judge = || {
        ["cache", "graded"].iter().for_each(|folder| workshop.remove_folder(folder));
        let mut judge = workshop.judge(&["grade", "class", "-j", "2", "--out", "graded", "--report", "audit.json"]);
        assert!(judge.env("PATH", PATH).status().unwrap().success());
    };
    let shell_loop = || {
        let mut xargs = workshop.command("xargs");
        xargs.args(["-P2", "-n1", "sh", "loop.sh"]).args(commands).env("PATH", PATH);
        assert!(xargs.stdin(File::open(workshop.path("folders")).unwrap()).status().unwrap().success());
    };
    let times = median_pair(repeats, judge, shell_loop);
    workshop.audit_report(Verdict::Accepted, students * CASES);
    times
}
