//! A contest as one kind of reader may see it. Every scoreboard, count and feed is made from a [`Contest`], so the
//! freeze is applied here alone.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::Connection;

use super::accounts::{self, Account};
use super::catalog::{Assignment, Catalog};
use super::database::Queries;
use super::exercise::Exercise;
use super::freeze::Freeze;
use super::record::Record;
use super::refusal::Outcome;
use super::{teams, timing};
use crate::config::{AssignmentKind, ContestScoring};
use crate::model::text::visible;
use crate::model::{Judgement, ShowHidden, Verdict};
use crate::policy::best_groups::{self, GroupScores};
use crate::policy::scoreboard::{self, PENALTY_MINUTES, Row, Rules, Run, RunOutcome};
use crate::report::standings::is_judged;

/// It does not depend on the time at which it is read.
pub struct Contest {
    pub scoring: ContestScoring,
    /// These are in seconds since 1970.
    pub opens: i64,
    /// With any time that was added. A run of this very second is practice.
    pub closes: i64,
    /// Added time does not move it, since that would show what was hidden.
    pub freezes: Option<i64>,
    pub thawed: Option<i64>,
    /// For this reader, the runs from this time on are pending.
    pub hidden_from: Option<i64>,
    pub problems: Vec<ContestProblem>,
    pub contestants: Vec<Contestant>,
    /// In the order of their ids, and without practice.
    pub runs: Vec<ContestRun>,
    pub rows: Vec<Row>,
}

pub struct ContestProblem {
    pub name: String,
    /// Like `A`.
    pub label: String,
    pub title: String,
    pub max_score: f64,
}

/// A team, or a student who is in none.
pub struct Contestant {
    /// The team's name, or the student's id. A team may be called like a student.
    pub id: String,
    /// It is safe to show.
    pub name: String,
    pub is_team: bool,
    /// Their ids.
    pub members: Vec<String>,
}

#[derive(Clone)]
pub struct ContestRun {
    pub submission: i64,
    pub submitted: i64,
    /// There is none while the run is pending.
    pub verdict: Option<Verdict>,
    pub scored: Run,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Audience {
    /// The freeze holds, also for a reader's own runs.
    Contestants,
    Staff,
}

/// The revision of what was read, and the catalog's generation.
type Age = (i64, u64);
type Kept<K, V> = HashMap<(String, K), (Age, Arc<V>)>;

/// What has been worked out, by assignment. A verdict then costs the reading of one student's runs.
#[derive(Default)]
pub struct Contests {
    /// Also by which problems are withheld.
    contests: Mutex<Kept<(Audience, Vec<bool>), Contest>>,
    /// Also by student.
    runs: Mutex<Kept<String, [ContestRun]>>,
}

impl Audience {
    pub fn of(viewer: &Account) -> Self {
        if viewer.is_staff() { Self::Staff } else { Self::Contestants }
    }
}

impl Catalog {
    /// The contest of this name, if `viewer` may see it.
    pub fn contest_for(&self, viewer: &Account, name: &str) -> Outcome<&Assignment> {
        self.assignment_for(viewer, name, &[AssignmentKind::Contest])
    }
}

impl Contests {
    /// The same `Arc` is returned until something changes.
    pub fn get(
        &self,
        db: &Connection,
        catalog: &Catalog,
        assignment: &Assignment,
        audience: Audience,
    ) -> Outcome<Arc<Contest>> {
        let is_withheld = |exercise: Exercise| {
            let shown = exercise.terms(db, &Account::default())?.show_hidden;
            let has_enough = shown.has_score()
                || shown == ShowHidden::Overall && assignment.table.scoring != Some(ContestScoring::Ioi);
            Ok(!has_enough && audience == Audience::Contestants)
        };
        let withheld = catalog.exercises_in(assignment).map(is_withheld).collect::<Outcome<Vec<_>>>()?;
        let key = (assignment.name.clone(), (audience, withheld.clone()));
        let age = (db.count("SELECT * FROM revision", [])?, catalog.generation);
        let (mut contests, mut runs) = (self.contests.lock(), self.runs.lock());
        if let Some((_, kept)) = contests.get(&key).filter(|(own, _)| *own == age) {
            return Ok(Arc::clone(kept));
        }
        let runs_of = |student: &Account| {
            let (key, age) = ((assignment.name.clone(), student.id.clone()), (student.revision, catalog.generation));
            if runs.get(&key).is_none_or(|(own, _)| *own != age) {
                runs.insert(key.clone(), (age, own_runs(db, catalog, assignment, student)?.into()));
            }
            Ok(Arc::clone(&runs[&key].1))
        };
        let contest = Arc::new(read(db, catalog, assignment, audience, &withheld, runs_of)?);
        contests.insert(key, (age, Arc::clone(&contest)));
        Ok(contest)
    }
}

/// `withheld` says of each problem whether the contestants may not know even their own results.
fn read(
    db: &Connection,
    catalog: &Catalog,
    assignment: &Assignment,
    audience: Audience,
    withheld: &[bool],
    mut runs_of: impl FnMut(&Account) -> Outcome<Arc<[ContestRun]>>,
) -> Outcome<Contest> {
    let (opens, scoring) = (assignment.opens.unwrap_or_default(), assignment.table.scoring.unwrap_or_default());
    let Freeze { since: freezes, thawed } = Freeze::of(db, assignment)?;
    let hidden_from = freezes.filter(|_| audience == Audience::Contestants && thawed.is_none());
    let (mut contestants, mut places, mut runs) = (Vec::<Contestant>::new(), HashMap::new(), Vec::new());
    for student in accounts::students(db)?.into_iter().filter(|student| !student.is_disabled) {
        let team = teams::team_of(db, assignment, &student.id)?;
        let key = team.as_ref().map_or_else(|| Err(student.id.clone()), |team| Ok(team.to_ascii_lowercase()));
        let place = *places.entry(key).or_insert_with(|| {
            let (is_team, name) = (team.is_some(), team.as_ref().map_or_else(|| student.label(), visible));
            contestants.push(Contestant { id: team.unwrap_or(student.id.clone()), name, is_team, members: Vec::new() });
            contestants.len() - 1
        });
        contestants[place].members.push(student.id.clone());
        // Every member has all of the team's runs.
        if contestants[place].members.len() == 1 {
            let placed =
                |run: &ContestRun| ContestRun { scored: Run { contestant: place, ..run.scored.clone() }, ..*run };
            runs.extend(runs_of(&student)?.iter().map(placed));
        }
    }
    runs.sort_by_key(|run| run.submission);
    for run in runs
        .iter_mut()
        .filter(|run| withheld[run.scored.problem] || hidden_from.is_some_and(|from| from <= run.submitted))
    {
        (run.verdict, run.scored.outcome, run.scored.scores) = (None, RunOutcome::Pending, GroupScores::default());
    }
    let problems = Vec::from_iter(catalog.exercises_in(assignment).map(|it| ContestProblem {
        name: it.name().into(),
        label: it.label().unwrap_or_default(),
        title: it.title().into(),
        max_score: it.version.blank.grade.max_raw(),
    }));
    let rules = Rules { scoring, penalty_minutes: PENALTY_MINUTES };
    Ok(Contest {
        rows: scoreboard::rank(&rules, contestants.len(), problems.len(), runs.iter().map(|run| &run.scored)),
        closes: timing::closes_for_all(db, assignment)?.unwrap_or(opens),
        scoring,
        opens,
        freezes,
        thawed,
        hidden_from,
        problems,
        contestants,
        runs,
    })
}

/// With those of their team. A result that is held or has failed is pending, since it may yet change.
fn own_runs(
    db: &Connection,
    catalog: &Catalog,
    assignment: &Assignment,
    student: &Account,
) -> Outcome<Vec<ContestRun>> {
    let mut runs = Vec::new();
    for (problem, exercise) in catalog.exercises_in(assignment).enumerate() {
        let groups = best_groups::added_groups(exercise.version.problem());
        for attempt in Record::read(db, exercise, student)?.attempts {
            let result = attempt.summary.filter(|it| is_judged(it) && it.grade.held.is_none());
            let verdict = result.as_ref().map(verdict_in_contest);
            let outcome = match verdict {
                None => RunOutcome::Pending,
                Some(Verdict::CompileError) => RunOutcome::Free,
                Some(Verdict::Accepted) => RunOutcome::Accepted,
                Some(_) => RunOutcome::Rejected,
            };
            let (submission, submitted) = (attempt.submission.id, attempt.submission.submitted);
            let millis = 1000 * (submitted - assignment.opens.unwrap_or_default()).max(0);
            let scores = result.map(|it| GroupScores::of(&it.grade, &groups)).unwrap_or_default();
            let scored = Run { contestant: 0, problem, millis, outcome, scores };
            runs.push(ContestRun { submission, submitted, verdict, scored });
        }
    }
    Ok(runs)
}

/// A run solves nothing if penalties take all that it earned.
fn verdict_in_contest(result: &Judgement) -> Verdict {
    let has_lost_all = !result.grade.penalties.is_empty() && GroupScores::of(&result.grade, &[]).total == 0.0;
    if result.verdict == Verdict::Accepted && has_lost_all { Verdict::WrongAnswer } else { result.verdict }
}
