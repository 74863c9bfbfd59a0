//! The checker, interactor, validators and solutions of a Polygon package, and the resources that they are built with.

use std::path::PathBuf;

use roxmltree::Node;

use super::xml::{Result, all, file_of, one};
use crate::base::files::{self, name_of};
use crate::model::Protocol;
use crate::model::Verdict::*;
use crate::problem::{ANY_FAILURE, Checker, Include, Problem, Requirement, Solution, Source, Validator};

/// Our ids for a Polygon type, like `cpp.g++17`, or for a pattern of types, like `python.*`.
fn languages_of(kind: &str) -> Vec<&str> {
    let family = kind.split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or_default();
    match family {
        "python" if kind.ends_with('*') => vec!["python", "pypy", "python2"],
        "python" if kind.contains("pypy3") => vec!["pypy"],
        "python" if kind.starts_with("python.2") || kind.contains("pypy2") => vec!["python2"],
        "pas" | "delphi" => vec!["pascal"],
        "js" => vec!["javascript"],
        "" => Vec::new(),
        _ => vec![family],
    }
}

/// The standard that a type like `cpp.gcc14-64-msys2-g++23` names. The oldest types name none.
fn cpp_standard_of(kind: &str) -> Option<u8> {
    match kind {
        "cpp.g++" | "cpp.ms" => Some(11),
        "cpp.ms2017" => Some(17),
        _ => kind.split("++").skip(1).find_map(|rest| rest.get(..2)?.parse().ok()),
    }
}

/// A program's source file and language. Its C++ standard is noted in `problem`.
pub fn read_source(program: Node, problem: &mut Problem) -> Result<(PathBuf, Option<String>)> {
    let source = one(program, "source")?;
    let (path, kind) = (file_of(source, &problem.location.folder)?, source.attribute("type").unwrap_or_default());
    problem.building.programs.entry(path.clone()).or_default().cpp_standard = cpp_standard_of(kind);
    Ok((path, languages_of(kind).first().map(|&id| id.to_owned())))
}

fn read_checker(node: Node, problem: &mut Problem) -> Result<Checker> {
    if let Some(kind) = node.attribute("type").filter(|kind| *kind != "testlib") {
        return Err(format!("a checker of type `{kind}` is not supported, only `testlib`"));
    }
    if all(node, "runs/run").count() > 1 {
        return Err("an interactor with several `runs` is not supported".into());
    }
    let (path, language) = read_source(node, problem)?;
    Ok(Checker { source: Source::Path(path), language, protocol: Protocol::Polygon })
}

pub fn read_tools(root: Node, problem: &mut Problem) -> Result<()> {
    problem.checking.checker = Some(read_checker(one(root, "assets/checker")?, problem)?);
    problem.checking.interactor =
        all(root, "assets/interactor").next().map(|node| read_checker(node, problem)).transpose()?;
    // Old packages have one validator, without the list around it.
    for node in all(root, "assets/validators/validator").chain(all(root, "assets/validator")) {
        let (path, language) = read_source(node, problem)?;
        problem.authoring.validators.push(Validator::new(Source::Path(path), language, &[0]));
    }
    all(root, "files/resources/file").try_for_each(|file| read_resource(file, problem))
}

/// A resource may be marked with the programs and the stages that it is for. One without marks is for every tool.
fn read_resource(file: Node, problem: &mut Problem) -> Result<()> {
    let names = |path| all(file, path).filter_map(|node| node.attribute("name")).collect::<Vec<_>>();
    let (users, stages) = (names("assets/asset"), names("stages/stage"));
    let written = file.attribute("path").unwrap_or_default();
    let is_header = files::is_header(written.as_ref());
    let path = match file_of(file, &problem.location.folder) {
        // Nothing says that a program needs it.
        Err(_) if users.is_empty() && !is_header => return Ok(()),
        found => found?,
    };
    if users.contains(&"solution") {
        let kinds = file.attribute("for-types").unwrap_or_default().split([';', ':', ',']);
        let languages = kinds.flat_map(|kind| languages_of(kind.trim())).map(String::from).collect();
        problem.building.includes.push(Include { languages, path: path.clone() });
    }
    let is_for_statements = [".sty", ".tex", ".ftl"].iter().any(|ending| written.ends_with(ending));
    if is_for_statements && users.is_empty() || users == ["solution"] && !is_header {
        return Ok(());
    }
    if stages != ["run"] {
        let checkers = [("checker", &problem.checking.checker), ("interactor", &problem.checking.interactor)];
        let checkers = checkers.into_iter().filter_map(|(role, checker)| Some((role, &checker.as_ref()?.source)));
        let validators = problem.authoring.validators.iter().map(|validator| ("validator", &validator.source));
        for (role, source) in checkers.chain(validators) {
            if let Source::Path(tool) = source
                && users.contains(&role)
            {
                problem.building.programs.entry(tool.clone()).or_default().compiled_with.push(path.clone());
            }
        }
    }
    problem.building.resources.push(path);
    Ok(())
}

pub fn add_solution(node: Node, problem: &mut Problem) -> Result<()> {
    let tag = node.attribute("tag").unwrap_or_default();
    let (path, language) = read_source(node, problem)?;
    let name = format!("{tag}/{}", name_of(&path));
    let only = |failures: &[_]| Requirement::EveryCase(None, [&[Accepted], failures].concat());
    let only_and_some = |failures: &[_]| vec![only(failures), Requirement::SomeCase(None, failures.to_vec())];
    let requirements = match tag {
        "main" | "accepted" => vec![Requirement::Verdict(vec![Accepted])],
        "wrong-answer" => only_and_some(&[WrongAnswer, Presentation]),
        "presentation-error" => only_and_some(&[Presentation]),
        "time-limit-exceeded" => only_and_some(&[TimeLimit]),
        "memory-limit-exceeded" => only_and_some(&[MemoryLimit]),
        "time-limit-exceeded-or-memory-limit-exceeded" => only_and_some(&[TimeLimit, MemoryLimit]),
        "time-limit-exceeded-or-accepted" => vec![only(&[TimeLimit])],
        "rejected" => vec![Requirement::SomeCase(None, ANY_FAILURE.to_vec())],
        _ => {
            problem
                .authoring
                .unchecked
                .push(format!("the solution {name} is not checked, since its tag names no verdict"));
            return Ok(());
        }
    };
    if all(node, "extra-tags").next().is_some() {
        problem.authoring.unchecked.push(format!("the extra tags of the solution {name} are not checked"));
    }
    let (timed_cases, is_too_slow) = (matches!(tag, "main" | "accepted").then_some(None), tag == "time-limit-exceeded");
    let label = tag.to_owned();
    problem.authoring.solutions.push(Solution {
        name,
        path,
        language,
        label,
        requirements,
        timed_cases,
        is_too_slow,
        entry: None,
    });
    Ok(())
}
