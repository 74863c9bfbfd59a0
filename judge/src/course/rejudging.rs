//! Judges a problem's submissions again after an edit. The new results wait apart, and replace the old ones all at
//! once: as soon as the last is there or, for a preview, when staff have seen what they would change.

use rusqlite::Connection;
use serde::Serialize;

use super::accounts::Account;
use super::catalog::Catalog;
use super::database::Queries;
use super::refusal::{Outcome, Refusal};
use super::rejudge_effect::{self, Effect};
use super::reloading::CONFIG;
use super::state::Course;
use super::{log, submissions};
use crate::config::AssignmentKind;
use crate::model::text::{counted, visible};

#[derive(Serialize, utoipa::ToSchema)]
pub struct Rejudge {
    pub id: i64,
    pub problem: String,
    pub state: RejudgeState,
    /// How many submissions are still to be judged.
    pub waiting: i64,
    /// Empty until none is waiting.
    #[serde(flatten)]
    pub effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum RejudgeState {
    /// It will be applied as soon as it is done.
    Running,
    /// Nothing changes until it is applied.
    Preview,
    Applied,
    /// By staff, or by a later rejudge of the problem.
    Discarded,
}

#[derive(Clone, Copy, Default, serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(default)]
pub struct RejudgeOptions {
    /// Also runs the cases that have not changed.
    pub force: bool,
    /// Shows what would change, and changes nothing until the rejudge is applied.
    pub preview: bool,
}

impl Course {
    /// Takes in the latest edits first. Returns the rejudge's id.
    pub fn rejudge(&self, actor: &Account, problem: &str, options: RejudgeOptions) -> Outcome<i64> {
        self.reload(false)?;
        let catalog = self.catalog();
        if let Some(fault) = catalog.faults.get(problem).or(catalog.faults.get(CONFIG)) {
            return Err(Refusal::NotReady(format!("nothing was judged again. {}", fault.message)));
        }
        self.start_rejudge(&catalog, actor, problem, options)
    }

    /// Rejudges each problem that has results from before an edit, so that its grades can be given. A preview that is
    /// open, and a contest's results, are left for staff to decide.
    pub fn rejudge_stale(&self, actor: &Account, only: Option<&str>) -> Outcome<Vec<i64>> {
        self.reload_if_changed()?;
        let (catalog, mut ids) = (self.catalog(), Vec::new());
        let only = only.map(|name| catalog.assignment(name)).transpose()?;
        let wanted = catalog.problems.iter().filter(|(name, _)| only.is_none_or(|it| it.table.problems.contains(name)));
        for (name, version) in wanted.filter(|(name, _)| !catalog.is_in_contest(name)) {
            let look = |db: &_| Ok((submissions::has_stale(db, name, &version.digest)?, last_rejudge(db, name)?));
            match self.database.read(look)? {
                (false, _) | (true, Some((_, RejudgeState::Preview))) => {}
                (true, Some((id, RejudgeState::Running))) => ids.push(id),
                (true, _) => ids.push(self.start_rejudge(&catalog, actor, name, RejudgeOptions::default())?),
            }
        }
        Ok(ids)
    }

    fn start_rejudge(
        &self,
        catalog: &Catalog,
        actor: &Account,
        problem: &str,
        options: RejudgeOptions,
    ) -> Outcome<i64> {
        catalog.exercises_of(actor, problem)?;
        let id = self.database.write(|db| {
            last_rejudge(db, problem)?.iter().try_for_each(|(id, _)| close(db, *id, None))?;
            let sql = "INSERT INTO rejudges (problem, actor, is_forced, is_preview) VALUES (?, ?, ?, ?)";
            db.run(sql, (problem, &actor.id, options.force, options.preview))?;
            let id = db.last_insert_rowid();
            db.run(
                "INSERT INTO new_results (rejudge, submission) SELECT ?, id FROM submissions WHERE problem = ?",
                (id, problem),
            )?;
            apply_if_done(db, catalog, id).map(|()| id)
        })?;
        self.fill_line().map(|()| id)
    }

    pub fn rejudge_report(&self, id: i64) -> Outcome<Rejudge> {
        let mut report = self.database.read(|db| stored_report(db, id))?;
        if report.state == RejudgeState::Preview && report.waiting == 0 {
            let catalog = self.catalog();
            report.effect = self.database.try_out(|db| rejudge_effect::apply(db, &catalog, id, &report.problem))?;
        }
        Ok(report)
    }

    /// Applies a preview, or discards it.
    pub fn decide_rejudge(&self, actor: &Account, id: i64, is_applied: bool) -> Outcome<()> {
        let catalog = self.catalog();
        self.database.write(|db| {
            let Rejudge { problem, state, waiting, .. } = stored_report(db, id)?;
            let digest = catalog.problems.get(&problem).map(|version| &version.digest);
            let sql = "SELECT count(*) FROM new_results WHERE rejudge = ? AND problem_digest != ?";
            let cause = match state {
                RejudgeState::Preview if !is_applied => return close(db, id, None),
                RejudgeState::Preview if waiting > 0 => "is not done yet; wait for it",
                RejudgeState::Preview if db.count(sql, (id, digest))? > 0 => "is from before an edit; rejudge again",
                RejudgeState::Preview => return apply(db, &catalog, &actor.id, id, &problem),
                _ => "is not waiting for a decision; look at it again",
            };
            Err(Refusal::NotReady(format!("the rejudge of {} {cause}", visible(&problem))))
        })?;
        self.fill_line()
    }
}

impl Catalog {
    pub fn is_in_contest(&self, problem: &str) -> bool {
        let mut contests = self.assignments.iter().filter(|it| it.table.kind == AssignmentKind::Contest);
        contests.any(|contest| contest.table.problems.iter().any(|name| name == problem))
    }
}

pub fn last_rejudge(db: &Connection, problem: &str) -> Outcome<Option<(i64, RejudgeState)>> {
    let sql =
        "SELECT id, is_open, is_preview, effect IS NOT NULL FROM rejudges WHERE problem = ? ORDER BY id DESC LIMIT 1";
    db.first(sql, [problem], |row| Ok((row.get(0)?, state_of(row.get(1)?, row.get(2)?, row.get(3)?))))
}

fn state_of(is_open: bool, is_preview: bool, has_effect: bool) -> RejudgeState {
    match is_open {
        true if is_preview => RejudgeState::Preview,
        true => RejudgeState::Running,
        false if has_effect => RejudgeState::Applied,
        false => RejudgeState::Discarded,
    }
}

fn stored_report(db: &Connection, id: i64) -> Outcome<Rejudge> {
    let found =
        db.first("SELECT problem, is_open, is_preview, effect FROM rejudges WHERE id = ?", [id], |row| row.try_into())?;
    let (problem, is_open, is_preview, effect): (String, bool, bool, Option<String>) =
        found.ok_or_else(|| Refusal::NotFound(format!("there is no rejudge {id}; check its number")))?;
    Ok(Rejudge {
        state: state_of(is_open, is_preview, effect.is_some()),
        waiting: db.count("SELECT count(*) FROM new_results WHERE rejudge = ? AND NOT is_done", [id])?,
        effect: effect.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default(),
        id,
        problem,
    })
}

pub(super) fn apply_if_done(db: &Connection, catalog: &Catalog, id: i64) -> Outcome<()> {
    let sql = "SELECT problem, actor FROM rejudges WHERE id = ?1 AND is_open AND NOT is_preview
        AND NOT EXISTS (SELECT 1 FROM new_results WHERE rejudge = ?1 AND NOT is_done)";
    let done = db.first::<(String, String)>(sql, [id], |row| row.try_into())?;
    done.map_or(Ok(()), |(problem, actor)| apply(db, catalog, &actor, id, &problem))
}

fn apply(db: &Connection, catalog: &Catalog, actor: &str, id: i64, problem: &str) -> Outcome<()> {
    let count = db.count("SELECT count(*) FROM new_results WHERE rejudge = ?", [id])?;
    close(db, id, Some(&rejudge_effect::apply(db, catalog, id, problem)?))?;
    log::add(db, actor, format!("judged {} to {problem} again", counted(count as usize, "submission")))
}

/// With no effect, it is discarded. One that is closed stays as it is.
fn close(db: &Connection, id: i64, effect: Option<&Effect>) -> Outcome<()> {
    let effect = effect.map(serde_json::to_string).transpose()?;
    db.run("UPDATE rejudges SET is_open = 0, effect = ? WHERE id = ? AND is_open", (effect, id))?;
    db.run("DELETE FROM new_results WHERE rejudge = ?", [id]).map(drop)
}
