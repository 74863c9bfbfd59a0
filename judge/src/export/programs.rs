//! A package's checker, validators and labelled solutions.

use std::path::Path;

use crate::base::files::{is_header, name_of, shown};
use crate::bundle::{Bundle, plain_name};
use crate::engine::Engine;
use crate::language::Language;
use crate::model::{Context, Error, Protocol, Result, Verdict};
use crate::problem::{Authoring, BuildRules, Problem, Requirement, Solution, Source};
use crate::program::{BuildSpec, Role};

/// In these, `PROGRAM` stands for the command that runs the problem's own program.
const VALIDATOR: &str = "PROGRAM \"$@\"\ncase $? in 0 | 42) exit 42 ;; *) exit 43 ;; esac\n";
const CHECKER: &str = r#"cat >"$3/output"
PROGRAM ARGUMENTS 2>"$3/judgemessage.txt"
code=$?
rm -f "$3/output"
# A crash must not pass for a wrong answer. Partial marks have no place in this format.
grep -q '^Traceback (most recent call last)' "$3/judgemessage.txt" && exit 1
"#;
const TESTLIB: &str = "testlib.h";

/// The script that gives a checker of this protocol the ICPC's.
fn adapter(protocol: Protocol) -> Option<String> {
    let by_code = |rejects: &str| format!("case $code in 0) exit 42 ;; {rejects}) exit 43 ;; *) exit 1 ;; esac");
    let by_marks = |full: u8| {
        let decide = format!(
            "NR == 1 && $1 == {full} {{ code = 42 }} NR == 1 && $1 == 0 {{ code = 43 }} END {{ exit code ? code : 1 }}"
        );
        format!("[ $code = 0 ] || exit 1\nawk '{decide}' \"$3/marks\"")
    };
    let (arguments, verdict) = match protocol {
        Protocol::Testlib | Protocol::RoundedTestlib | Protocol::Uoj | Protocol::DmojTestlib => {
            (r#""$1" "$3/output" "$2""#, by_code("1 | 2 | 4 | 8"))
        }
        Protocol::Dmoj => (r#""$1" "$3/output" "$2""#, by_code("1")),
        Protocol::Qduoj => (r#""$1" "$3/output" <"$1""#, by_code("1")),
        Protocol::Hustoj => (r#""$1" "$2" "$3/output""#, by_code("? | ?? | 255")),
        Protocol::Cms => (r#""$1" "$2" "$3/output" >"$3/marks""#, by_marks(1)),
        Protocol::Lemon => (r#""$1" "$3/output" "$2" 100 "$3/marks" "$3/message""#, by_marks(100)),
        _ => return None,
    };
    Some(format!("{}{verdict}\n", CHECKER.replace("ARGUMENTS", arguments)))
}

fn unfit(problem: &Problem, what: String) -> Error {
    Error::Input(format!("{}: an ICPC package cannot hold {what}", problem.name))
}

pub fn refuse_unfit_checkers(problem: &Problem) -> Result<()> {
    let checkers = [("interactor", &problem.checking.interactor), ("checker", &problem.checking.checker)];
    for (role, checker) in checkers.into_iter().filter_map(|(role, checker)| Some((role, checker.as_ref()?))) {
        let what = match (&checker.source, checker.protocol) {
            (Source::Path(_), Protocol::Icpc) => continue,
            (Source::Path(_), protocol) if role == "checker" && adapter(protocol).is_some() => continue,
            (Source::Path(_), protocol) => format!("this {protocol} {role}; write it for protocol = \"icpc\""),
            _ if problem.is_imported => "its way of comparing outputs".into(),
            (command, _) => format!("the {role} `{command}`, which is a command; give the path of its source"),
        };
        return Err(unfit(problem, what));
    }
    Ok(())
}

pub fn add(package: &mut Bundle, problem: &Problem) -> Result<()> {
    for checker in problem.checking.interactor.iter().chain(&problem.checking.checker) {
        let (folder, protocol) = ("output_validators/checker", checker.protocol);
        let Source::Path(path) = &checker.source else { continue };
        if let Some(script) = adapter(protocol) {
            add_wrapped(package, problem, path, folder, &script)?;
            let loss = "any partial marks that it gives become a judge error";
            package.warnings.push(format!("the {protocol} checker is adapted, but {loss}"));
        } else {
            add_with_headers(package, problem, path, folder)?;
        }
    }
    for validator in &problem.authoring.validators {
        match &validator.source {
            Source::Path(path) => add_wrapped(package, problem, path, "input_validators/validator", VALIDATOR)?,
            command => {
                package.warnings.push(format!("the validator `{command}` is an outside command, so it is left out"))
            }
        }
    }
    if let Some(Source::Path(path)) = &problem.authoring.reference
        && problem.authoring.solutions.iter().all(|solution| solution.path != *path)
    {
        package.copy(path, &format!("submissions/accepted/{}", plain_name(&name_of(path))))?;
    }
    for solution in &problem.authoring.solutions {
        let fault = || unfit(problem, format!("the label of {}; move it to a folder like wrong_answer", solution.name));
        let (label, name) = (label_of(solution).ok_or_else(fault)?, plain_name(&name_of(&solution.path)));
        package.copy(&solution.path, &format!("submissions/{label}/{name}"))?;
    }
    Ok(())
}

/// Each program is copied by itself, so it would lose the files that it uses from elsewhere.
pub fn refuse_shared_code(engine: &Engine, problem: &Problem) -> Result<()> {
    let Authoring { reference, solutions, validators, .. } = &problem.authoring;
    let solvers = solutions.iter().map(|it| Source::Path(it.path.clone())).chain(reference.clone());
    let checkers = problem.checking.checker.iter().chain(&problem.checking.interactor).map(|it| it.source.clone());
    let tools = checkers.chain(validators.iter().map(|it| it.source.clone())).map(|source| (source, Role::Tool));
    for (source, role) in solvers.map(|source| (source, Role::Solution)).chain(tools) {
        let spec = BuildSpec::of_role(role, &source, problem);
        if matches!(source, Source::Path(_))
            && engine
                .builder
                .gather(spec)
                .is_ok_and(|code| code.shared_files().iter().any(|file| role != Role::Tool || !file.ends_with(TESTLIB)))
        {
            let advice =
                "it uses files from elsewhere, which an ICPC package would lack; put them in one folder with it";
            return Err(Error::Input(format!("{source}: {advice}")));
        }
    }
    Ok(())
}

fn label_of(solution: &Solution) -> Option<&'static str> {
    let [Requirement::Verdict(verdicts), ..] = &solution.requirements[..] else { return Some("partially_accepted") };
    match verdicts[..] {
        [Verdict::Accepted] => Some("accepted"),
        [Verdict::WrongAnswer] => Some("wrong_answer"),
        [Verdict::TimeLimit] => Some("time_limit_exceeded"),
        [Verdict::RuntimeError | Verdict::MemoryLimit | Verdict::OutputLimit] => Some("run_time_error"),
        _ => None,
    }
}

fn add_with_headers(package: &mut Bundle, problem: &Problem, path: &Path, folder: &str) -> Result<()> {
    package.copy(
        path,
        &if path.is_dir() { folder.to_owned() } else { format!("{folder}/{}", plain_name(&name_of(path))) },
    )?;
    let BuildRules { resources, libraries, .. } = &problem.building;
    let supplied = libraries.iter().map(|library| library.join(TESTLIB)).find(|header| header.is_file());
    supplied
        .iter()
        .chain(resources)
        .try_for_each(|header| package.copy(header, &format!("{folder}/{}", name_of(header))))
}

/// With the scripts `build` and `run`, of which the second adapts its exit codes.
fn add_wrapped(package: &mut Bundle, problem: &Problem, path: &Path, folder: &str, script: &str) -> Result<()> {
    let name = plain_name(&name_of(path));
    let language = ["c", "cpp", "python"].into_iter().find(|id| Language::built_in(id).takes_exactly(path));
    let shell = path.extension().is_some_and(|end| end == "sh").then_some("sh");
    let own = problem.building.programs.get(path).cloned().unwrap_or_default();
    let further = own.compiled_with.iter().filter(|file| !is_header(file)).map(|file| format!("./{}", name_of(file)));
    let words = Vec::from_iter(further.chain(own.additions.flags.iter().cloned()));
    let flags = shlex::try_join(words.iter().map(String::as_str)).in_file(shown(path))?;
    let (rest, standard) = (format!("-O2 -DONLINE_JUDGE -o program {name} {flags}"), own.cpp_standard.unwrap_or(20));
    own.compiled_with.iter().try_for_each(|file| package.copy(file, &format!("{folder}/{}", name_of(file))))?;
    let (build, command) = match language.or(shell).filter(|_| path.is_file()) {
        Some("c") => (format!("cc {rest} -lm"), "\"$here/program\"".into()),
        Some("cpp") => (format!("c++ -std=gnu++{standard:02} {rest}"), "\"$here/program\"".into()),
        Some("python") => (String::new(), format!("python3 \"$here/{name}\"")),
        Some("sh") => (String::new(), format!("sh \"$here/{name}\"")),
        _ => {
            let cause =
                "its exit codes can be adapted for an ICPC package only if it is one file of C, C++, Python or shell";
            return Err(Error::in_file(shown(path), cause));
        }
    };
    let start = "#!/bin/sh\nhere=$(dirname \"$0\")\n";
    package.add_text(&format!("{folder}/build"), format!("{start}cd \"$here\" || exit\n{build}\n"));
    package.add_text(&format!("{folder}/run"), format!("{start}{}", script.replace("PROGRAM", &command)));
    add_with_headers(package, problem, path, folder)
}
