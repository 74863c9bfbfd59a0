//! Two jobs against one, on 20 cases that each take a fixed amount of arithmetic, about 0.1 s. Three turns each.
//!
//! Two bare spawn loops against one show what the machine allows. In the class, four students need a hundredth
//! of that work and the last needs all of it, so a core idles unless that student's cases are shared out.
//! Each grading starts with no cache and no results, so its five C builds are part of the time.

use crate::measure::{FEW_REPEATS, Row, median_pair, sized};
use crate::workshop::{Verdict, Workshop};

const CASES: usize = 20;
const STEPS: usize = 50_000_000;
const STUDENTS: usize = 5;
const MIN_FACTOR: f64 = 1.85;

/// Prints its input after this many steps, which the compiler cannot leave out.
fn source(steps: usize) -> String {
    format!(
        r#"#include <stdio.h>
int main(void) {{
    unsigned long number;
    if (scanf("%lu", &number) != 1) return 1;
    unsigned long state = number + 1;
    for (long step = 0; step < {steps}; step++) state = (state ^ state >> 29) * 6364136223846793005u + 1;
    printf("%lu\n", number);
    return !state;
}}"#
    )
}

pub fn rows() -> Vec<Row> {
    let workshop = Workshop::new();
    let steps = sized(STEPS);
    workshop.compile_c("work", &source(steps));
    (0..CASES).for_each(|number| workshop.write_case(number, format!("{number}\n"), format!("{number}\n")));
    for student in 1..=STUDENTS {
        // Equal sources would be built only once.
        let steps = if student == STUDENTS { steps } else { steps / 100 + student };
        workshop.write(&format!("class/sample-student-{student}.c"), source(steps));
    }

    let bare = |loops| workshop.spawn_loops("work", CASES, loops);
    let run =
        |jobs| workshop.audit_judge(&["run", "./work", "--time-limit", "10", "-j", jobs], Verdict::Accepted, CASES);
    let grade = |jobs| {
        workshop.remove_folder("cache");
        workshop.remove_folder("graded");
        workshop.audit_judge(
            &["grade", "class", "--time-limit", "10", "-j", jobs],
            Verdict::Accepted,
            CASES * STUDENTS,
        );
    };
    let (run_two, run_one) = median_pair(FEW_REPEATS, || run("2"), || run("1"));
    let (bare_two, bare_one) = median_pair(FEW_REPEATS, || bare(2), || bare(1));
    let (grade_two, grade_one) = median_pair(FEW_REPEATS, || grade("2"), || grade("1"));
    vec![
        Row::speed_up(format!("{CASES} CPU-bound cases, `-j 2` against `-j 1`"), run_two, run_one, MIN_FACTOR),
        Row::context(format!("{CASES} CPU-bound cases, two bare spawn loops against one"), bare_two, bare_one),
        Row::speed_up(
            format!("{STUDENTS} students, one slow, `-j 2` against `-j 1`"),
            grade_two,
            grade_one,
            MIN_FACTOR,
        ),
    ]
}
