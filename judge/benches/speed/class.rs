//! A generated class on both bundled problems: the first run, an unchanged repeat, and ten times the students.
//!
//! To fit in minutes, the students write C, and their programs are drawn from 24 variants a problem, which
//! the build cache compiles once a class. Of each hundred students one loops for ever, one takes too much
//! memory, one does not compile and one uploads a broken zip; the time limit is 0.1 s. A real class spends
//! far longer compiling and running, so its repeat is a smaller share of its first run than this one's.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::measure::{FEW_REPEATS, Row, median, peak_kib, sized};
use crate::workshop::Workshop;

const PROBLEMS: [(&str, &str); 2] =
    [("hdu1180", include_str!("class/staircases.c")), ("hdu2102", include_str!("class/rescue.c"))];
const VARIANTS: usize = 24;
const ENDLESS: &str = "int main(void) { for (volatile int spin;; spin = 0); }";
/// It stops by itself at 128 MiB, twice the larger memory limit.
const HOG: &str = "volatile char heap[128 << 20];
int main(void) { for (unsigned at = 0; at < sizeof heap; at += 4096) heap[at] = 1; }";

pub fn rows() -> Vec<Row> {
    // The first ten students include one of each odd kind.
    let size = sized(300).max(10);
    let [small, large] = [size, size * 10].map(|students| {
        let workshop = class_of(students);
        let first = grade(&workshop);
        let grades = fs::read_to_string(workshop.path("graded/grades.csv")).unwrap();
        assert_eq!(grades.lines().count(), students + 1);
        assert!(grades.contains(",100,100,200,"), "nobody has full marks");
        let results = fs::read_to_string(workshop.path("graded/results.json")).unwrap();
        for outcome in ["WA", "TLE", "MLE", "CE", "unusable"] {
            assert!(results.contains(&format!("{outcome:?}")), "nobody is {outcome}");
        }
        let repeats: Vec<_> = (0..FEW_REPEATS).map(|_| grade(&workshop)).collect();
        assert_eq!(fs::read_to_string(workshop.path("graded/grades.csv")).unwrap(), grades);
        let peak_kib = repeats.iter().map(|repeat| repeat.peak_kib).fold(first.peak_kib, u64::max);
        (students, first.time, median(repeats.iter().map(|repeat| repeat.time).collect()), peak_kib)
    });
    let repeat =
        |(students, first, repeat, _)| Row::time(format!("{students} students, unchanged"), repeat, first, 0.02);
    vec![
        repeat(small),
        repeat(large),
        // Ten times the work, and a fifth for noise.
        Row::time(format!("{} students, against {}", large.0, small.0), large.1, small.1, 12.0),
        Row::memory(format!("{} students: the judge's process", large.0), large.3, 256),
    ]
}

/// A download as from Canvas, in `class/`.
fn class_of(students: usize) -> Workshop {
    let workshop = Workshop::new();
    for student in 1..=students {
        for (index, (problem, solution)) in PROBLEMS.into_iter().enumerate() {
            let variant = (student + index) % VARIANTS;
            // One variant in three has the solution's mistake switched on.
            let honest =
                format!("#define VARIANT {variant}\n#define MISTAKE {}\n{solution}", u8::from(variant % 3 == 2));
            let is_odd_one = student / 100 % 2 == index;
            let (extension, content) = match student % 100 {
                1 if is_odd_one => ("c", ENDLESS),
                4 if is_odd_one => ("c", HOG),
                7 if is_odd_one => ("c", "int main(void) { return unfinished; }"),
                10 if is_odd_one => ("zip", "PK\x03\x04 cut short"),
                _ => ("c", honest.as_str()),
            };
            let (id, serial) = (10_000 + student, 2 * student + index);
            workshop.write(&format!("class/samplestudent{student}_{id}_{serial}_{problem}.{extension}"), content);
        }
    }
    workshop
}

struct Cost {
    time: Duration,
    peak_kib: u64,
}

fn grade(workshop: &Workshop) -> Cost {
    let mut command = workshop.judge(&["grade", "class", "--time-limit", "0.1"]);
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../cases");
    PROBLEMS.iter().for_each(|(problem, _)| _ = command.arg("-p").arg(cases.join(problem)));
    watch(&mut command)
}

/// The peak is the kernel's high-water mark, as last read before the exit.
fn watch(command: &mut Command) -> Cost {
    let (started, mut judge, mut peak) = (Instant::now(), command.spawn().unwrap(), 0);
    while judge.try_wait().unwrap().is_none() {
        peak = peak_kib(judge.id()).unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(judge.wait().unwrap().success(), "{command:?} failed");
    Cost { time: started.elapsed(), peak_kib: peak }
}
