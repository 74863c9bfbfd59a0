//! What `problem.yaml` and DOMjudge's own files say about a problem.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use super::languages;
use crate::base::files::{self, shown};
use crate::formats::key_table::Table;
use crate::model::{ByteSize, Context, Error, Limits, Result, Seconds};
use crate::problem::{Problem, Timing};

const VERSIONS: [(&str, bool); 7] = [
    ("legacy", true),
    ("legacy-icpc", true),
    ("2023-07-draft", false),
    ("2023-07", false),
    ("2025-09-draft", false),
    ("2025-09", false),
    ("draft", false),
];

/// Keys that cannot change a verdict.
const DESCRIPTIVE: [&str; 11] = [
    "name",
    "uuid",
    "version",
    "author",
    "credits",
    "source",
    "source_url",
    "license",
    "rights_owner",
    "embargo_until",
    "keywords",
];

/// An unknown key that looks like one of these is probably a misspelling, and could change verdicts.
const AFFECT_VERDICTS: [&str; 13] = [
    "problem_format_version",
    "type",
    "validation",
    "validator_flags",
    "limits",
    "grading",
    "constants",
    "languages",
    "allow_file_writing",
    "time_limit",
    "time_multiplier",
    "memory_limit",
    "output_validator_args",
];

#[derive(Default)]
pub struct Metadata {
    pub is_legacy: bool,
    pub is_scoring: bool,
    pub is_interactive: bool,
    /// The package says that it has its own output validator.
    pub needs_validator: bool,
    /// It says `validation: default`.
    pub declines_validator: bool,
    /// Its own validator must give every accepted case a score.
    pub needs_scores: bool,
    pub is_lower_better: bool,
    pub validator_flags: Vec<String>,
    /// Settings for the root of `data/`, which the oldest packages give here.
    pub grading: Table,
}

/// Also fills in the problem's limits, restrictions, timing, passes and constants.
pub fn read(problem: &mut Problem) -> Result<Metadata> {
    let mut table = Table::read(&problem.location.folder.join("problem.yaml"), &BTreeMap::new())?;
    let mut metadata = Metadata {
        is_legacy: table.choice("problem_format_version", &VERSIONS)?.unwrap_or(true),
        validator_flags: table.words("validator_flags")?.unwrap_or_default(),
        grading: table.table(table.spelling(["grading", "scoring"]))?,
        ..Metadata::default()
    };
    metadata.grading.ignore(&["show_test_data_groups"]);
    metadata.is_lower_better = metadata.grading.choice("objective", &[("max", false), ("min", true)])? == Some(true);
    if metadata.is_lower_better {
        problem.scoring.is_lower_better = true;
        problem.warnings.push(metadata.grading.note("objective", "is min, so a lower score is better"));
    }
    read_kind(&mut table, &mut metadata, problem)?;
    let time_limit = read_limits(table.table("limits")?, metadata.is_legacy, problem)?;
    let of_domjudge = read_domjudge_files(&problem.location.folder, &metadata)?;
    if let Some(Seconds(time)) = time_limit.or(of_domjudge) {
        (problem.limits.time, problem.authoring.timing.inferred_in_steps_of) = (time, None);
    }
    problem.building.constants = read_constants(table.table("constants")?)?;
    problem.building.restrictions.languages = table.words("languages")?.and_then(accepted_languages);
    let may_write = table.flag("allow_file_writing")?;
    problem.running.is_folder_read_only = !may_write.unwrap_or(metadata.is_legacy);

    table.ignore(&DESCRIPTIVE);
    for key in table.keys() {
        match AFFECT_VERDICTS.iter().find(|known| strsim::jaro_winkler(&key.to_lowercase(), known) > 0.88) {
            Some(known) => {
                return Err(
                    table.fault(&key, format!("is not a key here, but looks like `{known}`; correct or move it"))
                );
            }
            None => problem.warnings.push(table.note(&key, "is not a known key, and is ignored")),
        }
    }
    Ok(metadata)
}

/// The legacy version says in `validation` most of what later ones say in `type`.
fn read_kind(table: &mut Table, metadata: &mut Metadata, problem: &mut Problem) -> Result<()> {
    for key in ["type", "validation"] {
        for word in table.words(key)?.unwrap_or_default() {
            match word.as_str() {
                "pass-fail" => {}
                "default" => metadata.declines_validator = true,
                "scoring" => metadata.is_scoring = true,
                "custom" => metadata.needs_validator = true,
                "score" => (metadata.is_scoring, metadata.needs_scores) = (true, true),
                "interactive" => metadata.is_interactive = true,
                "multi-pass" => problem.checking.passes = Some(2),
                _ => return Err(table.fault(key, format!("has `{word}`, a kind of problem that is not supported"))),
            }
        }
    }
    metadata.needs_validator |= metadata.needs_scores || metadata.is_interactive || problem.checking.passes.is_some();
    Ok(())
}

/// `None` stands for all languages.
fn accepted_languages(codes: Vec<String>) -> Option<Vec<String>> {
    let ids: BTreeSet<_> = codes.iter().flat_map(|code| languages::ids(code)).collect();
    (!ids.is_empty() && !ids.contains("all")).then(|| ids.into_iter().collect())
}

/// Returns the time limit, if one is given.
fn read_limits(mut table: Table, is_legacy: bool, problem: &mut Problem) -> Result<Option<Seconds>> {
    problem.limits.memory = table.parsed("memory")?.unwrap_or(ByteSize::mib(2048));
    problem.limits.output = table.parsed("output")?.unwrap_or(ByteSize::mib(8));

    let mut multipliers = table.table("time_multipliers")?;
    let mut factor = |new_key, old_key, default| -> Result<f64> {
        Ok(multipliers.number(new_key, 0.01, 1e4)?.or(table.number(old_key, 0.01, 1e4)?).unwrap_or(default))
    };
    problem.authoring.timing = Timing {
        headroom: factor("ac_to_time_limit", "time_multiplier", if is_legacy { 5.0 } else { 2.0 })?,
        margin: factor("time_limit_to_tle", "time_safety_margin", if is_legacy { 2.0 } else { 1.5 })?,
        inferred_in_steps_of: Some(
            table.parsed("time_resolution")?.map_or(Duration::from_secs(1), |Seconds(step)| step),
        ),
    };
    multipliers.finish()?;

    raise_limits(&mut table, "compilation", &mut problem.conditions.compile_limits)?;
    raise_limits(&mut table, "validation", &mut problem.conditions.tool_limits)?;
    let passes = table.parsed("validation_passes")?;
    problem.checking.passes = problem.checking.passes.map(|default| passes.unwrap_or(default));
    problem.building.restrictions.code_size =
        table.number("code", 0.0, 1e9)?.map(|kib| ByteSize((kib * 1024.0) as u64));
    let time_limit = table.parsed("time_limit")?;
    table.ignore(&["generator_time", "visualizer_time"]);
    table.finish().map(|()| time_limit)
}

/// A package's limits for compilers and validators are minimums, so they never lower ours.
fn raise_limits(table: &mut Table, purpose: &str, limits: &mut Limits) -> Result<()> {
    let time = table.parsed(&format!("{purpose}_time"))?.map_or(Limits::TOOL.time, |Seconds(time)| time);
    limits.time = limits.time.max(time);
    limits.memory = limits.memory.max(table.parsed(&format!("{purpose}_memory"))?.unwrap_or_default());
    limits.output = limits.output.max(table.parsed(&format!("{purpose}_output"))?.unwrap_or_default());
    Ok(())
}

fn read_constants(mut table: Table) -> Result<BTreeMap<String, String>> {
    let mut constants = BTreeMap::new();
    for name in table.keys() {
        let mut define = |variant: &str, value: Option<String>| {
            let value = value.unwrap_or_default();
            if variant == "value" {
                constants.insert(format!("{{{{{name}}}}}"), value.clone());
            }
            constants.insert(format!("{{{{{name}.{variant}}}}}"), value);
        };
        if table.has_table(&name) {
            let mut variants = table.table(&name)?;
            for variant in variants.keys() {
                define(&variant, variants.text(&variant)?);
            }
        } else {
            define("value", table.text(&name)?);
        }
    }
    Ok(constants)
}

/// Returns the time limit, if one is given.
fn read_domjudge_files(folder: &Path, metadata: &Metadata) -> Result<Option<Seconds>> {
    let (ini, plain) = (folder.join("domjudge-problem.ini"), folder.join(".timelimit"));
    let mut limit = None;
    let text = if ini.is_file() { files::read_text(&ini)? } else { String::new() };
    for (key, value) in text.split(['\r', '\n']).filter_map(|line| line.split_once('=')) {
        let value = value.split(';').next().unwrap_or_default().trim().trim_matches(['\'', '"']);
        match key.trim().to_lowercase().as_str() {
            "timelimit" => limit = Some(value.parse().in_file(shown(&ini))?),
            // An export names its output validator here too. As on DOMjudge, the copy in the package is what runs.
            "special_compare" if metadata.needs_validator => {}
            "special_run" if metadata.is_interactive => {}
            // The names of DOMjudge's default programs.
            "special_compare" if value == "compare" => {}
            "special_run" if value == "run" => {}
            key if key.starts_with("special_") && !value.is_empty() => {
                let cause = format!(
                    "`{key}` refers to a program on a DOMjudge server, which is not supported; put the program in \
                     output_validators/, and `validation: custom` in problem.yaml"
                );
                return Err(Error::in_file(shown(&ini), cause));
            }
            _ => {}
        }
    }
    if limit.is_none() && plain.is_file() {
        limit = Some(files::read_text(&plain)?.trim().parse().in_file(shown(&plain))?);
    }
    Ok(limit)
}
