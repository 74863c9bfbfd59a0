//! The programs that `init.yml` names: checkers, interactors, and graders that are built with the submission.

use std::path::{Path, PathBuf};

use super::data::Data;
use crate::base::files::{self, name_of};
use crate::formats::inner_files::file_in;
use crate::formats::key_table::Table;
use crate::formats::request::OpenRequest;
use crate::formats::testlib;
use crate::model::{Protocol, Result};
use crate::problem::{Additions, Checker, Problem, ProgramRules, Source, Surroundings};

/// The starts of the names of DMOJ's executors, each with our id. The first that fits counts.
const LANGUAGES: [(&str, &str); 13] = [
    ("CPP", "cpp"),
    ("CLPP", "cpp"),
    ("CLANGX", "cpp"),
    ("CLANG", "c"),
    ("C", "c"),
    ("PY3", "python"),
    ("PY2", "python2"),
    ("PYPY3", "pypy"),
    ("PYPY", "python2"),
    ("JAVA", "java"),
    ("RUST", "rust"),
    ("GO", "go"),
    ("PAS", "pascal"),
];
const UNBUFFERING: &str = "#include <stdio.h>\n\
    __attribute__((constructor)) static void judge_unbuffer(void) { setvbuf(stdout, NULL, _IONBF, 0); }\n";

/// A checker or an interactor.
#[derive(PartialEq)]
pub struct Tool {
    source: Source,
    /// Empty if it is to be guessed.
    language: &'static str,
    protocol: Protocol,
    pub rules: ProgramRules,
}

impl Tool {
    pub fn new(path: PathBuf, language: &'static str, protocol: Protocol) -> Self {
        Self { source: Source::Path(path), language, protocol, rules: ProgramRules::default() }
    }

    /// Python code of the judge's own.
    pub fn of_script(code: &str) -> Self {
        let run = ["python3", "-c", code].map(String::from).into();
        let source = Source::Command { build: Vec::new(), run, folder: "/dev".into() };
        Self { source, language: "", protocol: Protocol::DmojPython, rules: ProgramRules::default() }
    }

    pub fn read(mut table: Table, folder: &Path, is_interactor: bool) -> Result<Self> {
        let names = table.clone().filled("files").map(|one| one.map(|name| vec![name]));
        let (names, listed) = (names.ok(), table.words("files")?);
        let found = names.unwrap_or(listed).into_iter().flatten().map(|name| file_in(folder, &name));
        let found = found.collect::<Result<Vec<_>, _>>();
        let mut paths = found.map_err(|cause| table.fault("files", format!("is wrong: {cause}")))?;
        let main = paths.iter().position(|path| !files::is_header(path));
        let path = paths.remove(main.ok_or_else(|| table.fault("files", "must name the program's source"))?);

        let executor = table.filled("lang")?;
        let split = |name: &'_ str| {
            LANGUAGES.into_iter().find_map(|(start, id)| {
                let version = name.strip_prefix(start).filter(|rest| rest.bytes().all(|it| it.is_ascii_digit()))?;
                Some((id, version.parse::<u8>().ok()))
            })
        };
        let (language, version) = match (&executor, path.extension().and_then(|ending| ending.to_str())) {
            (Some(name), _) => split(name)
                .ok_or_else(|| table.fault("lang", format!("is {name}, which the judge lacks; remove it")))?,
            (None, Some("cpp" | "cc")) => ("cpp", None),
            (None, Some("c")) => ("c", None),
            (None, Some("py")) => ("python", None),
            (None, _) => ("", None),
        };
        use Protocol::*;
        let kinds = [("default", Dmoj), ("testlib", DmojTestlib), ("coci", Coci), ("peg", Peg)];
        let protocol = table.choice("type", &kinds[..kinds.len() - usize::from(is_interactor)])?.unwrap_or(Dmoj);
        let mut tool = Self::new(path, language, protocol);
        tool.rules.cpp_standard = version.filter(|_| language == "cpp");
        tool.rules.compiled_with = paths;
        // DMOJ has flags only for these compilers.
        let flags = table.words("flags")?.filter(|_| matches!(language, "c" | "cpp"));
        tool.rules.additions.flags = flags.unwrap_or_default();
        if is_interactor && table.flag("unbuffered")?.unwrap_or(true) {
            unbuffer(language, &mut tool.rules.additions);
        }
        // The judge has its own limits for such programs, which only catch runaways.
        table.ignore(&[
            "time_limit",
            "memory_limit",
            "compiler_time_limit",
            "preprocessing_time",
            "cached",
            "feedback",
        ]);
        // Only a type that is refused reads these.
        table.ignore(&["input_name", "output_name"]);
        table.finish().map(|()| tool)
    }

    pub fn add_to(&self, problem: &mut Problem, request: OpenRequest) -> Result<Checker, String> {
        if let Source::Path(path) = &self.source {
            problem.building.programs.insert(path.clone(), self.rules.clone());
            testlib::tool(problem, request, path.clone())?;
        }
        let language = Some(self.language.to_owned()).filter(|id| !id.is_empty());
        Ok(Checker { source: self.source.clone(), language, protocol: self.protocol })
    }
}

/// Reads the keys at the top of the file that say how a submission is built, and whom it talks to.
pub fn read(table: &mut Table, data: &Data, request: OpenRequest, problem: &mut Problem) -> Result<()> {
    if table.has("signature_grader") && table.has("interactive") {
        return Err(table.fault("interactive", "is not used by DMOJ beside `signature_grader`; remove one of them"));
    } else if table.has("signature_grader") {
        add_signature_grader(table.table("signature_grader")?, data, problem)?;
    } else if table.has("interactive") {
        let interactor = Tool::read(table.table("interactive")?, data.folder, true)?;
        let added = interactor.add_to(problem, request);
        problem.checking.interactor =
            Some(added.map_err(|cause| table.fault("interactive", format!("cannot be built: {cause}")))?);
    }
    // Only a conversation can show when the output is written.
    if table.flag("unbuffered")? == Some(true) && problem.checking.interactor.is_some() {
        for language in ["c", "cpp", "python", "python2", "pypy"] {
            unbuffer(language, problem.building.additions.entry(language.into()).or_default());
        }
    }
    Ok(())
}

fn unbuffer(language: &str, additions: &mut Additions) {
    match language {
        "c" | "cpp" => additions.texts.insert(format!("judge_unbuffer.{language}").into(), UNBUFFERING.into()),
        _ => additions.variables.insert("PYTHONUNBUFFERED".into(), "1".into()),
    };
}

/// The grader is compiled in the language of the submission, which gets the header and may have a `main` too.
fn add_signature_grader(mut table: Table, data: &Data, problem: &mut Problem) -> Result<()> {
    let mut read = |key: &str| {
        let path = data.file(&table.required(key)?).map_err(|cause| table.fault(key, format!("is wrong: {cause}")))?;
        Result::Ok((name_of(&path), files::read_text(&path)?))
    };
    let ((_, entry), (header, declarations)) = (read("entry")?, read("header")?);
    let renaming = if table.flag("allow_main")? == Some(true) { "" } else { "#define main main_of_submission\n" };
    let before = format!("#include \"{header}\"\n{renaming}#line 1");
    let languages = ["c", "cpp"].map(String::from);
    for language in &languages {
        let texts =
            [(format!("main.{language}").into(), entry.clone()), (PathBuf::from(&header), declarations.clone())];
        let additions =
            Additions { flags: vec!["-DSIGNATURE_GRADER".into()], texts: texts.into(), ..Additions::default() };
        problem.building.additions.insert(language.clone(), additions);
        problem
            .building
            .surroundings
            .insert(language.clone(), Surroundings { before: before.clone(), after: String::new() });
    }
    problem.building.has_secret_grader = true;
    problem.building.restrictions.languages = Some(languages.into());
    table.finish()
}
