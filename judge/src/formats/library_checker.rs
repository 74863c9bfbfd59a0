//! Opens a problem of Library Checker: an `info.toml`, with generators in `gen/` and solutions in `sol/`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use super::request::OpenRequest;
use crate::base::files::{self, is_inside, shown};
use crate::config::ConfigFile;
use crate::model::Verdict::{self, *};
use crate::model::{ByteSize, Context, Error, Limits, Protocol, Result, Seconds};
use crate::problem::{
    Authoring, Case, CaseRecipe, Checker, Content, Generation, MAX_CASES, Problem, Requirement, Solution, Source,
    Validator,
};

pub const FILE: &str = "info.toml";
const MEMORY: ByteSize = ByteSize::mib(1024);

#[derive(Deserialize)]
struct Info {
    timelimit: Seconds,
    checker: Option<String>,
    verifier: Option<String>,
    tests: Vec<Spanned<Tests>>,
    #[serde(default)]
    solutions: Vec<Spanned<Labelled>>,
    #[serde(default)]
    params: toml::Table,
}

#[derive(Deserialize)]
struct Tests {
    name: String,
    number: u16,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Labelled {
    name: String,
    expect: Option<String>,
    allow_wa: bool,
    allow_re: bool,
    allow_tle: bool,
    /// It is a function, which `grader/grader.cpp` calls.
    function: bool,
}

pub fn is_problem(folder: &Path) -> bool {
    folder.join(FILE).is_file() && folder.join("gen").is_dir()
}

pub fn is_checkout(folder: &Path) -> bool {
    folder.join("generate.py").is_file() && folder.join("common/testlib.h").is_file()
}

pub fn open(folder: &Path, request: OpenRequest) -> Result<Problem> {
    let file = ConfigFile::read(&folder.join(FILE))?;
    let info: Info = file.parse()?;
    let program = |own: &Option<String>, usual| Source::Path(folder.join(own.as_deref().unwrap_or(usual)));
    let recipes = recipes(folder, &info, &file)?;
    let case = |recipe: &CaseRecipe| Case {
        name: recipe.name.clone(),
        input: recipe.input_path.clone(),
        answer: recipe.answer_path.clone(),
        has_answer: true,
        hidden: !recipe.name.starts_with("example_"),
        ..Case::default()
    };
    let mut problem = Problem {
        limits: Limits { time: info.timelimit.0, memory: MEMORY, output: Limits::TOOL.output },
        conditions: request.settings().conditions(),
        cases: recipes.iter().map(case).collect(),
        authoring: Authoring {
            reference: Some(Source::Path(folder.join("sol/correct.cpp"))),
            validators: vec![Validator::new(program(&info.verifier, "verifier.cpp"), None, &[0])],
            generation: Generation { cases: recipes, files: Vec::new(), checksums: Some(checksums(folder)?) },
            ..Authoring::default()
        },
        ..Problem::imported(folder)
    };
    problem.share_points_equally();
    problem.conditions.has_exact_time = true;
    problem.running.raw = true;
    let checker = program(&info.checker, "checker.cpp");
    problem.checking.checker = Some(Checker { source: checker, language: None, protocol: Protocol::Testlib });

    let building = &mut problem.building;
    let common = folder.ancestors().skip(1).take(3).map(|above| above.join("common")).find(|path| path.is_dir());
    building.libraries = common.into_iter().chain(Some(folder.join("grader")).filter(|path| path.is_dir())).collect();
    building.generated_headers.insert(folder.join("params.h"), info.params.iter().map(definition).collect());
    (building.takes_neighbours, building.cpp_standard) = (true, Some(17));
    for labelled in &info.solutions {
        let solution = solution(folder, labelled.get_ref()).map_err(|cause| file.error_at(labelled, cause))?;
        if labelled.get_ref().function {
            let rules = building.programs.entry(solution.path.clone()).or_default();
            rules.compiled_with.push(folder.join("grader/grader.cpp"));
        }
        problem.authoring.solutions.push(solution);
    }
    Ok(problem)
}

fn recipes(folder: &Path, info: &Info, file: &ConfigFile) -> Result<Vec<CaseRecipe>> {
    let mut recipes = Vec::new();
    for tests in &info.tests {
        let Tests { name, number } = tests.get_ref();
        if !is_inside(name.as_ref()) || recipes.len() + usize::from(*number) > MAX_CASES {
            return Err(file.error_at(tests, format!("name a file in gen/, and make at most {MAX_CASES} cases")));
        }
        let source = folder.join("gen").join(name);
        for index in 0..*number {
            let case = format!("{}_{index:02}", files::name_of(&source.with_extension("")));
            let input = if name.ends_with(".in") {
                Content::File(source.with_file_name(format!("{case}.in")))
            } else {
                let (generator, arguments) = (Source::Path(source.clone()), vec![index.to_string()]);
                Content::Printed { generator, language: None, arguments }
            };
            let answer_path = folder.join(format!("out/{case}.out"));
            recipes.push(CaseRecipe { answer_path, ..CaseRecipe::new(&folder.join("in"), case, input) });
        }
    }
    Ok(recipes)
}

fn checksums(folder: &Path) -> Result<BTreeMap<String, String>> {
    let file = folder.join("hash.json");
    if !file.exists() {
        return Ok(BTreeMap::new());
    }
    let parsed = serde_json::from_str(&files::read_text(&file)?);
    parsed.map_err(|cause| Error::Input(format!("{cause}; correct or remove it"))).in_file(shown(&file))
}

/// A line of `params.h`.
fn definition((name, value): (&String, &toml::Value)) -> String {
    match value {
        toml::Value::Integer(number) => format!("#define {name} (long long){number}\n"),
        toml::Value::String(text) => format!("#define {name} \"{text}\"\n"),
        toml::Value::Float(number) => format!("#define {name} {number:?}\n"),
        other => format!("#define {name} {other}\n"),
    }
}

fn solution(folder: &Path, labelled: &Labelled) -> Result<Solution, String> {
    // Its own tool knows no other verdicts. It limits no memory, so a hog there crashes or runs out of time.
    let kinds: [(&str, bool, &[Verdict]); 3] = [
        ("WA", labelled.allow_wa, &[WrongAnswer, Presentation]),
        ("RE", labelled.allow_re, &[RuntimeError, MemoryLimit]),
        ("TLE", labelled.allow_tle, &[TimeLimit, MemoryLimit]),
    ];
    let expect = labelled.expect.as_deref().filter(|word| *word != "AC");
    let expected = expect.map(|word| {
        let kind = kinds.iter().find(|(name, ..)| *name == word);
        kind.map(|(.., verdicts)| verdicts.to_vec()).ok_or(format!("`expect` cannot be `{word}`; it is WA, RE or TLE"))
    });
    let allowed = || kinds.iter().filter(|(name, is_allowed, _)| *is_allowed || Some(*name) == expect);
    let verdicts: Vec<_> = [Accepted].into_iter().chain(allowed().flat_map(|(.., all)| all.iter().copied())).collect();
    let label = match expect {
        Some(word) => word.to_owned(),
        None => allowed().fold("AC".to_owned(), |label, (name, ..)| format!("{label} or {name}")),
    };
    let some_case = expected.transpose()?.map(|verdicts| Requirement::SomeCase(None, verdicts));
    Ok(Solution {
        name: format!("sol/{}", labelled.name),
        path: folder.join("sol").join(&labelled.name),
        label,
        timed_cases: (verdicts.len() == 1).then_some(None),
        is_too_slow: expect == Some("TLE"),
        requirements: [Requirement::EveryCase(None, verdicts)].into_iter().chain(some_case).collect(),
        ..Solution::default()
    })
}
