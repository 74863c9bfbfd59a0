//! The tests of a Polygon package, with their groups and points.

use std::collections::BTreeMap;
use std::sync::Arc;

use roxmltree::Node;

use super::xml::{Result, all, inside, text_of};
use crate::base::files::{is_header, name_of};
use crate::problem::{Aggregate, Case, CaseOptions, Group, Problem, ScoreFile, SourceText, points};

fn points_of(node: Node) -> Result<Option<f64>> {
    let points = |text: &str| text.parse().ok().filter(|points| (0.0..=1e18).contains(points));
    let text = node.attribute("points");
    text.map(|text| points(text).ok_or_else(|| format!("`{text}` is not a number of points"))).transpose()
}

/// Whether the checker understands `--testset` and `--group`. One that does not would fail on them,
/// as those do that are built with a `testlib.h` from before 2022.
fn checker_takes_flags(problem: &Problem) -> bool {
    let Some(checker) = &problem.checking.checker else { return false };
    let headers = problem.building.resources.iter().filter(|path| is_header(path)).cloned();
    let code = SourceText::of(&checker.source);
    code.reads_flag("--group")
        || code.reads_flag("--testset")
        || code.uses_testlib() && SourceText::of_files(headers).has(r"\bchecker\.setGroup\b")
}

/// Fills in a pattern like `tests/%02d`.
fn numbered(pattern: &str, number: usize) -> Result<String> {
    let fill = || {
        let (before, rest) = pattern.split_once('%')?;
        let (width, after) = rest.split_once('d')?;
        let width = if width.is_empty() { 0 } else { usize::from(width.parse::<u8>().ok()?) };
        Some(format!("{before}{number:0width$}{after}"))
    };
    fill().ok_or_else(|| format!("`{pattern}` is not a pattern like tests/%02d"))
}

/// Each case's group is one named by its test, or else the root.
pub fn read_tests(testset: Node, problem: &mut Problem, is_generating: bool) -> Result<()> {
    let (inputs, answers) = (text_of(testset, "input-path-pattern")?, text_of(testset, "answer-path-pattern")?);
    let tests: Vec<_> = all(testset, "tests/test").collect();
    if tests.is_empty() || text_of(testset, "test-count")?.parse() != Ok(tests.len()) {
        return Err(format!("{} tests are listed; there must be some, and as many as <test-count> says", tests.len()));
    }
    problem.scoring.groups = vec![Group::default()];
    let mut groups = BTreeMap::from([("", 0)]);
    let tells_checker = checker_takes_flags(problem);
    for (test, number) in tests.into_iter().zip(1..) {
        let (input, answer) = (numbered(inputs, number)?, numbered(answers, number)?);
        let (input, answer) = (inside(&problem.location.folder, &input)?, inside(&problem.location.folder, &answer)?);
        let has_answer = answer.is_file();
        if !is_generating && (!input.is_file() || !has_answer && problem.checking.interactor.is_none()) {
            return Err(format!(
                "test {number} has no {}: a standard package leaves out what is generated. Run `judge generate` on its \
                 folder, or build a full package in Polygon and download its Linux version",
                if input.is_file() { "answer" } else { "input" }
            ));
        }
        let name = test.attribute("group").unwrap_or_default();
        let group = *groups.entry(name).or_insert_with(|| {
            problem.scoring.groups.push(Group { name: name.to_owned(), parent: Some(0), ..Group::default() });
            problem.scoring.groups.len() - 1
        });
        let flags = [("--testset", testset.attribute("name").unwrap_or_default()), ("--group", name)];
        let flags = flags.into_iter().filter(|(_, value)| !value.is_empty()).flat_map(<[_; 2]>::from);
        let flags: Vec<_> = flags.map(String::from).collect();
        let validator_arguments = vec![flags.clone(); problem.authoring.validators.len()];
        let checker_arguments = if tells_checker { flags } else { Vec::new() };
        problem.cases.push(Case {
            name: name_of(&input),
            hidden: test.attribute("sample") != Some("true"),
            points: points_of(test)?.unwrap_or(0.0),
            options: Arc::new(CaseOptions { validator_arguments, checker_arguments, ..CaseOptions::default() }),
            input,
            answer,
            has_answer,
            group,
            ..Case::default()
        });
    }
    Ok(())
}

/// With `is_percent`, a checker's points are a percentage of the test's.
pub fn read_groups(testset: Node, is_percent: bool, problem: &mut Problem) -> Result<()> {
    let named: BTreeMap<_, _> =
        problem.scoring.groups.iter().map(|group| group.name.clone()).zip(0..).skip(1).collect();
    let mut sums = vec![0.0; problem.scoring.groups.len()];
    problem.cases.iter().for_each(|case| sums[case.group] += case.points);
    // A group without tests is worth nothing, and cannot fail.
    let index_of = |node: Node, attribute| named.get(node.attribute(attribute)?).copied();
    for node in all(testset, "groups/group") {
        let Some(index): Option<usize> = index_of(node, "name") else { continue };
        let group = &mut problem.scoring.groups[index];
        group.requires = all(node, "dependencies/dependency").filter_map(|on| index_of(on, "group")).collect();
        match node.attribute("points-policy") {
            None | Some("each-test") => {}
            Some("complete-group") => {
                sums[index] = points_of(node)?.unwrap_or(sums[index]);
                group.aggregate = if is_percent { Aggregate::LeastFraction } else { Aggregate::AllOrNothing };
                group.max_score = Some(sums[index]);
            }
            Some(other) => return Err(format!("the points policy `{other}` is not supported")),
        }
    }
    problem.scoring.is_scored = sums.iter().any(|&points| points > 0.0);
    for case in &mut problem.cases {
        let worth = problem.scoring.groups[case.group].max_score.unwrap_or(case.points);
        Arc::make_mut(&mut case.options).score_file = if is_percent {
            ScoreFile::Percent
        } else if !problem.scoring.is_scored {
            ScoreFile::Forbidden
        } else if worth == 0.0 {
            ScoreFile::Ignored
        } else {
            ScoreFile::Optional
        };
    }
    if !problem.scoring.is_scored {
        problem.share_points_equally();
    }
    points::refuse_cycles(&problem.scoring.groups)
}
