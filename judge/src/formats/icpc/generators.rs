//! BAPCtools' `generators/generators.yaml`, with its numbering and its seeds.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use sha2::{Digest, Sha512};

use super::{data, names};
use crate::base::files::{self, is_inside, shown};
use crate::base::regex;
use crate::formats::key_table::Table;
use crate::model::{Context, Result};
use crate::problem::{CaseRecipe, Content, Generation, MAX_CASES, Problem, Source};

const FILE: &str = "generators/generators.yaml";
/// A map with one of these is a case. Any other is a folder.
const CASE_KEYS: [&str; 5] = ["copy", "generate", "count", "in", "ans"];
const MAX_COUNT: usize = 100;

type Fault<T> = std::result::Result<T, String>;

/// What a folder hands down.
#[derive(Clone, Default)]
struct Inherited {
    salt: String,
    validator_arguments: Vec<String>,
}

struct Reader<'a> {
    problem: &'a Problem,
    generation: Generation,
    /// Listed cases are numbered through the whole file, with as many digits as the last needs.
    numbered: usize,
    width: usize,
    /// By the key of a case or a folder, where its cases are among all.
    keys: HashMap<String, Vec<std::ops::Range<usize>>>,
}

/// Whether the package has the file.
pub fn read(problem: &mut Problem) -> Result<bool> {
    let Some((generation, solution)) = parse(problem)? else { return Ok(false) };
    let folder = &problem.location.folder;
    let accepted =
        || Ok::<_, crate::model::Error>(names::entries(&folder.join("submissions/accepted"))?.into_iter().next());
    problem.authoring.reference = solution.map_or_else(accepted, |path| Ok(Some(path)))?.map(Source::Path);
    problem
        .building
        .resources
        .extend(names::entries(&folder.join("generators"))?.into_iter().filter(|path| files::is_header(path)));
    problem.authoring.generation = generation;
    Ok(true)
}

/// A fault in the file is for `judge generate` to report.
pub fn missing(problem: &Problem) -> Option<String> {
    parse(problem).ok()??.0.missing(&files::name_of(&problem.location.folder))
}

fn parse(problem: &Problem) -> Result<Option<(Generation, Option<PathBuf>)>> {
    let file = problem.location.folder.join(FILE);
    if !file.is_file() {
        return Ok(None);
    }
    let root = Table::read(&file, &problem.building.constants)?.into_entries();
    let pass = |width| {
        let mut reader =
            Reader { problem, generation: Generation::default(), numbered: 0, width, keys: HashMap::new() };
        reader.folder("", &root, &Inherited::default()).map(|()| reader).in_file(shown(&file))
    };
    let reader = pass(pass(0)?.numbered.to_string().len())?;
    let solution = text(&root, "solution").map(|path| reader.path(&path)).transpose().in_file(shown(&file))?;
    Ok(Some((reader.generation, solution)))
}

impl Reader<'_> {
    /// From the package if it starts with `/`, and otherwise from `generators/`.
    fn path(&self, written: &str) -> Fault<PathBuf> {
        let relative = written.strip_prefix('/').map_or_else(|| Path::new("generators").join(written), PathBuf::from);
        is_inside(&relative)
            .then(|| self.problem.location.folder.join(relative))
            .ok_or_else(|| format!("`{written}` leads out of the package"))
    }

    fn data(&self) -> PathBuf {
        self.problem.location.folder.join("data")
    }

    fn folder(&mut self, name: &str, keys: &Map<String, Value>, inherited: &Inherited) -> Fault<()> {
        let mut own =
            Inherited { salt: text(keys, "random_salt").unwrap_or(inherited.salt.clone()), ..inherited.clone() };
        if !name.is_empty() && keys.contains_key("solution") {
            return Err(format!("{name} has a `solution` of its own, which is not supported; use BAPCtools"));
        }
        for (file, settings) in
            [data::OLD_FILE, data::NEW_FILE].into_iter().filter_map(|file| Some((file, keys.get(file)?)))
        {
            // JSON is YAML too.
            self.generation.files.push((self.data().join(name).join(file), format!("{settings:#}\n")));
            match ["input_validator_args", "input_validator_flags"].iter().find_map(|key| settings.get(key)) {
                Some(Value::Array(words)) => own.validator_arguments = words.iter().filter_map(scalar).collect(),
                Some(Value::Object(_)) => {
                    return Err(format!(
                        "{name} gives arguments to validators by name, which is not supported; use BAPCtools"
                    ));
                }
                Some(line) => {
                    own.validator_arguments =
                        scalar(line).unwrap_or_default().split_whitespace().map(String::from).collect()
                }
                None => {}
            }
        }
        for included in keys.get("include").and_then(Value::as_array).into_iter().flatten().filter_map(scalar) {
            self.include(name, &included, &own)?;
        }
        let (is_numbered, members): (_, Vec<_>) = match keys.get("data") {
            Some(Value::Array(items)) => (true, items.iter().filter_map(Value::as_object).flatten().collect()),
            other => (false, other.and_then(Value::as_object).into_iter().flatten().collect()),
        };
        let as_folder = |value: &'_ Value| {
            value.as_object().filter(|keys| !CASE_KEYS.iter().any(|key| keys.contains_key(*key))).cloned()
        };
        let width = members.iter().filter(|(_, value)| as_folder(value).is_some()).count().to_string().len();
        let mut folders = 0;
        for (key, value) in members {
            let first = self.generation.cases.len();
            let name_with = |number: usize, width: usize| {
                let own = if is_numbered {
                    format!("{number:0width$}-{key}").trim_end_matches('-').to_owned()
                } else {
                    key.clone()
                };
                let is_plain = !own.contains('/') && is_inside(own.as_ref());
                is_plain
                    .then(|| Path::new(name).join(&own).display().to_string())
                    .ok_or_else(|| format!("`{key}` is no name for a case"))
            };
            if let Some(keys) = as_folder(value) {
                folders += 1;
                self.folder(&name_with(folders, width)?, &keys, &own)?;
            } else {
                let keys = value
                    .as_object()
                    .cloned()
                    .unwrap_or_else(|| [("generate".into(), value.clone())].into_iter().collect());
                for (count, ending) in counts(&keys)? {
                    self.numbered += usize::from(is_numbered);
                    let name = name_with(self.numbered, self.width)? + &ending;
                    let case =
                        self.case(name.clone(), &keys, count, &own).map_err(|cause| format!("{name}: {cause}"))?;
                    self.add(case)?;
                }
            }
            self.keys.entry(key.clone()).or_default().push(first..self.generation.cases.len());
        }
        Ok(())
    }

    fn add(&mut self, case: CaseRecipe) -> Fault<()> {
        self.generation.cases.push(case);
        if self.generation.cases.len() > MAX_CASES {
            Err(format!("it may list at most {MAX_CASES} cases"))
        } else {
            Ok(())
        }
    }

    /// Where BAPCtools makes links, this makes copies.
    fn include(&mut self, folder: &str, key: &str, inherited: &Inherited) -> Fault<()> {
        let Some([places]) = self.keys.get(key).map(Vec::as_slice) else {
            return Err(format!("{folder} includes `{key}`, which is not the name of one earlier case or folder"));
        };
        let included = self.generation.cases[places.clone()].to_vec();
        for case in included {
            let name = format!("{folder}/{}", files::name_of(case.name.as_ref()));
            if self.generation.cases.iter().all(|other| other.name != name) {
                let validator_arguments = inherited.validator_arguments.clone();
                self.add(CaseRecipe {
                    answer: case.answer,
                    validator_arguments,
                    ..CaseRecipe::new(&self.data(), name, case.input)
                })?;
            }
        }
        Ok(())
    }

    fn case(&self, name: String, keys: &Map<String, Value>, count: i64, inherited: &Inherited) -> Fault<CaseRecipe> {
        if let Some(key) = ["solution", "yaml"].iter().find(|key| keys.contains_key(**key)) {
            return Err(format!("`{key}` on a single case is not supported; use BAPCtools"));
        }
        let given = |ending: &str| -> Fault<Option<Content>> {
            let copy = text(keys, "copy").map(|base| self.path(&format!("{base}.{ending}"))).transpose()?;
            let with_newline = |text: String| if text.is_empty() || text.ends_with('\n') { text } else { text + "\n" };
            Ok(text(keys, ending)
                .map(with_newline)
                .map(Content::Text)
                .or(copy.filter(|path| path.is_file()).map(Content::File)))
        };
        let input = match (given("in")?, text(keys, "generate")) {
            (Some(input), _) => input,
            (None, Some(command)) => {
                let salt = text(keys, "random_salt").unwrap_or(inherited.salt.clone());
                self.printed(&command.replace("{count}", &count.to_string()), &salt, count)?
            }
            (None, None) => return Err("it has no `generate` or `in`, and no `copy` of a file that exists".into()),
        };
        let validator_arguments = inherited.validator_arguments.clone();
        Ok(CaseRecipe { answer: given("ans")?, validator_arguments, ..CaseRecipe::new(&self.data(), name, input) })
    }

    fn printed(&self, command: &str, salt: &str, count: i64) -> Fault<Content> {
        if command.contains("{name}") {
            return Err("a generator that writes its own files is not supported; have it print the input".into());
        }
        let repeat = if count == 1 { String::new() } else { format!(":{}", i128::from(count) - 1) };
        let hash = Sha512::digest(format!("{salt}{repeat}{}", command.trim()));
        let seed = hash.last_chunk().map_or(0, |&end| u32::from_be_bytes(end)) % (1 << 31);
        let seeded = regex(r"\{seed(:[0-9]+)?\}")
            .map(|mark| mark.replace_all(command.as_bytes(), seed.to_string().as_bytes()).into_owned());
        let words = shlex::split(&String::from_utf8_lossy(&seeded.unwrap_or_default())).unwrap_or_default();
        let (program, arguments) = words.split_first().ok_or_else(|| format!("`{command}` is no command"))?;
        Ok(Content::Printed {
            generator: Source::Path(self.path(program)?),
            language: None,
            arguments: arguments.to_vec(),
        })
    }
}

/// Each value of `{count}`, with what it adds to the case's name.
fn counts(keys: &Map<String, Value>) -> Fault<Vec<(i64, String)>> {
    let number = |text: &str| text.parse::<i32>().ok().map(i64::from);
    let range = |text: String| {
        let (first, last) = text.split_once("..=").unwrap_or(("1", &text));
        Some((number(first)?..=number(last)?).take(MAX_COUNT + 1).collect())
    };
    let all: Option<Vec<i64>> = match keys.get("count") {
        None => return Ok(vec![(1, String::new())]),
        Some(Value::Array(items)) => items.iter().map(|item| number(&scalar(item)?)).collect(),
        Some(other) => scalar(other).and_then(range),
    };
    let all = all.filter(|all| (1..=MAX_COUNT).contains(&all.len()));
    let all =
        all.ok_or_else(|| format!("`count` is a number, a list, or a range like 1..=5, of at most {MAX_COUNT} cases"))?;
    let is_consecutive =
        all.iter().max().zip(all.iter().min()).is_some_and(|(most, least)| most - least + 1 == all.len() as i64);
    let width = all.iter().map(|count| count.to_string().len()).max().filter(|_| is_consecutive).unwrap_or(0);
    Ok(all.into_iter().map(|count| (count, format!("-{count:0width$}"))).collect())
}

fn text(keys: &Map<String, Value>, key: &str) -> Option<String> {
    scalar(keys.get(key)?)
}

fn scalar(value: &Value) -> Option<String> {
    value.as_str().map(String::from).or_else(|| value.as_number().map(ToString::to_string))
}
