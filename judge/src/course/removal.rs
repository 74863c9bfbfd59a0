//! Removes a student, with all that the database holds of them.

use rusqlite::Connection;

use super::accounts::Account;
use super::database::{Queries, references_to};
use super::log;
use super::refusal::{Outcome, Refusal};

/// They must be disabled first, so that one mistyped id cannot do it. Returns how many submissions went.
pub fn remove(db: &Connection, actor: &str, student: &Account, takes_team_work: bool) -> Outcome<usize> {
    let id = &student.id;
    let submissions = db.count("SELECT count(*) FROM submissions WHERE account = ?", [id])?;
    let mates = db.count("SELECT count(*) FROM teammates WHERE account = ?1 AND mate != ?1", [id])?;
    let for_others = db.count("SELECT count(*) FROM submissions WHERE uploader = ?1 AND account != ?1", [id])?
        + db.count("SELECT count(*) FROM questions WHERE answerer = ?", [id])?;
    if student.is_staff() || for_others > 0 {
        return Err(Refusal::Invalid(format!(
            "{id} is or was on the staff, whose part in others' grades must stay; disable them"
        )));
    } else if db.count("SELECT count(*) FROM lti_members WHERE account = ?", [id])? > 0 {
        return Err(Refusal::Invalid(format!(
            "{id} is on a platform's roster, so they would come back with no work, and get a 0 there; \
             take them out of that course and read the roster, or disconnect it on the page LMS"
        )));
    } else if !student.is_disabled {
        return Err(Refusal::Invalid(format!(
            "this cannot be undone, so first disable them: judge accounts disable {id}"
        )));
    } else if submissions > 0 && mates > 0 && !takes_team_work {
        let advice = "set their teammates' scores first, and then give --with-team-work";
        return Err(Refusal::Invalid(format!("what {id} submitted may give a team its grade; {advice}")));
    }
    db.run(
        "UPDATE accounts SET revision = revision + 1 WHERE id IN (SELECT mate FROM teammates WHERE account = ?)",
        [id],
    )?;
    db.run("UPDATE decisions SET chosen = NULL WHERE chosen IN (SELECT id FROM submissions WHERE account = ?)", [id])?;
    db.run("DELETE FROM log WHERE actor = ?", [id])?;
    for list in ["moved", "verdicts", "ranks"] {
        let sql = "UPDATE rejudges SET effect = json_set(effect, ?1, json((SELECT json_group_array(json(value))
            FROM json_each(effect, ?1) WHERE value ->> 'user' != ?2))) WHERE effect IS NOT NULL";
        db.run(sql, (format!("$.{list}"), id))?;
    }
    db.pragma_update(None, "defer_foreign_keys", true)?;
    delete(db, "accounts", "id = ?1", id)?;
    db.run("UPDATE revision SET count = count + 1", [])?;
    log::add(db, actor, "removed a student, with all their data".into()).map(|()| submissions as usize)
}

/// Also deletes every row that refers to those, so a new table needs nothing here.
fn delete(db: &Connection, table: &str, condition: &str, id: &str) -> Outcome<()> {
    for (other, column) in references_to(db, table)? {
        let key =
            db.first("SELECT name FROM pragma_table_info(?) WHERE pk = 1", [table], |row| row.get::<_, String>(0))?;
        delete(
            db,
            &other,
            &format!("{column} IN (SELECT {} FROM {table} WHERE {condition})", key.unwrap_or_default()),
            id,
        )?;
    }
    db.run(&format!("DELETE FROM {table} WHERE {condition}"), [id]).map(drop)
}
