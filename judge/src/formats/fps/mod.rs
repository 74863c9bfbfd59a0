//! Opens an item of an FPS file as HUSTOJ would import and judge it.

mod items;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use roxmltree::{Document, Node, ParsingOptions};

pub use self::items::{Items, START, is_fps, starts_as_fps};
use super::embedded_code::EmbeddedCode;
use super::request::OpenRequest;
use super::statements;
use super::subtasks::{self, Subtask};
use crate::base::files::shown;
use crate::base::regex;
use crate::model::{ByteSize, CompareMode, ContestMode, Error, Protocol, Result, Seconds};
use crate::problem::{Aggregate, Case, MAX_CASES, Origin, Problem};

const MAX_NODES: u32 = 1_000_000;
const SAMPLE: &str = "sample";
/// Of a case whose name gives none, where others do.
const USUAL_POINTS: f64 = 10.0;
const SECTIONS: [(&str, &str); 3] = [("Description", "description"), ("Input", "input"), ("Output", "output")];
const OTHER_ELEMENTS: &str = "title url time_limit memory_limit sample_input sample_output test_input test_output hint \
    source solution prepend template append spj tpj interactor img remote_oj remote_id";

struct Item<'a> {
    node: Node<'a, 'a>,
    /// Like `set.xml/3`.
    path: &'a Path,
    place: String,
    request: OpenRequest<'a>,
}

fn text_of(node: Node) -> String {
    node.children().filter(Node::is_text).filter_map(|child| child.text()).collect()
}

fn language_of<'a>(node: Node<'a, 'a>) -> &'a str {
    node.attribute("language").unwrap_or("C")
}

/// `path` is that of the item within its file.
pub fn open(items: &Items, index: usize, path: &Path, request: OpenRequest) -> Result<Problem> {
    let place = shown(path).display().to_string();
    let text = items.text(index).map_err(|cause| Error::in_file(shown(path), cause))?;
    let document = Document::parse_with_options(&text, ParsingOptions { nodes_limit: MAX_NODES, ..Default::default() });
    let document = document.map_err(|cause| {
        Error::in_file(shown(path), format!("{cause}, counted from this <item>; correct the FPS file's XML"))
    })?;
    let item = Item { node: document.root_element(), path, place, request };
    let mut conditions = request.settings().conditions();
    // As HUSTOJ is installed. Java keeps the judge's own memory, which is more.
    for id in ["java", "javascript", "python", "python2", "pypy"] {
        let row = conditions.languages.entry(id.into()).or_default();
        row.extra_time.get_or_insert(Seconds::from_millis(2000.0));
        row.extra_memory = row.extra_memory.or((id != "java").then_some(ByteSize::mib(64)));
    }
    let mut problem = Problem { conditions, ..Problem::imported(&request.scratch.folder_for(path)?) };
    problem.location.origin = Origin::Archive;
    problem.location.links.extend(path.parent().map(Path::to_owned));
    problem.limits.time = item.limit::<Seconds>("time_limit", "s")?.0;
    problem.limits.memory = item.limit("memory_limit", "mb")?;
    problem.checking.compare = CompareMode::Contest(ContestMode::SpacedWords);
    item.read_code(&mut problem)?;
    item.read_cases(&mut problem)?;
    item.read_statement(&mut problem)?;
    let is_known = |name: &&str| OTHER_ELEMENTS.split(' ').chain(SECTIONS.map(|it| it.1)).any(|known| known == *name);
    let names = item.node.children().filter(Node::is_element).map(|child| child.tag_name().name());
    for name in BTreeSet::from_iter(names.filter(|name| !is_known(name))) {
        problem.warnings.push(format!("{}: <{name}> is not read, as on HUSTOJ", item.place));
    }
    if items.is_cut_short {
        let file = shown(path.parent().unwrap_or(path)).display();
        problem.warnings.push(format!("{file} has no </fps>, so problems may be missing at its end"));
    }
    Ok(problem)
}

impl<'a> Item<'a> {
    fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::Input(format!("{}: {cause}", self.place))
    }

    fn all(&self, name: &'static str) -> impl Iterator<Item = Node<'a, 'a>> + use<'a> {
        self.node.children().filter(move |child| child.has_tag_name(name))
    }

    fn filled(&self, name: &'static str) -> impl Iterator<Item = (Node<'a, 'a>, String)> + use<'a> {
        self.all(name).map(|node| (node, text_of(node))).filter(|(_, text)| !text.trim().is_empty())
    }

    fn text(&self, name: &'static str) -> String {
        self.all(name).next().map(text_of).unwrap_or_default()
    }

    fn limit<T: std::str::FromStr<Err = String>>(&self, name: &'static str, usual_unit: &str) -> Result<T> {
        let missing = || self.fault(format!("this FPS item has no <{name}>; add it"));
        let (node, number) = self.filled(name).next().ok_or_else(missing)?;
        let unit = node.attribute("unit").filter(|unit| !unit.is_empty()).unwrap_or(usual_unit);
        format!("{}{unit}", number.trim()).parse().map_err(|cause| self.fault(format!("<{name}>: {cause}")))
    }

    fn read_code(&self, problem: &mut Problem) -> Result<()> {
        let mut pieces = ["solution", "prepend", "append", "template"].into_iter().flat_map(|name| self.all(name));
        let checker = self.filled("tpj").chain(self.filled("spj")).next();
        let unsupported = if self.filled("interactor").next().is_some() {
            Some("HUSTOJ's <interactor>")
        } else if checker.as_ref().is_some_and(|(node, _)| language_of(*node) == "Text") {
            Some("a problem that is answered in text, with no program,")
        } else {
            pieces.any(|node| language_of(node).starts_with("SQL")).then_some("HUSTOJ's way of running SQL")
        };
        if let Some(what) = unsupported {
            return Err(self.fault(format!("{what} is not supported; write it as a problem with a problem.toml")));
        }
        let mut code = EmbeddedCode { problem, request: self.request, source: self.path, place: &self.place };
        if let Some((node, text)) = checker {
            let includes =
                regex(r#"(?m)^\s*#\s*include\s*["<]testlib\.h"#).is_some_and(|it| it.is_match(text.as_bytes()));
            let protocol = if includes { Protocol::Testlib } else { Protocol::Hustoj };
            code.add_checker(language_of(node), &text, protocol)?;
        }
        self.filled("template").for_each(|(node, text)| code.add_template(language_of(node), &text));
        for (node, text) in self.filled("prepend") {
            code.surround(language_of(node), |around| around.before.clone_from(&text));
        }
        for (node, text) in self.filled("append") {
            code.surround(language_of(node), |around| around.after.clone_from(&text));
        }
        // These are whole programs: HUSTOJ puts nothing around them.
        self.filled("solution").try_for_each(|(node, text)| {
            let is_old = language_of(node) == "Python" && text.contains("python2");
            code.add_solution(if is_old { "python2" } else { language_of(node) }, &text)
        })
    }

    /// The names and texts of `<test_input>` or `<test_output>`.
    fn test_files(&self, element: &'static str) -> Result<Vec<(String, String)>> {
        let mut seen = BTreeSet::new();
        let file = |(index, node): (usize, Node)| {
            let name = node.attribute("name").filter(|it| !it.is_empty()).map_or(format!("test{index}"), String::from);
            if !seen.insert(name.clone()) {
                return Err(self.fault(format!("two <{element}> are called `{name}`; rename one")));
            } else if index >= MAX_CASES {
                return Err(self.fault(format!("a problem may have at most {MAX_CASES} cases")));
            }
            Ok((name, text_of(node)))
        };
        self.all(element).enumerate().map(file).collect()
    }

    /// HUSTOJ judges the first sample along with the tests.
    fn read_cases(&self, problem: &mut Problem) -> Result<()> {
        let (mut inputs, mut answers) =
            (self.test_files("test_input")?, BTreeMap::from_iter(self.test_files("test_output")?));
        let (input, answer) = (self.text("sample_input"), self.text("sample_output"));
        let (has_tests, has_checker) = (!inputs.is_empty(), problem.checking.checker.is_some());
        let has_sample = !answer.trim().is_empty() && (!input.is_empty() || !has_tests);
        let adds_sample = has_sample && inputs.iter().all(|(name, _)| name != SAMPLE);
        if adds_sample {
            inputs.insert(0, (SAMPLE.into(), input));
            answers.insert(SAMPLE.into(), answer);
        }
        if !has_tests {
            let remote = Some(self.text("remote_oj")).filter(|name| !name.trim().is_empty());
            let cause = remote.map_or(String::new(), |name| format!(", since they are kept by the judge `{name}`"));
            let remark = format!("this FPS item has no tests{cause}");
            if !adds_sample {
                return Err(self.fault(format!("{remark}, and no sample; add <test_input> and <test_output>")));
            }
            problem
                .warnings
                .push(format!("{}: {remark}; only its sample is judged, so add some before grading", self.place));
        }
        let mut cases = Vec::new();
        for (index, (name, input)) in inputs.into_iter().enumerate() {
            let write = |ending: &str, text: String| {
                self.request.scratch.write(self.path, &format!("data/{index}.{ending}"), text.replace("\r\n", "\n"))
            };
            let Some(answer) = answers.remove(&name).or(has_checker.then(String::new)) else {
                return Err(self.fault(format!("the <test_input> `{name}` has no <test_output>; add it")));
            };
            let case = subtasks::case(write("in", input)?, Some(write("out", answer)?));
            cases.push(Case { hidden: !(adds_sample && index == 0), name, ..case });
        }
        if let Some(name) = answers.keys().next() {
            return Err(self.fault(format!("the <test_output> `{name}` has no <test_input>; add it")));
        } else if cases.iter().any(|case| points_in(&case.name).is_some()) {
            return subtasks::fill(problem, scored(cases)).map_err(|cause| self.fault(cause));
        }
        problem.cases = cases;
        problem.share_points_equally();
        problem.conventions.is_exportable = true;
        Ok(())
    }

    fn read_statement(&self, problem: &mut Problem) -> Result<()> {
        let (mut pictures, mut addresses) = (BTreeMap::new(), BTreeMap::new());
        for (number, picture) in (1..).zip(self.all("img")) {
            let part =
                |name| picture.children().find(|child| child.has_tag_name(name)).map(text_of).unwrap_or_default();
            let (address, code) = (part("src"), part("base64").replace(|it: char| it.is_whitespace() || it == '=', ""));
            match BASE64_STANDARD_NO_PAD.decode(code).ok().and_then(|bytes| Some((extension_of(&bytes)?, bytes))) {
                Some((extension, bytes)) => {
                    let name = format!("picture-{number}.{extension}");
                    pictures.insert(name.clone(), self.request.scratch.write(self.path, &name, bytes)?);
                    addresses.insert(address.trim().to_owned(), name);
                }
                None => problem.authoring.unchecked.push(format!("{}: picture {number} cannot be read", self.place)),
            }
        }
        let section = |(heading, name)| (heading, statements::with_pictures(&self.html(name), &addresses));
        let mut sections = Vec::from(SECTIONS.map(section));
        // A public case is shown as a sample anyway.
        let shown_anyway = usize::from(problem.cases.iter().any(|case| !case.hidden));
        for (input, output) in self.all("sample_input").zip(self.all("sample_output")).skip(shown_anyway) {
            sections.extend(statements::sample_sections(&text_of(input), &text_of(output)));
        }
        sections.extend([("Hint", "hint"), ("Source", "source")].map(section));
        let title = self.filled("title").next().map(|(_, title)| title.trim().to_owned());
        problem.statement = statements::of_sections(title, &sections);
        problem.statement.files = pictures;
        Ok(())
    }

    /// Some files have their HTML as elements, and not as text.
    fn html(&self, name: &'static str) -> String {
        let Some(node) = self.all(name).next() else { return String::new() };
        let piece = |child: Node| match child.is_text() {
            true => child.text().unwrap_or_default().to_owned(),
            false => node.document().input_text()[child.range()].to_owned(),
        };
        node.children().map(piece).collect()
    }
}

/// By its content, since its address may have no extension or a false one.
fn extension_of(picture: &[u8]) -> Option<&'static str> {
    let kinds: [(&[u8], _); 5] =
        [(b"\x89PNG", "png"), (b"\xff\xd8", "jpg"), (b"GIF8", "gif"), (b"RIFF", "webp"), (b"BM", "bmp")];
    let is_svg = || picture.windows(4).take(1024).any(|part| part == b"<svg").then_some("svg");
    kinds.iter().find(|(start, _)| picture.starts_with(start)).map(|(_, extension)| *extension).or_else(is_svg)
}

/// Like the 20 of `big[20]`.
fn points_in(name: &str) -> Option<f64> {
    let (before, rest) = name.split_once('[')?;
    rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok().filter(|_| !before.is_empty())
}

/// Cases whose names are the same up to a dot earn their points only together.
fn scored(cases: Vec<Case>) -> Vec<Subtask> {
    let (mut subtasks, mut indices) = (Vec::<Subtask>::new(), BTreeMap::new());
    for case in cases {
        let (stem, points) =
            (case.name.split('.').next().unwrap_or_default(), points_in(&case.name).unwrap_or(USUAL_POINTS));
        let index = *indices.entry(stem.to_owned()).or_insert(subtasks.len());
        match subtasks.get_mut(index) {
            Some(earlier) => earlier.name = stem.to_owned(),
            None => subtasks.push(Subtask { rule: Aggregate::AllOrNothing, ..Subtask::default() }),
        }
        subtasks[index].points += points;
        subtasks[index].cases.push(Case { points, ..case });
    }
    subtasks
}
