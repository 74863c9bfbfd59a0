//! `judge serve -j 2` on the 50 cases and the Python sources of `real_class`, with its clients on the same two cores.
//!
//! A verdict's time runs from the start of the upload to the last event. Students sign in through their links, and use
//! their sessions. In the rush, each of 500 threads submits and follows its events, while one more loads pages as the
//! other 500 students. Stored submissions are copies of real ones, made in SQL.

#[path = "../../tests/cli/serve/http.rs"]
#[allow(dead_code)]
pub mod http;
#[path = "../../tests/cli/serve/nats.rs"]
pub mod nats;

use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Barrier, Mutex};
use std::thread::{scope, sleep};
use std::time::Duration;

use self::http::{Client, Server};
use crate::measure::{Row, median, median_pair, peak_kib, sized, time};
use crate::real_class::{PATH, python_source, with_cases};
use crate::workshop::Workshop;

pub const PROBLEM: &str = "cases";
const LIMIT: Duration = Duration::from_secs(1);
const QUICK_PAGE: Duration = Duration::from_millis(100);
const MAX_MIB: u64 = 200;

pub fn judge(workshop: &Workshop, arguments: &[&str]) -> Command {
    let mut command = workshop.judge(arguments);
    command.env("PATH", PATH);
    command
}

fn start(workshop: &Workshop) -> Server {
    Server::start(judge(workshop, &["serve", "-j", "2"]))
}

/// A running course with a teacher, and this many students who are signed in.
fn course(students: usize) -> (Workshop, Server, Client, Vec<Client>) {
    course_with(students, "")
}

/// `keys` are those of its one assignment, `hw`.
pub fn course_with(students: usize, keys: &str) -> (Workshop, Server, Client, Vec<Client>) {
    let workshop = with_cases();
    workshop.write("cases/problem.toml", "time_limit = '1s'\nhidden = ['1*', '2*', '3*', '4*']");
    workshop
        .write("judge.toml", format!("[assignments.hw]\nproblems = ['{PROBLEM}']\nmax_submissions = 100000\n{keys}"));
    workshop
        .write("roster.csv", (0..students).fold("id,name\n".to_owned(), |all, n| all + &format!("s{n},Sample {n}\n")));
    assert!(judge(&workshop, &["accounts", "import", "roster.csv", "--out", "links.csv"]).status().unwrap().success());
    let mut add = judge(&workshop, &["accounts", "add", "t", "--role", "teacher"]);
    let links = String::from_utf8(add.stdout(std::process::Stdio::piped()).output().unwrap().stdout).unwrap()
        + &std::fs::read_to_string(workshop.path("links.csv")).unwrap();
    let server = start(&workshop);
    let sign_in = |line: &str| {
        let reply = server.anyone().post(&line[line.find("/welcome/")?..], "password=a-long-password");
        Some(server.anyone().with("cookie", reply.is(303).header("set-cookie").split(';').next()?))
    };
    let mut all: Vec<_> = links.lines().filter_map(sign_in).collect();
    let teacher = all.remove(0);
    (workshop, server, teacher, all)
}

fn accepted(student: &Client, source: &str) {
    assert_eq!(student.judged(PROBLEM, source)["result"]["verdict"], "AC");
}

pub fn idle_rows() -> Vec<Row> {
    let (workshop, _server, _, students) = course(2);
    let count = AtomicUsize::new(0);
    let source = || python_source(3 * count.fetch_add(1, Ordering::Relaxed));
    let run = || {
        workshop.write("main.py", source());
        assert!(judge(&workshop, &["run", "main.py", "-j", "2"]).status().unwrap().success());
    };
    let (served, ran) = median_pair(15, || accepted(&students[0], &source()), run);
    (0..10).for_each(|_| _ = students[1].submit(PROBLEM, "while True: pass").id());
    let beside_loops = (0..10).map(|round| {
        sleep(LIMIT + LIMIT * round / 10);
        time(|| accepted(&students[0], &source()))
    });
    let delay = beside_loops.max().unwrap().saturating_sub(served);
    vec![
        Row::time("From upload to verdict, against `judge run`".into(), served, ran, 1.25),
        Row::time("The longest of 10 delays by ten endless loops, against the limit".into(), delay, LIMIT, 1.0),
    ]
}

/// Loads pages as each of `students` in turn, while `goes_on` says so.
fn slowest_percent(students: &[Client], goes_on: impl Fn(usize) -> bool) -> Duration {
    let pages = ["/".to_owned(), format!("/problems/{PROBLEM}"), "/submissions".to_owned()];
    let load = |(index, student): (usize, &Client)| {
        sleep(Duration::from_millis(20));
        time(|| _ = student.get(&pages[index % pages.len()]).is(200))
    };
    let mut times: Vec<_> =
        students.iter().cycle().enumerate().take_while(|(index, _)| goes_on(*index)).map(load).collect();
    times.sort();
    times[times.len() * 99 / 100]
}

pub fn rush_rows() -> Vec<Row> {
    let count = sized(500);
    let (workshop, server, _, students) = course(2 * count);
    let (submitting, reading) = students.split_at(count);
    let idle = slowest_percent(reading, |index| index < 300);
    let (start, is_over, failures) = (Barrier::new(count), AtomicBool::new(false), AtomicUsize::new(0));
    let hand_in = |number: usize| {
        start.wait();
        let reply = submitting[number].submit(PROBLEM, &python_source(number));
        let is_right = reply.status == 201 && submitting[number].wait_for(reply.id())["result"]["verdict"] == "AC";
        failures.fetch_add(usize::from(!is_right), Ordering::Relaxed);
    };
    let (served, busy) = scope(|outer| {
        let busy = outer.spawn(|| slowest_percent(reading, |_| !is_over.load(Ordering::Relaxed)));
        let served = time(|| scope(|inner| (0..count).for_each(|number| _ = inner.spawn(move || hand_in(number)))));
        is_over.store(true, Ordering::Relaxed);
        (served, busy.join().unwrap())
    });
    let peak = peak_kib(server.process.id()).unwrap();
    drop(server);
    workshop.remove_folder("cache");
    (0..count).for_each(|number| workshop.write(&format!("class/s{number}/main.py"), python_source(number)));
    let graded = time(|| assert!(judge(&workshop, &["grade", "class", "-j", "2"]).status().unwrap().success()));
    let most = QUICK_PAGE.div_duration_f64(idle).floor().max(5.0);
    vec![
        Row::time(format!("{count} students at once, against `judge grade`"), served, graded, 1.2),
        Row::failures("Refused, lost or wrong among them".into(), failures.into_inner()),
        Row::time("A page's 99th percentile meanwhile, against idle".into(), busy, idle, most),
        Row::memory("The server's process meanwhile".into(), peak, MAX_MIB),
    ]
}

pub fn stored_rows() -> Vec<Row> {
    let count = sized(1000);
    let courses = [10, 100].map(|each| {
        let (workshop, server, teacher, students) = course(2);
        students[0].judged(PROBLEM, "print(0)");
        drop(server);
        copy_submissions(&workshop, count, each);
        let server = start(&workshop);
        let [teacher, student] = [teacher, students[1].clone()].map(|mut client| {
            client.address.clone_from(&server.address);
            client
        });
        (time(|| _ = teacher.get("/staff").is(200)), workshop, server, [student, teacher])
    });
    let (problem, of_class) = (format!("/problems/{PROBLEM}"), format!("/staff/problems/{PROBLEM}"));
    let pages = ["/", &problem, "/submissions/3", "/submissions", "/staff", "/staff/class?assignment=hw", &of_class];
    let row = |(index, page): (usize, &&str)| {
        let load = |course: usize| time(|| _ = courses[course].3[usize::from(index >= 3)].get(page).is(200));
        let (many, few): (Vec<_>, Vec<_>) = (0..51).map(|_| (load(1), load(0))).unzip();
        Row::time(format!("`{page}` with {} submissions, against a tenth", 100 * count), median(many), median(few), 1.5)
    };
    let mut rows: Vec<_> = pages.iter().enumerate().map(row).collect();
    let (first_page, _, server, [_, teacher]) = &courses[1];
    rows.push(Row::figure("The first staff page after a start".into(), format!("{first_page:.2?}")));
    rows.push(Row::figure(
        "grades.csv".into(),
        format!("{:.2?}", time(|| _ = teacher.get("/api/v1/grades.csv").is(200))),
    ));
    rows.push(Row::memory("The server's process after these".into(), peak_kib(server.process.id()).unwrap(), MAX_MIB));
    rows
}

/// Gives each of `students` `each` copies of the first submission. The copy with the id 3 is that of `s1`.
fn copy_submissions(workshop: &Workshop, students: usize, each: usize) {
    let numbers =
        |count: usize| format!("WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {count})");
    let sql = format!(
        "BEGIN;
        {} INSERT OR IGNORE INTO accounts (id, name, role) SELECT 's' || i, 'Sample ' || i, 'student' FROM n;
        {} INSERT INTO submissions
            (account, uploader, assignment, problem, submitted, content_digest, needs_judging, summary, problem_digest)
            SELECT 's' || (i % {students}), 's' || (i % {students}), assignment, problem, submitted, content_digest, 0,
                summary, problem_digest FROM n, submissions WHERE id = 1 ORDER BY i;
        INSERT INTO results SELECT id, judgement, runs FROM submissions, results WHERE id > 1 AND submission = 1;
        INSERT INTO files SELECT id, name, content FROM submissions, files WHERE id > 1 AND submission = 1;
        COMMIT",
        numbers(students),
        numbers(students * each),
    );
    rusqlite::Connection::open(workshop.path(".judge-data/judge.db")).unwrap().execute_batch(&sql).unwrap();
}

/// Four students submit without a pause, and the server is killed after a seeded time of up to a second.
pub fn kill_rows() -> Vec<Row> {
    let (kills, (workshop, mut server, mut teacher, mut students)) = (sized(100), course(4));
    let (acknowledged, mut random) = (Mutex::new(Vec::new()), fastrand::Rng::with_seed(1));
    for _ in 0..kills {
        scope(|scope| {
            for (number, student) in students.iter().enumerate() {
                let acknowledged = &acknowledged;
                scope.spawn(move || {
                    let replies = std::iter::repeat_with(|| student.submit(PROBLEM, &python_source(number)));
                    let replies = replies.take_while(|reply| reply.status != 0).filter(|reply| reply.status == 201);
                    replies.for_each(|reply| acknowledged.lock().unwrap().push(reply.id()));
                });
            }
            sleep(Duration::from_millis(random.u64(5..1000)));
            server.process.kill().unwrap();
        });
        server = start(&workshop);
        students.iter_mut().chain([&mut teacher]).for_each(|client| client.address.clone_from(&server.address));
    }
    let (ids, database) = (
        acknowledged.into_inner().unwrap(),
        rusqlite::Connection::open(workshop.path(".judge-data/judge.db")).unwrap(),
    );
    let results =
        |id: i64| database.query_row("SELECT count(*) FROM results WHERE submission = ?", [id], |row| row.get(0));
    let is_wrong = |id: &&i64| teacher.wait_for(**id)["result"]["verdict"] != "AC" || results(**id) != Ok(1);
    let repeated = ids.len() - std::collections::HashSet::<&i64>::from_iter(&ids).len();
    let work = format!("Of {} acknowledged across {kills} kills, those without one right result", ids.len());
    vec![Row::failures(work, ids.iter().filter(is_wrong).count() + repeated)]
}
