//! Opens a full Polygon package, as its `problem.xml` describes it.

mod generated;
mod programs;
mod testset;
mod xml;

use std::path::Path;

use roxmltree::{Document, Node, ParsingOptions};

use super::polygon::programs::{add_solution, read_tools};
use super::polygon::testset::{read_groups, read_tests};
use super::polygon::xml::{Result, all, one, text_of};
use super::request::OpenRequest;
use crate::base::files::{self, shown};
use crate::model::{Context, Seconds};
use crate::problem::{Conditions, DriverRule, Problem};

const MAX_NODES: u32 = 500_000;

pub fn open(folder: &Path, request: OpenRequest) -> crate::model::Result<Problem> {
    let file = folder.join("problem.xml");
    let text = files::read_text(&file)?;
    let options = ParsingOptions { nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(&text, options).in_file(shown(&file))?;
    let conditions = Conditions { has_exact_time: true, ..request.settings().conditions() };
    // Not raw: a Windows package has the same tests with CRLF.
    let mut problem = Problem { conditions, ..Problem::imported(folder) };
    read(document.root_element(), &mut problem, request.is_generating).in_file(shown(&file))?;
    Ok(problem)
}

fn read(root: Node, problem: &mut Problem, is_generating: bool) -> Result<()> {
    problem.building.driver = DriverRule::Polygon;
    // For submissions: the newest that Polygon offers.
    problem.building.cpp_standard = Some(23);
    read_tools(root, problem)?;
    let judging = one(root, "judging")?;
    if judging.attribute("run-count").is_some_and(|count| count != "1") {
        return Err("`run-count`, which runs a solution several times on each test, is not supported".into());
    }
    if problem.checking.interactor.is_none() {
        problem.running.input_file = named_file(judging, "input-file")?;
        problem.running.output_file = named_file(judging, "output-file")?;
    }
    let main_set = all(judging, "testset").find(|set| set.attribute("name") == Some("tests"));
    let testset = main_set.map_or_else(|| one(judging, "testset"), Ok)?;
    for other in all(judging, "testset").filter(|set| *set != testset) {
        problem
            .authoring
            .unchecked
            .push(format!("the testset `{}` is not checked", other.attribute("name").unwrap_or_default()));
    }
    problem.limits.time = format!("{}ms", text_of(testset, "time-limit")?).parse::<Seconds>()?.0;
    problem.limits.memory = format!("{}B", text_of(testset, "memory-limit")?).parse()?;
    read_tests(testset, problem, is_generating)?;
    if is_generating {
        generated::read(root, testset, problem)?;
    }
    read_groups(testset, judging.attribute("treat-points-from-checker-as-percent") == Some("true"), problem)?;
    all(root, "assets/solutions/solution").try_for_each(|solution| add_solution(solution, problem))?;
    // The first accepted solution is the reference.
    problem.authoring.solutions.sort_by_key(|solution| solution.label != "main");
    Ok(())
}

fn named_file(judging: Node, attribute: &str) -> Result<Option<String>> {
    match judging.attribute(attribute).unwrap_or_default() {
        "" | "stdin" | "stdout" => Ok(None),
        name if Path::new(name).file_name() == Some(name.as_ref()) => Ok(Some(name.to_owned())),
        name => Err(format!("`{attribute}` must be a plain file name, not `{name}`")),
    }
}
