//! Reads Classroom 50's `tests.json`.

use std::path::Path;
use std::time::Duration;

use super::shell::pytest_arguments;
use super::test::{Check, MAX_POINTS, Test, timeout};
use crate::base::files::{self, is_inside};
use crate::formats::key_table::Table;
use crate::model::{Matching, Result};

const MATCHINGS: [(&str, Matching); 3] =
    [("included", Matching::Part), ("exact", Matching::Whole), ("regex", Matching::PythonPattern)];

pub fn read(file: &Path) -> Result<Vec<Test>> {
    let folder = file.parent().unwrap_or(file);
    Table::read_json(file, "tests")?.tables("tests")?.into_iter().map(|keys| test(keys, folder)).collect()
}

fn test(mut keys: Table, folder: &Path) -> Result<Test> {
    let line = keys.required("run")?;
    let check = match keys.required("type")?.as_str() {
        "io" => Check::Output {
            answer: text_or_file(&mut keys, "expected", folder)?
                .ok_or_else(|| keys.fault("expected", "is missing; add it, or `expected-file`"))?,
            matching: keys.choice("comparison", &MATCHINGS)?.unwrap_or(Matching::Part),
            keeps_crlf: false,
        },
        "run" => Check::ExitCode(keys.parsed("exit-code")?.unwrap_or(0)),
        "python" => Check::Pytest(pytest_arguments(&line).ok_or_else(|| {
            keys.fault("run", "must be one call of pytest, like `python -m pytest tests`; move the rest to `setup`")
        })?),
        other => return Err(keys.fault("type", format!("cannot be `{other}`; it is one of: io, run, python"))),
    };
    Ok(Test {
        place: keys.place(),
        name: keys.required("name")?,
        setup: keys.filled("setup")?,
        input: text_or_file(&mut keys, "input", folder)?.unwrap_or_default(),
        time: timeout(keys.number("timeout", 0.0, 600.0)?, 10.0, Duration::from_secs(1)),
        points: keys.number("points", 0.0, MAX_POINTS)?.unwrap_or_default(),
        line,
        check,
        ..Test::default()
    })
}

fn text_or_file(keys: &mut Table, key: &str, folder: &Path) -> Result<Option<String>> {
    let file_key = format!("{key}-file");
    match keys.filled(&file_key)? {
        None => keys.text(key),
        Some(name) if is_inside(name.as_ref()) && folder.join(&name).is_file() => {
            Ok(Some(files::read_text(&folder.join(name))?.replace("\r\n", "\n")))
        }
        Some(name) => Err(keys.fault(&file_key, format!("names `{name}`, which is not in this folder; correct it"))),
    }
}
