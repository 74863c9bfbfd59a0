//! Students' questions during an exam or a contest, the answers, and the staff's announcements.

use rusqlite::{Connection, Row};

use super::accounts::Account;
use super::catalog::Assignment;
use super::database::{Queries, now};
use super::refusal::{Outcome, Refusal};
use super::teams;

pub const MAX_TEXT: usize = 2000;
/// Of one student in one assignment.
const MAX_UNANSWERED: i64 = 5;

/// An announcement is one that nobody asked.
pub struct Question {
    pub id: i64,
    /// The problem's name, or empty.
    pub problem: String,
    pub asked: Option<Post>,
    pub answer: Option<Post>,
    /// All who take part read it and its answer.
    pub is_public: bool,
}

pub struct Post {
    /// An id. It is empty for a reader who may not know it.
    pub author: String,
    pub time: i64,
    pub text: String,
}

fn read(row: &Row) -> rusqlite::Result<Question> {
    let post = |first: usize| {
        let of = |author| Ok(Post { author, time: row.get(first + 1)?, text: row.get(first + 2)? });
        row.get::<_, Option<String>>(first)?.map(of).transpose() as rusqlite::Result<_>
    };
    Ok(Question { id: row.get(0)?, problem: row.get(1)?, is_public: row.get(2)?, asked: post(3)?, answer: post(6)? })
}

/// What `viewer` may read, the latest first.
pub fn list(db: &Connection, viewer: &Account, assignment: &Assignment) -> Outcome<Vec<Question>> {
    let own = teams::members(db, assignment, &viewer.id)?;
    let sql = "SELECT id, problem, is_public, asker, asked, question, answerer, answered, answer FROM questions
        WHERE assignment = ? AND (? OR is_public OR asker IN (SELECT value FROM json_each(?)))
        ORDER BY coalesce(answered, asked) DESC, id DESC";
    let mut all = db.all(sql, (&assignment.name, viewer.is_staff(), serde_json::to_string(&own)?), read)?;
    let posts = all.iter_mut().flat_map(|question| question.asked.iter_mut().chain(&mut question.answer));
    posts.filter(|post| !viewer.is_staff() && !own.contains(&post.author)).for_each(|post| post.author.clear());
    Ok(all)
}

pub fn unanswered(db: &Connection, assignment: &Assignment) -> Outcome<i64> {
    db.count("SELECT count(*) FROM questions WHERE assignment = ? AND answer IS NULL", [&assignment.name])
}

fn checked(text: &str) -> Outcome<String> {
    let text = text.trim().replace("\r\n", "\n");
    let is_sound = (1..=MAX_TEXT).contains(&text.chars().count());
    is_sound.then_some(text).ok_or_else(|| Refusal::Invalid(format!("write 1 to {MAX_TEXT} characters")))
}

/// A student's post is a question, and that of staff an announcement.
pub fn post(db: &Connection, author: &Account, assignment: &Assignment, problem: &str, text: &str) -> Outcome<()> {
    if !problem.is_empty() && !assignment.table.problems.iter().any(|name| name == problem) {
        return Err(Refusal::Invalid("choose one of this assignment's problems, or none".into()));
    }
    let sql = "SELECT count(*) FROM questions WHERE assignment = ? AND asker = ? AND answer IS NULL";
    if db.count(sql, [&assignment.name, &author.id])? >= MAX_UNANSWERED {
        let message = format!("you have {MAX_UNANSWERED} questions waiting; ask when one has been answered");
        return Err(Refusal::TooMany { message, retry_after_seconds: 60 });
    }
    let columns = if author.is_staff() { "answerer, answered, answer" } else { "asker, asked, question" };
    let sql = format!("INSERT INTO questions (assignment, problem, is_public, {columns}) VALUES (?, ?, ?, ?, ?, ?)");
    db.run(&sql, (&assignment.name, problem, author.is_staff(), &author.id, now(), checked(text)?)).map(drop)
}

/// It replaces any earlier answer. An announcement stays public.
pub fn answer(db: &Connection, actor: &Account, id: i64, text: &str, is_public: bool) -> Outcome<()> {
    let sql =
        "UPDATE questions SET answerer = ?, answered = ?, answer = ?, is_public = ? OR asker IS NULL WHERE id = ?";
    match db.run(sql, (&actor.id, now(), checked(text)?, is_public, id))? {
        0 => Err(Refusal::NotFound(format!("there is no question {id}; check its number"))),
        _ => Ok(()),
    }
}
