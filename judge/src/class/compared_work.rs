//! Gathers what `similarity` compares: from a download, a grading folder, or files that are at hand.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use encoding_rs::Encoding;

use super::folder::GradingFolder;
use super::{intake, sources};
use crate::base::files::shown;
use crate::language::Languages;
use crate::language::notebook::is_notebook;
use crate::model::text::visible;
use crate::model::{Context, Error, Finding, Judgement, Result, Severity, Student};
use crate::problem::Problem;
use crate::sandbox::CancelToken;
use crate::similarity::{Author, Input, SourceFile, Work, wrong_outputs};
use crate::submission::kinds::{Kind, kind_of};
use crate::submission::log::{FindingLog, listed};
use crate::submission::{self, Selected, Settings, Wanted};

/// How a download or a grading folder is read.
pub struct Reading<'a> {
    /// With none, all of a student's sources are one work.
    pub problems: &'a [Problem],
    /// The project's other problems.
    pub other_problems: &'a [String],
    /// The user has named the problems, so a grading folder's others are left out.
    pub are_chosen: bool,
    pub encoding: &'static Encoding,
    /// Whether a real path is no student's.
    pub is_excluded: &'a dyn Fn(&Path) -> bool,
    pub cancel: &'a CancelToken,
}

pub struct ComparedWork<'a> {
    languages: &'a Languages,
    pub input: Input,
}

impl<'a> ComparedWork<'a> {
    pub fn new(languages: &'a Languages) -> Self {
        Self { languages, input: Input::default() }
    }

    /// `path` is a download or a grading folder.
    pub fn read(languages: &'a Languages, path: &Path, reading: &Reading) -> Result<Self> {
        let mut class = Self::new(languages);
        if GradingFolder::is_at(path) {
            class.add_grading_folder(path, reading)?;
        } else {
            class.add_download(path, reading)?;
        }
        Ok(class)
    }

    /// Returns their index.
    pub fn add_author(&mut self, id: &str, name: &str) -> usize {
        self.input.authors.push(Author { id: id.into(), name: name.into(), is_earlier: false });
        self.input.authors.len() - 1
    }

    /// The files that would be built. `judgement` is of those.
    pub fn add_selected(&mut self, author: usize, problem: &str, selected: Selected, judgement: Option<&Judgement>) {
        match selected {
            Selected::Program(mut program) => {
                program.files.retain(|name, _| !program.choice.beside.contains(Path::new(name)));
                let refusal = program.choice.refusal.filter(|_| program.files.is_empty());
                refusal.iter().for_each(|cause| self.warn(author, problem, cause));
                self.add_files(author, problem, program.files, judgement);
            }
            Selected::Missing(_) => self.note(author, problem, "not compared: nothing was handed in"),
            Selected::Unusable(cause) => self.warn(author, problem, &cause),
        }
    }

    fn add_files(
        &mut self,
        author: usize,
        problem: &str,
        files: BTreeMap<String, Vec<u8>>,
        judgement: Option<&Judgement>,
    ) {
        let has_sources = files.keys().any(|name| self.is_code(name));
        let is_code = |name: &str| self.is_code(name) || !has_sources && is_notebook(name.as_ref());
        let (code, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|(name, _)| is_code(name));
        if !others.is_empty() {
            let names = listed(&Vec::from_iter(others.iter().map(|(name, _)| name)));
            self.note(author, problem, &format!("{names} not compared: not source code"));
        }
        self.input.works.push(Work {
            author,
            problem: problem.into(),
            files: code.into_iter().map(|(name, bytes)| SourceFile::new(name, &bytes)).collect(),
            wrong_outputs: judgement.map(wrong_outputs).unwrap_or_default(),
        });
    }

    fn is_code(&self, name: &str) -> bool {
        matches!(kind_of(name, self.languages), Kind::Source | Kind::Header)
    }

    pub fn note(&mut self, author: usize, problem: &str, message: &str) {
        let finding = Finding::on_student(&self.input.authors[author].id, Severity::Note, visible(message));
        self.input.findings.push(Finding { problem: problem.into(), ..finding });
    }

    fn warn(&mut self, author: usize, problem: &str, cause: &str) {
        let message = visible(format!("not compared: {cause}"));
        let finding = Finding::on_student(&self.input.authors[author].id, Severity::Warning, message);
        self.input.findings.push(Finding { problem: problem.into(), ..finding });
    }

    fn add_download(&mut self, download: &Path, reading: &Reading) -> Result<()> {
        let own = reading.problems.iter().map(|problem| &problem.name);
        let names: Vec<_> = own.chain(reading.other_problems).map(String::as_str).collect();
        let settings = Settings {
            problems: &names,
            graded: &reading.problems.iter().map(|problem| Wanted::of(problem, None)).collect::<Result<Vec<_>>>()?,
            languages: self.languages,
            encoding: reading.encoding,
            is_excluded: reading.is_excluded,
            follows_links: false,
        };
        let mut log = FindingLog::default();
        intake::each_upload(download, &settings, &mut log, |student, items, log| {
            let author = self.add_author(&student.id, &student.name);
            if reading.problems.is_empty() {
                self.add_selected(author, "", submission::select_all_code(items, &settings, log), None);
            } else {
                let all = submission::select(items, &BTreeMap::new(), &settings, log).map_err(Error::Input)?;
                let own = reading.problems.iter().zip(all);
                own.for_each(|(problem, selected)| self.add_selected(author, &problem.name, selected, None));
            }
            reading.cancel.check()
        })?;
        log.findings.retain(|finding| !reading.other_problems.contains(&finding.problem));
        self.input.findings.append(&mut log.findings);
        Ok(())
    }

    fn add_grading_folder(&mut self, folder: &Path, reading: &Reading) -> Result<()> {
        let (results, mut authors) = (GradingFolder::results_at(folder)?, HashMap::new());
        let is_wanted =
            |it: &&Judgement| !reading.are_chosen || reading.problems.iter().any(|own| own.name == it.problem);
        for judgement in results.results.iter().filter(is_wanted) {
            reading.cancel.check()?;
            let Judgement { submission: id, problem, student, .. } = judgement;
            let name = student.as_ref().map_or("", |Student { name, .. }| name);
            let author = *authors.entry(id).or_insert_with(|| self.add_author(id, name));
            match sources::read(folder, judgement)? {
                _ if judgement.absence().is_some() => self.note(author, problem, &judgement.message),
                Some(files) => self.add_files(author, problem, files, Some(judgement)),
                None => self.warn(author, problem, "the grading folder lacks the sources; grade the class again"),
            }
            judgement.build.notes.iter().for_each(|note| self.note(author, problem, note));
        }
        if authors.is_empty() {
            let problems = visible(listed(&results.problems()));
            return Err(Error::in_file(shown(folder), format!("has no work on that problem; it has: {problems}")));
        }
        Ok(())
    }

    /// Takes the wrong outputs of each work that `graded` has too, byte for byte. Returns whether there is one.
    pub fn take_outputs_of(&mut self, graded: &Self) -> bool {
        let mut by_id = HashMap::<_, Vec<_>>::new();
        graded.input.works.iter().for_each(|it| by_id.entry(&graded.input.authors[it.author].id).or_default().push(it));
        let mut has_any = false;
        for work in self.input.works.iter_mut().filter(|work| !work.files.is_empty()) {
            let is_same = |other: &&&Work| {
                ["", &other.problem].contains(&&*work.problem)
                    && work.files.iter().all(|file| other.files.iter().any(|judged| judged.text == file.text))
            };
            if let Some(same) = by_id.get(&self.input.authors[work.author].id).and_then(|all| all.iter().find(is_same))
            {
                work.wrong_outputs.clone_from(&same.wrong_outputs);
                has_any = true;
            }
        }
        has_any
    }

    /// `label` goes before the ids of its students.
    pub fn add_earlier(&mut self, earlier: Self, label: &str) {
        let Input { authors, mut works, findings, .. } = earlier.input;
        let problems: BTreeSet<_> = self.input.works.iter().map(|work| work.problem.clone()).collect();
        // The one problem may have had another name, or none.
        if let Some(only) =
            problems.first().filter(|only| problems.len() == 1 && works.iter().all(|it| it.problem != **only))
        {
            works.iter_mut().for_each(|work| work.problem.clone_from(only));
        }
        works.retain(|work| problems.contains(&work.problem));
        if works.is_empty() {
            let message = visible(format!("{label} not compared: it has no work on these problems"));
            self.input.findings.push(Finding::general(Severity::Warning, message));
        }
        let (first, labelled) = (self.input.authors.len(), |id: &str| format!("{label}/{id}"));
        self.input.works.extend(works.into_iter().map(|work| Work { author: first + work.author, ..work }));
        self.input.authors.extend(authors.into_iter().map(|it| Author {
            id: labelled(&it.id),
            is_earlier: true,
            ..it
        }));
        self.input.findings.extend(findings.into_iter().map(|it| Finding { student: labelled(&it.student), ..it }));
    }

    /// Its `starter` folder, and the files that it adds to every submission.
    pub fn add_starter_of(&mut self, problem: &Problem) -> Result<()> {
        let included = problem.building.includes.iter().map(|include| include.path.clone());
        let mut paths = included.chain([problem.location.folder.join("starter")]).filter(|path| path.exists());
        paths.try_for_each(|path| self.add_starter(&path, &problem.name).map(drop))
    }

    /// `path` is a file or a folder. With no `problem`, it is for all. Returns how many sources there are.
    pub fn add_starter(&mut self, path: &Path, problem: &str) -> Result<usize> {
        let before = self.input.starter.len();
        for (name, file) in sources::files_of(path)? {
            let name = name.to_string_lossy().into_owned();
            if self.is_code(&name) || is_notebook(name.as_ref()) {
                let bytes = std::fs::read(&file).in_file(shown(&file))?;
                self.input.starter.push((problem.into(), SourceFile::new(name, &bytes)));
            }
        }
        Ok(self.input.starter.len() - before)
    }
}
