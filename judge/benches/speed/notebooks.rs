//! A class's notebooks, against nbgrader's own `autograde`.
//!
//! Each has 20 answers and 20 test cells, of which half have hidden tests. Both grade afresh, one student at a time.

use serde_json::{Value, json};

use crate::measure::{FEW_REPEATS, Row, median_pair, sized};
use crate::peers::install::from_pypi;
use crate::workshop::{Verdict, Workshop};

const STUDENTS: usize = 20;
const QUESTIONS: usize = 20;

fn cell(id: String, is_test: bool, source: String) -> Value {
    let mut marks =
        json!({ "grade_id": id, "grade": is_test, "solution": !is_test, "locked": is_test, "schema_version": 3 });
    if is_test {
        marks["points"] = 1.into();
    }
    json!({
        "cell_type": "code", "execution_count": null, "outputs": [], "metadata": { "nbgrader": marks }, "source": source
    })
}

/// With no student, it is the teacher's.
fn notebook(student: Option<usize>) -> String {
    let question = |n: usize| {
        let hidden = format!("\n### BEGIN HIDDEN TESTS\nassert f{n}(2) == 2 * {n}\n### END HIDDEN TESTS");
        let hidden = if student.is_none() && n.is_multiple_of(2) { hidden.as_str() } else { "" };
        [
            cell(format!("f{n}"), false, format!("def f{n}(x): return x * {n} # {student:?}")),
            cell(format!("t{n}"), true, format!("assert f{n}(1) == {n}{hidden}")),
        ]
    };
    let kernel = json!({ "display_name": "Python 3", "language": "python", "name": "python3" });
    let cells: Vec<_> = (0..QUESTIONS).flat_map(question).collect();
    json!({ "cells": cells, "metadata": { "kernelspec": kernel }, "nbformat": 4, "nbformat_minor": 4 }).to_string()
}

pub fn rows() -> Vec<Row> {
    let nbgrader = from_pypi("nbgrader", &["nbgrader==0.9.6".into()]).unwrap();
    let (workshop, students) = (Workshop::new(), sized(STUDENTS));
    workshop.write("source/ps/work.ipynb", notebook(None));
    for student in 0..students {
        workshop.write(&format!("submitted/s{student}/ps/work.ipynb"), notebook(Some(student)));
    }
    let run_nbgrader = |command: &str| {
        // It starts `alembic`, which lies beside it.
        let path = format!("{}:/usr/bin:/bin", nbgrader.with_file_name("").display());
        let status = workshop.command(&nbgrader).env("PATH", path).args([command, "ps", "--force"]).status().unwrap();
        assert!(status.success(), "`nbgrader {command}` failed");
    };
    run_nbgrader("generate_assignment");
    let grade = || {
        ["graded", "cache"].iter().for_each(|folder| workshop.remove_folder(folder));
        let arguments = ["grade", "submitted", "-p", "source/ps", "-j", "1"];
        workshop.audit_judge(&arguments, Verdict::Accepted, students * (QUESTIONS + QUESTIONS / 2));
    };
    let (own, theirs) = median_pair(FEW_REPEATS, grade, || run_nbgrader("autograde"));
    vec![Row::time(format!("{students} students, {QUESTIONS} test cells, against nbgrader"), own, theirs, 1.3)]
}
