//! The checker, the interactor and the validator of a Hydro problem.

use std::path::Path;

use crate::base::files::{self, shown};
use crate::base::regex;
use crate::formats::inner_files::file_in;
use crate::formats::key_table::Table;
use crate::formats::request::OpenRequest;
use crate::formats::testlib;
use crate::model::{Error, Protocol, Result};
use crate::problem::{Checker, Problem, Source};

#[derive(Clone, Copy)]
enum Checking {
    Lines,
    Strict,
    By(Protocol),
}

const CHECKER_TYPES: [(&str, Checking); 8] = [
    ("default", Checking::Lines),
    ("strict", Checking::Strict),
    ("testlib", Checking::By(Protocol::RoundedTestlib)),
    ("hustoj", Checking::By(Protocol::Hustoj)),
    ("qduoj", Checking::By(Protocol::Qduoj)),
    ("lemon", Checking::By(Protocol::Lemon)),
    ("syzoj", Checking::By(Protocol::Syzoj)),
    ("kattis", Checking::By(Protocol::Icpc)),
];
/// Only the way in which lines end may differ. No compare mode has that rule.
const STRICT: &str = r#"for file in output answer; do awk '{ sub(/\r*$/, "") } 1' $file >$file.lines || exit 3; done
cmp -s output.lines answer.lines"#;
/// What only Hydro gives a checker or reads from it.
const HYDRO_ONLY: &str = r#""user_code"|HYDRO_[A-Z_]+|"(\\n| )*(score|status)\("#;

pub fn read(config: &mut Table, data: &Path, problem: &mut Problem, request: OpenRequest) -> Result<()> {
    let is_interactive = match config.filled("type")?.as_deref() {
        None | Some("default") => false,
        Some("interactive") => true,
        Some(other) => {
            return Err(
                config.fault("type", format!("cannot be `{other}`: only default and interactive problems are judged"))
            );
        }
    };
    if config.number("multi_pass", 0.0, 100.0)?.is_some_and(|passes| passes > 1.0) {
        return Err(config.fault("multi_pass", "is not supported; write the problem as an ICPC package with passes"));
    }
    super::given_files::read(config, data, problem)?;
    let checking = config.choice("checker_type", &CHECKER_TYPES)?.unwrap_or(Checking::Lines);
    let [checker, interactor, validator] = ["checker", "interactor", "validator"].map(|key| program(config, key));
    let file_name = config.filled("filename")?;
    let mut tool = |key: &str, named: Option<Named>, protocol| {
        let Named { file, language } = named.ok_or_else(|| config.fault(key, "is missing; name its source file"))?;
        let path = file_in(data, &file).map_err(|cause| config.fault(key, format!("is wrong: {cause}")))?;
        refuse_hydro_only(&path, protocol)?;
        let checker = testlib::checker(problem, request, path, protocol);
        Result::Ok(Checker {
            language,
            ..checker.map_err(|cause| config.fault(key, format!("cannot be built: {cause}")))?
        })
    };
    match (checking, checker?) {
        _ if is_interactive => {
            problem.checking.interactor = Some(tool("interactor", interactor?, Protocol::RoundedTestlib)?);
        }
        (Checking::By(protocol @ Protocol::RoundedTestlib), Some(Named { file, .. })) if !file.contains('.') => {
            let used = testlib::use_stock_checker(problem, request, &file, protocol);
            used.map_err(|cause| config.fault("checker", format!("cannot be built: {cause}")))?;
        }
        (Checking::By(protocol), named) => problem.checking.checker = Some(tool("checker", named, protocol)?),
        (_, named) => {
            let unused =
                named.map(|_| config.note("checker", "is not used, since `checker_type` names no kind of program"));
            problem.warnings.extend(unused);
        }
    }
    if matches!(checking, Checking::Strict) && !is_interactive {
        let run = ["sh", "-c", STRICT, "checker"].map(String::from).into();
        let source = Source::Command { build: Vec::new(), run, folder: data.to_owned() };
        problem.checking.checker = Some(Checker { source, language: None, protocol: Protocol::Dmoj });
    }
    if let Some(Named { file, .. }) = validator? {
        let path = file_in(data, &file).map_err(|cause| config.fault("validator", format!("is wrong: {cause}")))?;
        testlib::add_validator(problem, request, path);
    }
    if let Some(name) = file_name.filter(|_| !is_interactive) {
        if name.contains(['/', '\0']) {
            return Err(config.fault("filename", "must be a plain name, like sum"));
        }
        (problem.running.input_file, problem.running.output_file) =
            (Some(format!("{name}.in")), Some(format!("{name}.out")));
    }
    Ok(())
}

struct Named {
    file: String,
    language: Option<String>,
}

/// It is written as a file's name, or as `{file, lang}`.
fn program(config: &mut Table, key: &str) -> Result<Option<Named>> {
    let (file, named) = if config.has_table(key) {
        let mut table = config.table(key)?;
        let parts = (table.filled("file")?, table.filled("lang")?.and_then(|key| super::language_of(&key)));
        table.finish().map(|()| parts)?
    } else {
        (config.filled(key)?, None)
    };
    // A name may end in a language's whole key, as `spj.cc.cc11` does.
    let by_name = |file: &str| super::language_of(file.split_once('.').filter(|(_, key)| key.contains('.'))?.1);
    Ok(file.map(|file| Named { language: named.or(by_name(&file)).map(String::from), file }))
}

fn refuse_hydro_only(path: &Path, protocol: Protocol) -> Result<()> {
    let code = files::start_of(path, 1 << 20);
    let pattern = if protocol == Protocol::Syzoj { &format!(r#"{HYDRO_ONLY}|\(\s*"code""#) } else { HYDRO_ONLY };
    let Some(found) = regex(pattern).and_then(|pattern| pattern.find(&code)) else { return Ok(()) };
    let found = String::from_utf8_lossy(found.as_bytes());
    let cause = format!(
        "it has `{found}`, but a checker here gets neither the submission's code nor Hydro's variables, and its \
         message sets no score; write it without that"
    );
    Err(Error::in_file(shown(path), cause))
}
