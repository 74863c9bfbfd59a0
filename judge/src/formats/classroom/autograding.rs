//! Reads `autograding.json`.

use std::path::Path;
use std::time::Duration;

use super::test::{Check, MAX_POINTS, Test, timeout};
use crate::formats::key_table::Table;
use crate::model::{Matching, Result};

pub fn read(file: &Path) -> Result<Vec<Test>> {
    Table::read_json(file, "tests")?.tables("tests")?.into_iter().map(test).collect()
}

fn test(mut keys: Table) -> Result<Test> {
    let (input, output) = (keys.filled("input")?, keys.filled("output")?);
    let matching = match keys.text("comparison")?.as_deref() {
        Some("exact") => Matching::Whole,
        Some("regex") => Matching::JavaScriptPattern,
        _ => Matching::Part,
    };
    let check = match output.or(input.as_ref().map(|_| String::new())) {
        Some(answer) => Check::Output { answer, matching, keeps_crlf: false },
        None => Check::ExitCode(0),
    };
    Ok(Test {
        place: keys.place(),
        name: keys.text("name")?.unwrap_or_default(),
        setup: keys.filled("setup")?,
        line: keys.required("run")?,
        input: input.unwrap_or_default(),
        check,
        time: timeout(keys.number("timeout", 0.0, 1440.0)?, 1.0, Duration::from_secs(60)),
        points: keys.number("points", 0.0, MAX_POINTS)?.unwrap_or_default(),
        ..Test::default()
    })
}
