//! Which grades go to the platforms. Each is the total in the assignment's `grades.csv`, and one that its student can
//! see here.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use rusqlite::Connection;

use super::outbox::{self, Recipient};
use super::unlinked;
use crate::class::gradebook::has_work;
use crate::config::AssignmentKind;
use crate::course::accounts::{self, Account};
use crate::course::catalog::{Assignment, Catalog};
use crate::course::database::{Queries, now};
use crate::course::exercise::Exercise;
use crate::course::refusal::{Outcome, Refusal};
use crate::course::state::Course;
use crate::lti::Score;
use crate::model::Bound;
use crate::policy::term::Part;
use crate::report::plain::points;
use crate::report::standings::{Row, Standings, is_held, waits_for_mark};

/// In seconds. After this, grades are worked out again though nothing seems to have changed.
const LONGEST_REST: i64 = 3600;

enum Grade {
    Send(Score),
    /// There is none for the moment, for this reason. What the platform has stays.
    Wait(&'static str),
    /// There is none, for this reason. What the platform was given is taken back.
    Withdraw(&'static str),
}

/// What spares reading a whole class's results again.
#[derive(Default)]
pub(super) struct Seen {
    course: Option<(i64, Edits)>,
    /// By name: a digest of what the grades came from, and until when time alone changes none.
    assignments: HashMap<String, (u64, i64)>,
}

/// It differs after any change by staff: the catalog's generation, the log's end, and the finished rejudges.
type Edits = (u64, i64, i64);

/// One assignment's.
#[derive(Default)]
struct Changes {
    scores: Vec<(Recipient, Option<Score>)>,
    withheld: BTreeMap<&'static str, usize>,
    good_until: i64,
}

impl Course {
    /// Puts each grade that has changed in the outbox.
    pub(super) fn fill_outbox(&self, seen: &mut Seen) -> Outcome<()> {
        let catalog = self.catalog();
        let sql =
            "SELECT count, (SELECT ifnull(max(id), 0) FROM log), (SELECT count(*) FROM rejudges WHERE NOT is_open)
            FROM revision";
        let counts = self.database.read(|db| db.first(sql, [], |row| row.try_into()))?;
        let (revision, logged, rejudged) = counts.unwrap_or_default();
        let edits = (catalog.generation, logged, rejudged);
        if seen.course == Some((revision, edits)) && seen.assignments.values().all(|(_, until)| now() <= *until) {
            return Ok(());
        }
        let mut before = std::mem::take(seen).assignments;
        for assignment in catalog.assignments.iter().filter(|assignment| !assignment.name.is_empty()) {
            let name = &assignment.name;
            let (digest, changes) = self.database.read(|db| {
                let recipients = outbox::recipients(db, name)?;
                if recipients.is_empty() {
                    return Ok((0, Changes { good_until: i64::MAX, ..Changes::default() }.into()));
                }
                let students = students_with_doubts(db)?;
                let digest = self.digest_of(db, (&catalog, assignment), &students, (edits, &recipients))?;
                let is_known = before.get(name).is_some_and(|(own, until)| *own == digest && now() <= *until);
                let changes = || self.changes(db, (&catalog, assignment), &students, recipients);
                Ok((digest, (!is_known).then(changes).transpose()?))
            })?;
            if let Some(Changes { scores, withheld, good_until }) = changes {
                if !scores.is_empty() {
                    let put = |db: &_| scores.iter().try_for_each(|(to, score)| outbox::put(db, name, to, *score));
                    self.database.write(put)?;
                }
                self.lms.withheld.lock().insert(name.clone(), withheld);
                before.insert(name.clone(), (digest, good_until));
            }
            seen.assignments.extend(before.remove_entry(name));
        }
        seen.course = Some((revision, edits));
        Ok(())
    }

    /// Standings are kept in memory, so work on one assignment costs the others little.
    fn digest_of(
        &self,
        db: &Connection,
        (catalog, assignment): (&Catalog, &Assignment),
        students: &[(Account, bool)],
        more: impl Hash,
    ) -> Outcome<u64> {
        let (mut digest, exercises) = (DefaultHasher::new(), Vec::from_iter(catalog.exercises_in(assignment)));
        // Whoever ends a released exam early sees their marks.
        let sql = "SELECT count(finished) FROM sittings WHERE assignment = ?";
        (more, db.count(sql, [&assignment.name])?).hash(&mut digest);
        for (student, is_in_doubt) in students {
            for it in self.standings(db, student, &exercises)?.iter() {
                let scores = [it.score, it.score_without_marks].map(|score| score.map(f64::to_bits));
                (is_in_doubt, it.attempts, it.last_judged, it.counted, it.is_waiting, scores).hash(&mut digest);
            }
        }
        Ok(digest.finish())
    }

    fn changes(
        &self,
        db: &Connection,
        (catalog, assignment): (&Catalog, &Assignment),
        students: &[(Account, bool)],
        recipients: Vec<Recipient>,
    ) -> Outcome<Changes> {
        let mut changes = Changes { good_until: now() + LONGEST_REST, ..Changes::default() };
        let results = match catalog.grades(db, Some(assignment)) {
            Err(Refusal::NotReady(_)) => {
                changes.withheld.insert("with a problem that cannot be loaded", recipients.len());
                return Ok(changes);
            }
            results => results?,
        };
        let (standings, wanted) = (Standings::of(&results), outbox::wanted(db, &assignment.name)?);
        let rows: HashMap<_, _> = standings.rows.iter().map(|row| (&row.student.id, row)).collect();
        let students: HashMap<_, _> = students.iter().map(|student| (&student.0.id, student)).collect();
        let exercises = Vec::from_iter(catalog.exercises_in(assignment));
        for recipient in recipients {
            let grade = match students.get(&recipient.account).zip(rows.get(&recipient.account)) {
                Some((student, row)) => self.grade(db, &exercises, student, row, &mut changes.good_until)?,
                None => Grade::Withdraw("of staff"),
            };
            if let Grade::Wait(reason) | Grade::Withdraw(reason) = grade {
                *changes.withheld.entry(reason).or_default() += 1;
            }
            match (grade, wanted.get(&recipient.cell)) {
                (Grade::Send(score), old) if old != Some(&Some(score)) => changes.scores.push((recipient, Some(score))),
                (Grade::Withdraw(_), Some(Some(_))) => changes.scores.push((recipient, None)),
                _ => {}
            }
        }
        Ok(changes)
    }

    /// It brings `good_until` forward to the student's next date.
    fn grade(
        &self,
        db: &Connection,
        exercises: &[Exercise],
        (student, is_in_doubt): &(Account, bool),
        row: &Row,
        good_until: &mut i64,
    ) -> Outcome<Grade> {
        let (now, standings) = (now(), self.standings(db, student, exercises)?);
        let (mut is_hidden, mut has_unseen_marks, mut is_over, mut submitted) = (false, false, true, None);
        for ((exercise, standing), work) in exercises.iter().zip(&*standings).zip(row.judged()) {
            let (Exercise { assignment, catalog, .. }, terms) = (exercise, exercise.terms(db, student)?);
            let dates = [assignment.opens, terms.deadline, terms.timing.closes].into_iter().flatten();
            *good_until = dates.filter(|date| now <= *date).fold(*good_until, i64::min);
            if standing.is_excused {
                continue;
            }
            let needs_release = assignment.table.kind != AssignmentKind::Homework && !terms.is_released;
            is_hidden |= needs_release || !terms.show_hidden.has_score() || !assignment.is_visible_to_students(now);
            has_unseen_marks |= !terms.is_released && standing.score != standing.score_without_marks;
            is_over &= Part::without_work(terms.dates(), now) == Part::Missing;
            let time = work.student.as_ref().and_then(|it| it.submitted);
            submitted = submitted.max(time.and_then(|it| it.time.in_seconds(&catalog.zone, Bound::First)));
        }
        let maximum = row.max_total();
        Ok(match row.total() {
            _ if row.counted().next().is_none() => Grade::Withdraw("excused"),
            _ if !has_work(row) && !is_over => Grade::Withdraw("not handed in yet"),
            _ if !has_work(row) && *is_in_doubt => Grade::Wait("of students who may have another account here"),
            _ if row.counted().any(is_held) => Grade::Withdraw("held"),
            _ if row.counted().any(waits_for_mark) => Grade::Withdraw("not marked"),
            _ if is_hidden => Grade::Withdraw("not released"),
            None => Grade::Wait("to be judged, or rejudged after an edit"),
            _ if has_unseen_marks => Grade::Wait("with marks that are not released"),
            _ if maximum <= 0.0 => Grade::Withdraw("out of no points"),
            Some(total) => {
                Grade::Send(Score { given: points(total, maximum), maximum: points(maximum, maximum), submitted })
            }
        })
    }
}

/// Each with whether their work may lie in an account that they have yet to link. They must not get a 0 for that.
fn students_with_doubts(db: &Connection) -> Outcome<Vec<(Account, bool)>> {
    let sql = "SELECT EXISTS (SELECT 1 FROM accounts WHERE role = 'student' AND NOT is_disabled
        AND id NOT IN (SELECT account FROM lti_identities)
        AND (EXISTS (SELECT 1 FROM submissions WHERE account = accounts.id)
            OR EXISTS (SELECT 1 FROM decisions WHERE account = accounts.id)))";
    let has_unlinked_work = db.count(sql, [])? > 0;
    let clashing: HashSet<_> = unlinked::students(db)?.into_iter().flat_map(|it| it.clashes).collect();
    let with_doubt = |student: Account| {
        let is_in_doubt = has_unlinked_work && !student.has_come_by_lms || clashing.contains(&student.id);
        (student, is_in_doubt)
    };
    Ok(accounts::students(db)?.into_iter().map(with_doubt).collect())
}
