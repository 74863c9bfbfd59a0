//! Judges a class, reusing all that the journal already knows.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use blake3::Hash;

use super::counterexamples::{self, Suspect};
use super::intake::{Class, Member, Work};
use super::journal::Journal;
use super::{GradingFolder, sources};
use crate::engine::fingerprint::{self, Fingerprint};
use crate::engine::{BuildNote, Engine, Job, Observer, Record, Referee, Stop};
use crate::model::text::counted;
use crate::model::{
    Absence, CaseResult, Credit, Error, Finding, Judgement, Place, Result, Severity, Shard, Share, Student,
};
use crate::problem::{Problem, Source};
use crate::report::plain;
use crate::report::standings::earned;
use crate::stress::Watcher;

/// Enough to explain a student's failures, and few enough to hold a very large class in memory.
const DETAILS_KEPT: usize = 3;

/// Whose recorded results to set aside.
pub enum Rejudge<'a> {
    Everyone,
    Students(&'a [String]),
}

impl Rejudge<'_> {
    fn covers(&self, student: &Student) -> bool {
        match self {
            Self::Everyone => true,
            Self::Students(ids) => ids.iter().any(|id| is_called(student, id)),
        }
    }

    /// How often the student's results have been set aside. A round that never came to grades carries on.
    fn round(&self, student: &Student, journal: &Journal) -> u64 {
        let key = fingerprint::of_values(("round", &student.id));
        let (mut round, mut is_over) = journal.get(key).unwrap_or((0, true));
        if is_over && self.covers(student) {
            (round, is_over) = (round + 1, false);
            journal.put(key, &(round, is_over));
        }
        if !is_over {
            journal.put_on_confirmation(key, &(round, true));
        }
        round
    }

    pub fn check(&self, class: &Class) -> Result<()> {
        let Self::Students(ids) = self else { return Ok(()) };
        match ids.iter().find(|id| !class.members.iter().any(|member| is_called(&member.student, id))) {
            Some(id) => {
                Err(Error::Input(format!("there is no student `{id}` in the download; --dry-run lists their ids")))
            }
            None => Ok(()),
        }
    }
}

fn is_called(student: &Student, id: &str) -> bool {
    student.id == id || student.aliases.iter().any(|alias| alias == id)
}

pub struct Grading<'a> {
    pub engine: &'a Engine<'a>,
    pub referees: &'a [Referee<'a>],
    pub class: &'a Class,
    pub folder: &'a GradingFolder,
    pub rejudge: Rejudge<'a>,
    pub share: Option<Share>,
    /// If counterexamples are wanted, what to tell of the search for them.
    pub counterexamples: Option<&'a Watcher<'a>>,
    /// For each problem, the start of the command that judges a submission again.
    pub reruns: Vec<Vec<String>>,
}

pub struct Graded {
    pub judgements: Vec<Judgement>,
    pub findings: Vec<Finding>,
    pub shard: Option<Shard>,
    /// To be confirmed once the grades are out, so that no change of score goes untold.
    pub journal: Journal,
}

/// One student's work on one problem.
struct Slot<'a> {
    place: usize,
    member: &'a Member,
    problem: usize,
    /// Of what was handed in.
    hash: Option<Hash>,
}

impl Slot<'_> {
    fn work(&self) -> &Work {
        &self.member.work[self.problem]
    }
}

impl Grading<'_> {
    pub fn run(&self, observer: &dyn Observer) -> Result<Graded> {
        let journal = self.folder.journal()?;
        let prints = self.referees.iter().map(|referee| Fingerprint::of(self.engine, referee.problem));
        let prints = prints.collect::<Result<Vec<_>>>()?;
        let mut slots = self.slots()?;
        let job = self.share.map(|_| self.job_hash(&slots, &prints));
        let is_own = |row: usize| self.share.is_none_or(|share| row % share.count as usize + 1 == share.index as usize);
        slots.retain(|slot| is_own(slot.place / self.referees.len()));

        let counts = Counts::default();
        let page = |slot: &Slot| Page {
            journal: &journal,
            key: fingerprint::of_values((
                &slot.member.student.id,
                slot.hash,
                prints[slot.problem].conditions,
                self.referees[slot.problem].limits,
                self.engine.sandbox.tier(),
                self.rejudge.round(&slot.member.student, &journal),
            )),
            cases: &prints[slot.problem].cases,
            counts: &counts,
        };
        let pages: Vec<_> = slots.iter().map(page).collect();
        let jobs: Vec<_> = slots.iter().zip(&pages).map(|(slot, page)| self.job(slot, page)).collect();
        let mut judgements = self.engine.judge(&jobs, observer);
        slots.iter().zip(&mut judgements).for_each(|(slot, judgement)| describe(judgement, slot.member, slot.work()));
        journal.finish()?;

        let own: HashSet<_> = slots.iter().map(|slot| slot.member.student.id.as_str()).collect();
        let is_relevant =
            |finding: &&Finding| own.contains(&*finding.student) || (finding.student.is_empty() && is_own(0));
        let mut findings: Vec<_> = self.class.findings.iter().filter(is_relevant).cloned().collect();
        findings.extend(judgements.iter().filter_map(absence));
        if judgements.iter().all(|judgement| !judgement.unfinished) {
            let paths = sources::export(self.folder, slots.iter().map(Slot::work).zip(&judgements))?;
            for ((slot, judgement), path) in slots.iter().zip(&mut judgements).zip(paths) {
                judgement.rerun =
                    path.map(|path| [&self.reruns[slot.problem][..], &[path]].concat()).unwrap_or_default();
            }
            findings.extend(judgements.iter().filter_map(|judgement| score_change(&journal, judgement)));
        }
        if let Some(watcher) = self.counterexamples {
            let mut suspects: Vec<Vec<Suspect>> = self.referees.iter().map(|_| Vec::new()).collect();
            for (index, judgement) in judgements.iter_mut().enumerate() {
                suspects[slots[index].problem].push(Suspect { job: &jobs[index], judgement, key: pages[index].key });
            }
            findings.extend(
                suspects
                    .into_iter()
                    .filter_map(|of_problem| counterexamples::attach(self.engine, &journal, of_problem, watcher)),
            );
        }
        findings.push(counts.finding());
        journal.finish()?;

        let places = || slots.iter().map(|slot| Place { judgement: slot.place, cases: Vec::new() }).collect();
        let shard = self.share.zip(job).map(|(share, job)| Shard { share, job, places: places() });
        Ok(Graded { judgements, findings, shard, journal })
    }

    fn slots(&self) -> Result<Vec<Slot<'_>>> {
        let pairs: Vec<_> = self
            .class
            .members
            .iter()
            .flat_map(|member| member.work.iter().enumerate().map(move |work| (member, work)))
            .collect();
        let hashes = self.engine.map(&pairs, |(_, (_, work))| match work {
            Work::Submitted { path, .. } => fingerprint::of_source(&Source::Path(path.clone()), false).map(Some),
            _ => Ok(None),
        })?;
        let all = pairs.into_iter().zip(hashes).enumerate();
        Ok(all.map(|(place, ((member, (problem, _)), hash))| Slot { place, member, problem, hash }).collect())
    }

    fn job_hash(&self, slots: &[Slot], prints: &[Fingerprint]) -> String {
        let problems = self
            .referees
            .iter()
            .zip(prints)
            .map(|(referee, print)| print.whole(referee.problem, referee.problem.limits));
        let work = slots.iter().map(|slot| (&slot.member.student.id, slot.hash));
        fingerprint::of_values((problems.collect::<Vec<_>>(), work.collect::<Vec<_>>())).to_hex()[..32].to_owned()
    }

    fn job<'j>(&'j self, slot: &Slot, page: &'j Page) -> Job<'j> {
        let job = |path| Job {
            submission: slot.member.student.id.clone(),
            details_kept: DETAILS_KEPT,
            ..Job::new(Source::Path(path), &self.referees[slot.problem])
        };
        match slot.work() {
            Work::Submitted { path, .. } => Job { record: Some(page), ..job(path.clone()) },
            // It is judged on no case, only to learn what the problem is worth.
            _ => Job { stop: Stop::AtOnce, ..job(Default::default()) },
        }
    }
}

/// What would be judged, as judgements with no cases, and all that there is to say about the download.
pub fn matching(class: &Class, problems: &[Problem]) -> (Vec<Judgement>, Vec<Finding>) {
    let mut judgements = Vec::new();
    for member in &class.members {
        for (work, problem) in member.work.iter().zip(problems) {
            let blank = Judgement {
                submission: member.student.id.clone(),
                problem: problem.name.clone(),
                ..Judgement::default()
            };
            describe(judgements.push_mut(blank), member, work);
        }
    }
    let findings = class.findings.iter().cloned().chain(judgements.iter().filter_map(absence)).collect();
    (judgements, findings)
}

fn describe(judgement: &mut Judgement, member: &Member, work: &Work) {
    let student = judgement.student.insert(member.student.clone());
    let (absence, reason) = match work {
        Work::Submitted { file, .. } => return student.file.clone_from(file),
        Work::Missing => (Absence::Missing, "missing: nothing was handed in for this problem".to_owned()),
        Work::Unusable(reason) => (Absence::Unusable, format!("not judged: {reason}")),
    };
    (student.absence, judgement.message, judgement.cases, judgement.groups) =
        (Some(absence), reason, Vec::new(), Vec::new());
}

fn absence(judgement: &Judgement) -> Option<Finding> {
    judgement
        .student
        .as_ref()?
        .absence
        .map(|_| Finding::on_work(judgement, Severity::Warning, judgement.message.clone()))
}

/// Compares the score with the last one recorded for this student, and records it.
fn score_change(journal: &Journal, judgement: &Judgement) -> Option<Finding> {
    let key = fingerprint::of_values(("score", &judgement.submission, &judgement.problem));
    let (before, now) = (journal.get::<f64>(key), earned(judgement)?);
    if before != Some(now) {
        journal.put_on_confirmation(key, &now);
    }
    let before = before.filter(|&before| before != now)?;
    let [before, now] = [before, now].map(|score| plain::points(score, judgement.max_score));
    Some(Finding::on_work(judgement, Severity::Change, format!("score changed from {before} to {now}")))
}

#[derive(Default)]
struct Counts {
    judged: AtomicUsize,
    reused: AtomicUsize,
}

impl Counts {
    fn finding(&self) -> Finding {
        let [judged, reused] = [&self.judged, &self.reused].map(|count| count.load(Ordering::Relaxed));
        let message = format!("judged {}, and reused {reused} from earlier runs", counted(judged, "case"));
        Finding::general(Severity::Note, message)
    }
}

/// The part of the journal that is about one submission, under one problem's conditions.
struct Page<'a> {
    journal: &'a Journal,
    key: Hash,
    cases: &'a [Hash],
    counts: &'a Counts,
}

impl Page<'_> {
    fn key_of(&self, case: usize) -> Hash {
        blake3::keyed_hash(self.key.as_bytes(), self.cases[case].as_bytes())
    }
}

impl Record for Page<'_> {
    fn build(&self) -> Option<BuildNote> {
        self.journal.get(self.key)
    }

    fn note_build(&self, note: &BuildNote) {
        let put = if note.compile_error.is_some() { Journal::put_failed } else { Journal::put };
        put(self.journal, self.key, note);
    }

    fn case(&self, index: usize) -> Option<CaseResult> {
        let (result, credit): (CaseResult, Option<Credit>) = self.journal.get(self.key_of(index))?;
        self.counts.reused.fetch_add(1, Ordering::Relaxed);
        Some(CaseResult { credit, ..result })
    }

    fn note_case(&self, index: usize, result: &CaseResult) {
        self.counts.judged.fetch_add(1, Ordering::Relaxed);
        let put = if result.verdict.is_failure() { Journal::put_failed } else { Journal::put };
        put(self.journal, self.key_of(index), &(result, result.credit));
    }

    fn has_failed(&self) -> bool {
        self.journal.has_failed()
    }
}
