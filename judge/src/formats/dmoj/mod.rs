//! Opens a problem of DMOJ: an `init.yml`, with its cases beside it or in a zip that it names.

mod cases;
mod checkers;
mod data;
mod patterns;
mod programs;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use self::cases::{Item, Keys};
use self::checkers::Check;
use self::data::Data;
use super::contents;
use super::inner_files::file_in;
use super::key_table::Table;
use super::request::OpenRequest;
use super::subtasks::{self, Subtask};
use crate::base::files::{self, shown};
use crate::model::{Amount, ByteSize, Context, Result, Seconds};
use crate::problem::{Aggregate, Case, Forbidden, Problem};

pub const FILE: &str = "init.yml";
pub const KEYS: &[&str] = &["hidden", "memory_limit", "time_limit"];
const OUTPUT_LIMIT: ByteSize = ByteSize::mib(24);

pub fn is_config(file: &Path) -> bool {
    let keys = r"(test_cases|pretest_test_cases|archive|checker|custom_judge|signature_grader|interactive)\+*";
    // An empty one is what a failed export leaves, and its cases must not pass for plain ones.
    contents::has_key(file, keys, "") || (file.is_file() && !contents::holds(file, r"\S"))
}

pub fn open(folder: &Path, request: OpenRequest) -> Result<Problem> {
    let file = folder.join(FILE);
    let mut table = Table::read(&file, &BTreeMap::new())?;
    if table.has("custom_judge") {
        let cause = "is a grader that runs inside DMOJ itself; write it as an `interactive` program, or as a checker";
        return Err(table.fault("custom_judge", cause));
    }
    let mut problem = Problem {
        limits: request.settings().limits,
        conditions: request.settings().conditions(),
        ..Problem::imported(folder)
    };
    read_limits(&mut table, &mut problem)?;
    if table.words("hints")?.is_some_and(|hints| hints.iter().any(|hint| hint == "nobigmath")) {
        let all = ["BigInteger", "BigDecimal"].map(|class| (format!("java.math.{class}"), Amount::Percent(100.0)));
        problem.policy.penalties.using = Some(Forbidden(all.into()));
    }
    if table.has("wall_time_factor") {
        problem.warnings.push(table.note("wall_time_factor", "is not applied: the judge has its own limit on waiting"));
    }
    if table.has("validator") {
        problem.authoring.unchecked.push(table.note("validator", "is not run"));
    }
    table.ignore(&["validator"]);
    let archive = table.filled("archive")?.map(|name| file_in(folder, &name)).transpose();
    let archive = archive
        .in_file(shown(&file))?
        .map(|zip| request.scratch.unpack(&zip, "archive", Default::default))
        .transpose()?;
    let data = Data { folder, archive: archive.as_deref() };
    programs::read(&mut table, &data, request, &mut problem)?;

    let keys = Keys::default().below(&mut table, folder)?;
    let mut items = cases::listed(&mut table, "pretest_test_cases", &keys, folder)?;
    // DMOJ takes the points only from those that are in no batch.
    items.iter_mut().filter(|item| item.dependencies.is_none()).for_each(|item| item.cases[0].points = 0.0);
    items.extend(if table.has("test_cases") && !table.has_table("test_cases") {
        cases::listed(&mut table, "test_cases", &keys, folder)?
    } else {
        patterns::matched(table.table("test_cases")?, &keys, &data)?
    });
    table.finish()?;

    apply_shared_keys(&items, request, &mut problem).in_file(shown(&file))?;
    let subtasks = subtasks_of(&items, &data, &problem).in_file(shown(&file))?;
    subtasks::fill(&mut problem, subtasks).in_file(shown(&file))?;
    Ok(problem)
}

/// DMOJ keeps these in its database, and passes over such keys. So a teacher can add them to the file.
fn read_limits(table: &mut Table, problem: &mut Problem) -> Result<()> {
    let time = table.parsed::<Seconds>("time_limit")?;
    let memory = table.filled("memory_limit")?.map(|text| {
        let with_unit = if text.ends_with(char::is_alphabetic) { text } else { text + "KiB" };
        let size = with_unit.parse().ok().filter(|size| *size >= ByteSize::mib(4));
        size.ok_or_else(|| table.fault("memory_limit", "must be at least 4 MiB, written like 256MiB or in KiB"))
    });
    let (limits, memory) = (&mut problem.limits, memory.transpose()?);
    (limits.time, limits.memory) = (time.map_or(limits.time, |time| time.0), memory.unwrap_or(limits.memory));
    if time.is_none() || memory.is_none() {
        let file = problem.location.folder.join(FILE);
        problem.warnings.push(format!(
            "{}: DMOJ keeps no limits here, so {} s and {} are assumed unless flags give others; add `time_limit` and \
             `memory_limit` to it",
            shown(&file).display(),
            limits.time.as_secs_f64(),
            limits.memory
        ));
    }
    Ok(())
}

/// DMOJ lets each case have its own of these, but a problem here has one.
fn apply_shared_keys(items: &[Item], request: OpenRequest, problem: &mut Problem) -> Result<(), String> {
    let mut all = items.iter().flat_map(|item| &item.cases);
    let Some(first) = all.next() else { return Ok(()) };
    for case in all {
        let differences = [
            ("binary_data", case.is_binary != first.is_binary),
            ("symlinks` or `file_io", case.files != first.files),
            ("output_limit_length", case.output_limit != first.output_limit),
            ("checker", case.check.program() != first.check.program()),
        ];
        if let Some((key, _)) = differences.iter().find(|(_, differs)| *differs) {
            return Err(format!("cases that differ in `{key}` are not supported; give all the same"));
        }
    }
    problem.limits.output = first.output_limit.unwrap_or(OUTPUT_LIMIT);
    let running = &mut problem.running;
    (running.raw, running.ends_every_line) = (first.is_binary, !first.is_binary);
    (running.input_file, running.output_file) = (first.files.input.clone(), first.files.output.clone());
    running.keeps_streams = first.files.are_links;
    match &first.check {
        // An interactor has the last word.
        _ if problem.checking.interactor.is_some() => {}
        Check::BuiltIn(mode) => problem.checking.compare = *mode,
        Check::Program(tool) | Check::Python(tool, _) => {
            problem.checking.checker = Some(tool.add_to(problem, request)?)
        }
    }
    Ok(())
}

/// A failed case that is worth nothing ends the judging. So such cases form groups, which all later ones require.
fn subtasks_of(items: &[Item], data: &Data, problem: &Problem) -> Result<Vec<Subtask>, String> {
    let (mut subtasks, mut batches, mut gate, mut position) = (Vec::<Subtask>::new(), Vec::new(), None, 0);
    let is_free = |item: &Item| item.cases.iter().all(|case| case.points == 0.0);
    let is_same_run =
        |a: &Item, b: &Item| [a, b].iter().all(|it| it.dependencies.is_none()) && is_free(a) == is_free(b);
    for run in items.chunk_by(is_same_run) {
        let (first, is_gate) = (position + 1, is_free(&run[0]));
        let batch = if run[0].dependencies.is_some() { batches.len() + 1 } else { 0 };
        let mut cases = Vec::new();
        for keys in run.iter().flat_map(|item| &item.cases) {
            cases.push(case_of(keys, position, batch, data, problem)?);
            position += 1;
        }
        let mut subtask = Subtask { stop_at_failure: is_gate || batch > 0, ..Subtask::ungrouped(cases) };
        subtask.requires.extend(gate);
        if let Some(dependencies) = &run[0].dependencies {
            subtask.points = subtask.cases.first().map_or(0.0, |case| case.points);
            if subtask.cases.iter().any(|case| case.points != subtask.points) {
                return Err(format!("the cases of batch {batch} differ in `points`; give points only to the batch"));
            }
            for number in dependencies {
                let earlier = number.checked_sub(1).and_then(|index| batches.get(index));
                let &earlier: &usize = earlier.ok_or(format!("batch {batch} can only depend on earlier batches"))?;
                if is_gate && subtasks[earlier].points > 0.0 {
                    return Err(format!("batch {batch} is worth nothing, so it cannot depend on one that has points"));
                }
                subtask.requires.push(earlier);
            }
            (subtask.name, subtask.rule) = (format!("batch{batch}"), Aggregate::LeastFraction);
            batches.push(subtasks.len());
        } else if is_gate || gate.is_some() {
            subtask.name = if first == position { format!("case{first}") } else { format!("cases{first}-{position}") };
        }
        gate = is_gate.then_some(subtasks.len()).or(gate);
        subtasks.push(subtask);
    }
    Ok(subtasks)
}

/// `position` counts from 0, and `batch` from 1.
fn case_of(keys: &Keys, position: usize, batch: usize, data: &Data, problem: &Problem) -> Result<Case, String> {
    let [input, answer] = [&keys.input, &keys.answer].map(|name| (!name.is_empty()).then(|| data.file(name)));
    let (input, answer) = (input.transpose()?, answer.transpose()?);
    if keys.has_generator && (input.is_none() || answer.is_none()) {
        let number = position + 1;
        return Err(format!("`generator` is not supported; write case {number} to files, and give it `in` and `out`"));
    }
    let has_input = input.is_some();
    let mut case = subtasks::case(input.unwrap_or_else(|| data.folder.join(FILE)), answer);
    let options = Arc::make_mut(&mut case.options);
    if !has_input {
        (case.name, options.input) = ((position + 1).to_string(), Some(String::new()));
    }
    match &keys.check {
        _ if problem.checking.interactor.is_some() => {}
        Check::BuiltIn(mode) => options.compare = Some(*mode).filter(|mode| *mode != problem.checking.compare),
        Check::Python(_, own) => {
            let of_case = serde_json::json!({
                "point_value": keys.points,
                "case_position": position,
                "batch": batch,
                "binary_data": keys.is_binary,
                "problem_id": files::name_of(data.folder),
            });
            options.checker_arguments = [&own[..], &[of_case.to_string()]].concat();
        }
        Check::Program(_) => {}
    }
    Ok(Case { points: keys.points, ..case })
}
