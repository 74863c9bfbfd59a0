//! The `checker` of `init.yml`: a built-in one, a program, or a Python file with a function `check`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::programs::Tool;
use crate::base::files::{self, name_of};
use crate::base::regex;
use crate::formats::inner_files::file_in;
use crate::formats::key_table::Table;
use crate::model::{CompareMode, ContestMode, FloatError, Protocol, Result};

const RUNNER: &str = include_str!("judge_dmoj_checker.py");
/// What DMOJ tells `check`, and a checker here is never told.
const UNKNOWN_FACTS: [&str; 5] = ["submission_source", "submission_language", "execution_time", "result", "case"];
/// The parts of DMOJ that the runner stands in for.
const KNOWN_IMPORT: &str = concat!(
    r"^from dmoj\.(result import (Checker)?Result(, (Checker)?Result)?|error import InternalError|checkers import ",
    r"standard|checkers\.standard import check( as \w+)?|utils\.unicode import utf8\w+(, utf8\w+)?)$"
);

#[derive(Clone)]
pub enum Check {
    BuiltIn(CompareMode),
    Program(Arc<Tool>),
    /// With the first arguments of the runner.
    Python(Arc<Tool>, Arc<[String]>),
}

impl Check {
    pub const STANDARD: Self = Self::BuiltIn(CompareMode::Contest(ContestMode::WordsByFilledLine));

    pub fn program(&self) -> Option<&Tool> {
        match self {
            Self::BuiltIn(_) => None,
            Self::Program(tool) | Self::Python(tool, _) => Some(tool),
        }
    }

    pub fn read(table: &mut Table, folder: &Path) -> Result<Self> {
        let (name, mut args) = if table.has_table("checker") {
            let mut inner = table.table("checker")?;
            let parts = (inner.required("name")?, inner.table("args")?);
            inner.finish().map(|()| parts)?
        } else {
            (table.filled("checker")?.unwrap_or("standard".into()), Table::default())
        };
        // The built-in ones pass over arguments that they do not know.
        let mode = match name.as_str() {
            "standard" => ContestMode::WordsByFilledLine,
            "identical" => return Ok(Self::BuiltIn(CompareMode::Exact)),
            "easy" => ContestMode::Letters,
            "linecount" => ContestMode::PointsByLine,
            "unordered" => ContestMode::SortedWords,
            "rstripped" => ContestMode::TrimmedLines { skips_empty: args.flag("filter_new_line")?.unwrap_or(false) },
            "sorted" => {
                let choices = [("lines", ContestMode::SortedLines), ("whitespace", ContestMode::SortedWords)];
                args.choice("split_on", &choices)?.unwrap_or(ContestMode::SortedLines)
            }
            "floats" | "floatsabs" | "floatsrel" => {
                use FloatError::*;
                let choices = [("default", Either), ("absolute", Absolute), ("relative", Relative)];
                let error = match name.as_str() {
                    "floatsabs" => Absolute,
                    "floatsrel" => Relative,
                    _ => args.choice("error_mode", &choices)?.unwrap_or(Either),
                };
                ContestMode::Floats { digits: args.number("precision", -300.0, 300.0)?.unwrap_or(6.0) as i16, error }
            }
            "bridged" => return Ok(Self::Program(Tool::read(args, folder, false)?.into())),
            // A compare mode cannot hold its list of points.
            "linematches" => return Ok(in_runner(Tool::of_script(RUNNER), name, args)),
            _ if name.ends_with(".py") => {
                let checked = file_in(folder, &name).and_then(|file| python(file, args));
                return checked.map_err(|cause| table.fault("checker", format!("cannot be used: {cause}")));
            }
            _ => return Err(table.fault("checker", format!("is `{name}`, which DMOJ does not have; correct it"))),
        };
        Ok(Self::BuiltIn(CompareMode::Contest(mode)))
    }
}

fn python(file: PathBuf, args: Table) -> Result<Check, String> {
    let (code, name) = (files::start_of(&file, 1 << 20), name_of(&file));
    if let Some(need) = unmet_need(&code) {
        return Err(format!("{name} uses `{need}`, which only DMOJ itself has; remove that from it"));
    }
    let mut tool = Tool::new(file, "python", Protocol::DmojPython);
    tool.rules.additions.texts.insert("__main__.py".into(), RUNNER.into());
    Ok(in_runner(tool, name, args))
}

fn in_runner(tool: Tool, name: String, args: Table) -> Check {
    let mut args = Value::Object(args.into_entries());
    restore_numbers(&mut args);
    Check::Python(tool.into(), [name, args.to_string()].into())
}

/// A need that this misses makes the checker fail, which is JE.
fn unmet_need(code: &[u8]) -> Option<String> {
    let all = |pattern: &str| regex(pattern).map(|it| Vec::from_iter(it.find_iter(code).map(|part| part.as_bytes())));
    let all = |pattern: &str| all(pattern).unwrap_or_default();
    let parameters = all(r"(?m)^def check\s*\([^)]*\)").concat();
    let is_used = |fact: &&str| {
        let word = format!(r"\b{fact}\b");
        (regex(&word).is_some_and(|word| word.is_match(&parameters)) && all(&word).len() > 1)
            || !all(&format!(r#"kwargs(\[|\.get\()\s*['"]{fact}['"]"#)).is_empty()
    };
    let imports = all(r"(?m)^[ \t]*(from|import) +dmoj\b[^#;\r\n]*").into_iter().map(<[u8]>::trim_ascii);
    let mut unknown = imports.filter(|line| !regex(KNOWN_IMPORT).is_some_and(|known| known.is_match(line)));
    let other =
        unknown.next().or(all(r"\b(run_on_error|__file__)\b").pop()).map(|it| String::from_utf8_lossy(it).into_owned());
    UNKNOWN_FACTS.into_iter().find(is_used).map(String::from).or(other)
}

/// A table keeps numbers as they were written, and YAML 1.1's booleans as words.
fn restore_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(restore_numbers),
        Value::Object(entries) => entries.values_mut().for_each(restore_numbers),
        Value::String(text) => match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => *value = true.into(),
            "false" | "no" | "off" => *value = false.into(),
            _ if let Ok(number) = text.parse() => *value = Value::Number(number),
            _ => {}
        },
        _ => {}
    }
}
