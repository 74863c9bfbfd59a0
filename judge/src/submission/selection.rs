//! Turns one student's files into their work on each problem, and accounts for every file.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use super::choice;
use super::declared::Finder;
use super::kinds::{Kind, is_makefile, name_of};
use super::listing::{Content, Item, MAX_BYTES};
use super::log::{FindingLog, listed};
use super::plan::{self, Plan};
use super::settings::Settings;
use super::source_file::{BuildStyle, SourceFile};
use super::upload::{MeantFor, OtherFile, Upload};
use super::wanted::Wanted;
use crate::model::Severity;
use crate::model::text::visible;

pub enum Selected {
    Program(Selection),
    /// Nothing was handed in for the problem. It may name the files that were wanted.
    Missing(Option<String>),
    /// Why what may have been meant for the problem cannot be judged.
    Unusable(String),
}

pub struct Selection {
    /// Contents by their names in the program's folder.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The path that the student gave the file to start from.
    pub start: String,
    pub choice: Choice,
}

/// What the files of a selection do not say themselves.
#[derive(Debug, Clone, Default)]
pub struct Choice {
    pub entry: Option<PathBuf>,
    /// The files that lie in the folder, but are not compiled.
    pub beside: BTreeSet<PathBuf>,
    /// Why it cannot be built.
    pub refusal: Option<String>,
    /// Each choice that was made, and each file that was left out.
    pub notes: Vec<String>,
}

/// One for each of the settings' problems, graded or not. `named` has the teacher's choice of file for some of them;
/// an error says why one cannot be followed.
pub fn select(
    items: Vec<Item>,
    named: &BTreeMap<usize, String>,
    settings: &Settings,
    log: &mut FindingLog,
) -> Result<Vec<Selected>, String> {
    let upload = match Upload::read(items, settings) {
        Ok(upload) => upload,
        Err(cause) => {
            let refused = || Selected::Unusable(visible(format!("the upload is refused: {cause}")));
            return Ok(settings.problems.iter().map(|_| refused()).collect());
        }
    };
    let first_finding = log.findings.len();
    let mut selector = Selector { upload: &upload, settings, log, explained: HashSet::new(), kept: HashSet::new() };
    let plan = |problem| selector.plan(problem, named.get(&problem).map(|name| upload.file_called(name)).transpose()?);
    let plans = (0..settings.problems.len()).map(plan).collect::<Result<Vec<_>, String>>()?;
    let has_none = plans.iter().all(|plan| plan.built.is_empty());
    let programs: Vec<_> = plans.iter().enumerate().map(|(problem, plan)| selector.read(plan, problem)).collect();
    let unused = selector.unused();
    selector.list(&unused);

    let complete = |(problem, (program, plan)): (usize, (Option<Selection>, Plan))| {
        let Some(mut program) = program else { return absence(&unused, problem, has_none, plan.refusal, settings) };
        let findings = log.findings[first_finding..].iter();
        let own = findings.filter(|finding| ["", settings.problems[problem]].contains(&finding.problem.as_str()));
        program.choice.notes = own.map(|finding| finding.message.clone()).collect();
        Selected::Program(program)
    };
    Ok(programs.into_iter().zip(plans).enumerate().map(complete).collect())
}

struct Selector<'a, 'l> {
    upload: &'a Upload,
    settings: &'a Settings<'a>,
    log: &'l mut FindingLog,
    /// The paths of the files that are built, or of which the log already says why they are not.
    explained: HashSet<String>,
    /// The paths of the files that lie beside a program.
    kept: HashSet<String>,
}

impl<'a> Selector<'a, '_> {
    /// It builds nothing if the student has no program for the problem.
    fn plan(&mut self, problem: usize, named: Option<&'a Item>) -> Result<Plan<'a>, String> {
        let (upload, settings, of_ungraded) = (self.upload, self.settings, Wanted::default());
        let wanted = settings.graded.get(problem).unwrap_or(&of_ungraded);
        if let Some(file) = named {
            self.log.add(
                Severity::Note,
                settings.problems[problem],
                format!("{} is judged, as the teacher chose", file.path),
            );
        }
        if let Some(listed) = &wanted.declared.files {
            let files = plan::in_scope(upload, problem, settings);
            let plan = Finder { files, problem, settings, log: self.log }.plan(listed, named);
            return Ok(if wanted.has_only_suite { plan } else { self.with_entry(plan, problem, wanted, named) });
        }
        if let Some(exact) = wanted.exact_file.as_ref().filter(|_| named.is_none()) {
            return Ok(self.at_exact_path(exact, problem, wanted));
        }
        let chosen = match named {
            Some(file) => Some(choice::starting_at(&file.path, &upload.code, wanted, settings).ok_or_else(|| {
                format!("{} is no source file; name one, or list it as `files` under [submission]", visible(&file.path))
            })?),
            None => choice::choose(&upload.code, problem, wanted, settings),
        };
        let is_whole = match &chosen {
            Some(chosen) => wanted.leaves_choice_to_build(&chosen.start.path),
            None => wanted.declared.build.is_some() && settings.graded.len() == 1,
        };
        // A declared command names its files, which may be in no known language.
        if is_whole || (wanted.declared.run.is_some() && chosen.is_none() && settings.graded.len() == 1) {
            let built = plan::whole_folder(&plan::in_scope(upload, problem, settings), problem, settings);
            return Ok(self.with_entry(Plan { built, ..Plan::default() }, problem, wanted, named));
        }
        let Some(chosen) = chosen else { return Ok(Plan::default()) };
        chosen.explain(settings.problems[problem], self.log);
        self.explained.extend(chosen.passed_over().map(String::from));
        Ok(plan::around(&chosen, upload, problem, settings))
    }

    fn at_exact_path(&mut self, exact: &str, problem: usize, wanted: &Wanted) -> Plan<'a> {
        let is_there =
            |file: &&Item| file.path.rsplit_once('.').is_some_and(|(own, _)| own.eq_ignore_ascii_case(exact));
        let sources = || self.upload.files.iter().filter(|file| wanted.known.is_source(file.path.as_ref()));
        let chosen = sources().filter(is_there).min_by_key(|file| (!wanted.accepts(&file.path), &file.path));
        let is_meant = |file: &&Item| {
            is_there(file) || (chosen.is_none() && self.settings.problem_named_in(&file.path) == Some(problem))
        };
        let others = sources().filter(is_meant).filter(|file| chosen.is_none_or(|chosen| chosen.path != file.path));
        let others = Vec::from_iter(others.map(|file| &file.path));
        if !others.is_empty() {
            let message = format!("{} not used: the contest takes one file, at {exact}.*", listed(&others));
            self.log.add(Severity::Warning, self.settings.problems[problem], message);
            self.explained.extend(others.into_iter().cloned());
        }
        let built = BTreeMap::from_iter(chosen.map(|file| (name_of(&file.path).to_owned(), file)));
        Plan { entry: built.keys().next().cloned(), built, ..Plan::default() }
    }

    /// Settles which file starts the program. Where the judge builds it, a source that only a glob matched and that
    /// is no part of it is not compiled.
    fn with_entry(&mut self, mut plan: Plan<'a>, problem: usize, wanted: &Wanted, named: Option<&Item>) -> Plan<'a> {
        let (settings, name) = (self.settings, self.settings.problems[problem]);
        let source_file = |(arrives_as, file): (&String, &&Item)| {
            let Content::Bytes(bytes) = &file.content else { return None };
            let named = settings.problem_named_in(arrives_as).filter(|&named| named == problem);
            let languages = settings.languages_of(problem);
            let is_read = || self.upload.code.iter().any(|code| code.path == file.path);
            let is_scripted = languages.may_be_source(file.path.as_ref()) && !languages.is_source(file.path.as_ref());
            let new = if is_scripted && is_read() { SourceFile::of_any_language } else { SourceFile::new };
            Some(new(arrives_as.clone(), bytes.clone(), languages).for_problem(named, Some(problem)))
        };
        let code: Vec<_> = plan.built.iter().filter_map(source_file).collect();
        // Among files with declared names, the teacher's choice says which file has a name, and not where to start.
        let is_named =
            |file: &Item| wanted.declared.names().next().is_none() && named.is_some_and(|it| it.path == file.path);
        let start = plan.built.iter().find(|(_, file)| is_named(file));
        let start = start.and_then(|(name, _)| choice::starting_at(name, &code, wanted, settings));
        let Some(chosen) = start.or_else(|| choice::choose(&code, problem, wanted, settings)) else {
            // It may have had another extension when it was handed in, and so not have been read.
            let accepted = || plan.built.keys().filter(|name| wanted.accepts(name));
            let source = accepted().find(|name| wanted.known.is_source(name.as_ref()));
            plan.entry = source.or_else(|| accepted().find(|name| wanted.may_start_at_scripted(name))).cloned();
            return plan;
        };
        let start = chosen.start;
        plan.entry = Some(start.path.clone());
        if wanted.leaves_choice_to_build(&start.path) {
            return plan;
        }
        let taken: HashSet<_> = chosen.all().map(|file| file.path.as_str()).chain(wanted.declared.names()).collect();
        let strays: Vec<_> =
            code.iter().filter(|file| file.is_source() && !taken.contains(file.path.as_str())).collect();
        if !strays.is_empty() {
            chosen.explain(name, self.log);
        } else if start.build == BuildStyle::Imports
            && code.iter().filter(|file| file.is_source()).count() > 1
            && wanted.declared.run.is_none()
            && wanted.driver_for(start).is_none()
        {
            self.log.add(Severity::Note, name, format!("the program starts at {}", start.path));
        }
        plan.beside.extend(strays.iter().filter_map(|file| plan.built.remove_entry(&file.path)).collect::<Vec<_>>());
        plan
    }

    /// Reads the plan's files. What is not code is left out, the largest first, if all would be too much.
    fn read(&mut self, plan: &Plan, problem: usize) -> Option<Selection> {
        let start = plan.entry.as_ref().and_then(|entry| plan.built.get(entry)).or(plan.built.values().next())?;
        let mut all: Vec<_> = plan.built.iter().chain(&plan.beside).collect();
        all.sort_by_cached_key(|(_, file)| (!matches!(file.content, Content::Bytes(_)), file.size()));
        // `make` would prefer a student's `makefile` to the problem's `Makefile`.
        let has_makefile = self
            .settings
            .graded
            .get(problem)
            .is_some_and(|wanted| wanted.included.iter().any(|name| is_makefile(name)));
        let (mut files, mut room) = (BTreeMap::new(), MAX_BYTES.0);
        for (name, file) in all {
            let read = match room.checked_sub(file.size()) {
                _ if has_makefile && is_makefile(name) && !name.contains('/') => Err("the problem has its own".into()),
                Some(_) => file.read(),
                None => Err(format!("a program's files may come to at most {MAX_BYTES}")),
            };
            match read {
                // `make` could take it to be up to date, and it may not be built from these sources.
                Ok(bytes) if bytes.starts_with(b"\x7fELF") => continue,
                Ok(bytes) => {
                    room = room.saturating_sub(bytes.len() as u64);
                    files.insert(name.clone(), bytes);
                    if plan.built.contains_key(name) { &mut self.explained } else { &mut self.kept }
                        .insert(file.path.clone());
                }
                Err(cause) => {
                    self.log.add(
                        Severity::Note,
                        self.settings.problems[problem],
                        format!("{} not used: {cause}", file.path),
                    );
                    self.explained.insert(file.path.clone());
                }
            }
        }
        let beside = plan.beside.keys().map(PathBuf::from).collect();
        let choice = Choice {
            entry: plan.entry.as_ref().map(PathBuf::from),
            beside,
            refusal: plan.refusal.as_ref().map(visible),
            notes: Vec::new(),
        };
        files.keys().any(|name| plan.built.contains_key(name)).then(|| Selection {
            files,
            start: start.path.clone(),
            choice,
        })
    }

    fn unused(&self) -> Vec<OtherFile> {
        let settings = self.settings;
        let is_all_declared =
            !settings.graded.is_empty() && settings.graded.iter().all(|wanted| wanted.declared.files.is_some());
        let of_code = self.upload.code.iter().map(|file| {
            let (reason, meant_for) = match file.problem {
                _ if is_all_declared => (NOT_ASKED_FOR.into(), MeantFor::NamedProblem),
                None if file.is_source() => {
                    (format!("matches no problem by its name ({})", listed(settings.problems)), MeantFor::AnyProblem)
                }
                _ => ("is not part of a program that is judged".into(), MeantFor::NamedProblem),
            };
            OtherFile { path: file.path.clone(), reason, meant_for }
        });
        let others = self.upload.others.iter().cloned().map(|mut file| {
            let is_data = matches!(settings.kind_of(&file.path), Kind::NotesOrData | Kind::Other);
            if is_all_declared && is_data && file.meant_for != MeantFor::AnyProblem {
                file.reason = NOT_ASKED_FOR.into();
            }
            file
        });
        others.chain(of_code).filter(|file| !self.explained.contains(&file.path)).collect()
    }

    fn list(&mut self, unused: &[OtherFile]) {
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        for file in unused {
            let may_be_work = file.meant_for == MeantFor::AnyProblem;
            let is_kept = self.kept.contains(&file.path) && !may_be_work;
            let reason = if is_kept { None } else { Some(&file.reason) };
            by_reason.entry((may_be_work, reason)).or_default().push(&file.path);
        }
        for ((may_be_work, reason), paths) in by_reason {
            let (each, paths) = (if paths.len() > 1 { "each" } else { "it" }, listed(&paths));
            let message = match reason {
                Some(reason) => format!("{paths} not used: {each} {reason}"),
                None => format!("{paths} not compiled: {each} only lies beside the program"),
            };
            self.log.add(if may_be_work { Severity::Warning } else { Severity::Note }, "", message);
        }
        if !self.upload.legacy_names.is_empty() {
            let paths = listed(&self.upload.legacy_names);
            self.log.note(format!("{paths} read as CP437: the zip does not say how its names are encoded"));
        }
        if !self.upload.generated.is_empty() {
            let generated = listed(&Vec::from_iter(&self.upload.generated));
            self.log.note(format!("{generated} not used: left by an editor or a build"));
        }
    }
}

const NOT_ASKED_FOR: &str = "is not among the files to hand in";

/// `absent` names the declared files that were not found.
fn absence(
    unused: &[OtherFile],
    problem: usize,
    has_no_program: bool,
    absent: Option<String>,
    settings: &Settings,
) -> Selected {
    let is_suspect = |file: &&OtherFile| match settings.problem_named_in(&file.path) {
        _ if file.meant_for == MeantFor::Nothing => false,
        Some(named) => named == problem,
        None => file.meant_for == MeantFor::AnyProblem || has_no_program,
    };
    let suspects: Vec<_> = unused.iter().filter(is_suspect).collect();
    if suspects.is_empty() || settings.graded.get(problem).is_some_and(|wanted| wanted.exact_file.is_some()) {
        return Selected::Missing(absent.map(visible));
    }
    let is_source = |file: &&OtherFile| settings.kind_of(&file.path) == Kind::Source;
    match absent {
        // Code was handed in, though not what was asked for. That is a compile error, as it is for `judge run`.
        Some(absent) if let Some(file) = suspects.iter().find(|file| is_source(file)) => {
            let choice = Choice { refusal: Some(visible(absent)), ..Choice::default() };
            Selected::Program(Selection { files: BTreeMap::new(), start: file.path.clone(), choice })
        }
        absent => {
            let said = suspects.iter().filter(|file| file.reason != NOT_ASKED_FOR);
            let reasons: Vec<_> =
                absent.into_iter().chain(said.map(|file| format!("{} {}", file.path, file.reason))).collect();
            Selected::Unusable(visible(listed(&reasons)))
        }
    }
}
