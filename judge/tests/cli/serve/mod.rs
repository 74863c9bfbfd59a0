//! `judge serve`, with a real server on loopback and a real database.

mod accounts;
mod browser;
mod campus;
mod ccs;
mod contests;
mod durability;
mod editing;
mod exams;
mod grades;
mod http;
mod lti;
mod marking;
mod nats;
mod roles;
mod rooms_in_browser;
mod secrecy;
mod similarity;
mod submitting;
mod term;
mod workers;

use std::io::{Cursor, Read};

use self::http::{Client, Reply, Server};
use crate::support::{Project, need, zip_of};

const RIGHT: &str = "print(2 * int(input()))";
/// It passes the sample, and one of the three hidden cases.
const HALF_RIGHT: &str = "n = int(input()); print(2 * n if n < 100 else 0)";
const WRONG: &str = "print(-1)";
const PASSWORD: &str = "a-long-password";

struct Site {
    // It ends before its folder is removed.
    server: Server,
    project: Project,
}

/// The problem `demo` doubles a number. `None` if Python is missing.
fn course(settings: &str) -> Option<Project> {
    let project = need("python3").then(Project::new)?;
    project.case("sample/1", "1\n", "2\n").case("secret/a", "7\n", "14\n");
    project.case("secret/b", "4040404\n", "8080808\n").case("secret/c", "5050505\n", "10101010\n");
    project.write("cases/demo/statement.md", "# Double it\n\nPrint $2n$.\n");
    configure(&project, settings);
    Some(project)
}

fn configure(project: &Project, settings: &str) {
    project.write("judge.toml", format!("timezone = 'UTC'\nsubmission.languages = ['python']\n{settings}"));
}

/// As a date in TOML or in a form.
fn in_hours(hours: i64) -> String {
    (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(hours)).strftime("%FT%T").to_string()
}

/// Each file's name and text.
fn unzipped(reply: &Reply) -> Vec<(String, String)> {
    let mut zip = zip::ZipArchive::new(Cursor::new(&reply.is(200).bytes)).unwrap();
    let read = |index| {
        let (mut file, mut text) = (zip.by_index(index).unwrap(), String::new());
        file.read_to_string(&mut text).unwrap();
        (String::from_utf8_lossy(file.name_raw()).into(), text)
    };
    (0..zip::ZipArchive::new(Cursor::new(&reply.bytes)).unwrap().len()).map(read).collect()
}

impl Site {
    fn of(project: Project, flags: &[&str]) -> Self {
        Self { server: Server::start(project.command(&[&["serve"], flags].concat())), project }
    }

    fn new(settings: &str) -> Option<Self> {
        course(settings).map(|project| Self::of(project, &[]))
    }

    fn restarted(self) -> Self {
        let Self { server, project } = self;
        drop(server);
        Self::of(project, &[])
    }

    fn accounts(&self, arguments: &[&str]) -> String {
        self.project.judge(&[&["accounts"], arguments].concat()).exits(0).stdout.trim().to_owned()
    }

    /// Makes an account, and returns the path of its link.
    fn invite(&self, id: &str, role: &str) -> String {
        let link = self.accounts(&["add", id, "--role", role, "--name", &format!("Sample {id}")]);
        link[link.find("/welcome/").expect(&link)..].into()
    }

    /// A new account, with a token.
    fn user(&self, id: &str, role: &str) -> Client {
        self.invite(id, role);
        self.token_of(id)
    }

    fn token_of(&self, id: &str) -> Client {
        self.server.with_token(&self.accounts(&["token", id]))
    }

    /// A new account, with a password and a session.
    fn browser_of(&self, id: &str, role: &str) -> Client {
        self.with_cookie_of(&self.server.anyone().post(&self.invite(id, role), &format!("password={PASSWORD}")))
    }

    fn with_cookie_of(&self, reply: &Reply) -> Client {
        self.server.anyone().with("cookie", reply.is(303).header("set-cookie").split(';').next().unwrap())
    }

    fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.project.path(".judge-data/judge.db")).unwrap()
    }
}
