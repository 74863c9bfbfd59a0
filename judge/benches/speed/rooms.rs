//! An exam and a contest on the server of `server`, with their clients on the same two cores.
//!
//! In the exam, each student is a thread. It starts at a seeded moment within ten seconds, opens the problem, saves a
//! draft, and submits at a seeded moment of its clock's last minute. An open scoreboard does what its page does: it
//! reads its events, and asks for the clock every 45 seconds.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use crate::measure::{FEW_REPEATS, Row, median, median_pair, sized, time};
use crate::real_class::python_source;
use crate::server::http::Client;
use crate::server::{PROBLEM, course_with};

const EXAM_SECONDS: u64 = 75;
const CLOCK_INTERVAL: Duration = Duration::from_secs(45);

fn dates() -> String {
    let in_hours = |hours| Timestamp::now().round(jiff::Unit::Second).unwrap() + SignedDuration::from_hours(hours);
    format!("opens = {}\ncloses = {}", in_hours(-1), in_hours(5))
}

pub fn exam_rows() -> Vec<Row> {
    let count = sized(500);
    let (_workshop, _server, teacher, students) =
        course_with(count, &format!("kind = 'exam'\nduration = '{EXAM_SECONDS}s'\n{}", dates()));
    let sit = |(number, student): (usize, &Client)| {
        let mut random = fastrand::Rng::with_seed(number as u64);
        sleep(Duration::from_millis(random.u64(..10_000)));
        let started = Instant::now();
        let ends: Timestamp = student.post("/api/v1/assignments/hw/start", "").json()["ends"].as_str()?.parse().ok()?;
        (student.get(&format!("/problems/{PROBLEM}")).status == 200).then_some(())?;
        let opening = started.elapsed();
        (student.post(&format!("/problems/{PROBLEM}/draft"), "file_name=a.py&source=1").status == 204).then_some(())?;
        let before_end = Duration::from_millis(random.u64(1000..60_000));
        sleep(Duration::from_secs(EXAM_SECONDS).saturating_sub(started.elapsed() + before_end));
        let (sent, reply) = (Timestamp::now(), student.submit(PROBLEM, &python_source(number)));
        let id = (reply.status == 201).then(|| reply.id())?;
        let wait = time(|| _ = student.wait_for(id));
        Some((id, sent, ends, opening, wait))
    };
    let sittings: Vec<_> = scope(|scope| {
        let threads: Vec<_> = students.iter().enumerate().map(|it| scope.spawn(move || sit(it))).collect();
        threads.into_iter().filter_map(|thread| thread.join().unwrap()).collect()
    });
    let is_wrong = |&&(id, sent, ends, ..): &&(i64, Timestamp, Timestamp, Duration, Duration)| {
        let submission = teacher.wait_for(id);
        let submitted: Timestamp = submission["submitted"].as_str().unwrap().parse().unwrap();
        let is_timed_right = submitted <= ends && (submitted.as_second() - sent.as_second()).abs() <= 1;
        !(is_timed_right && submission["counts"] == true && submission["result"]["verdict"] == "AC")
    };
    let longest = |times: Vec<Duration>| format!("{:.2?}", times.into_iter().max().unwrap_or_default());
    vec![
        Row::failures(format!("Of {count} students in an exam, those refused anything"), count - sittings.len()),
        Row::failures(
            "Those whose work does not count by the time of its upload".into(),
            sittings.iter().filter(is_wrong).count(),
        ),
        Row::figure(
            "The longest from the start to the problem's page".into(),
            longest(sittings.iter().map(|it| it.3).collect()),
        ),
        Row::figure("The longest wait for a verdict".into(), longest(sittings.iter().map(|it| it.4).collect())),
    ]
}

pub fn scoreboard_rows() -> Vec<Row> {
    let (count, readers) = (sized(200), sized(1000));
    let (_workshop, _server, _, students) = course_with(sized(500), &format!("kind = 'contest'\n{}", dates()));
    let (sources, times, bytes) =
        (AtomicUsize::new(0), [(); 2].map(|()| std::sync::Mutex::new(Vec::new())), AtomicUsize::new(0));
    let judge_class = |with_readers: usize| {
        let is_over = AtomicBool::new(false);
        let mut streams: Vec<_> = students.iter().cycle().take(with_readers).map(open_scoreboard).collect();
        scope(|outer| {
            outer.spawn(|| read_scoreboards(&mut streams, &students, &is_over, &bytes));
            // The first event has the whole board, which a page has already.
            sleep(Duration::from_secs(3));
            let hand_in = |_| {
                let number = sources.fetch_add(1, Ordering::Relaxed);
                let submission = students[number % students.len()].judged(PROBLEM, &python_source(number));
                assert_eq!(submission["result"]["verdict"], "AC");
            };
            let took = time(|| scope(|inner| (0..count).for_each(|it| _ = inner.spawn(move || hand_in(it)))));
            times[usize::from(with_readers == 0)].lock().unwrap().push(took);
            is_over.store(true, Ordering::Relaxed);
        });
    };
    median_pair(FEW_REPEATS, || judge_class(readers), || judge_class(0));
    let [watched, alone] = times.map(|times| median(times.into_inner().unwrap()));
    vec![
        Row::time(format!("Judging {count} runs with {readers} open scoreboards, against none"), watched, alone, 1.1),
        Row::figure("What the scoreboards were sent".into(), format!("{} MB", bytes.into_inner() / 1_000_000)),
    ]
}

fn open_scoreboard(student: &Client) -> TcpStream {
    let mut stream = TcpStream::connect(student.address.trim_start_matches("http://")).unwrap();
    let headers: String = student.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    write!(stream, "GET /assignments/hw/scoreboard/events HTTP/1.1\r\nhost: localhost\r\n{headers}\r\n").unwrap();
    let mut status = [0; 12];
    stream.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
    stream.set_nonblocking(true).unwrap();
    stream
}

/// Once a second it takes what each has been sent, and some of them ask for the clock.
fn read_scoreboards(streams: &mut [TcpStream], students: &[Client], is_over: &AtomicBool, bytes: &AtomicUsize) {
    let (mut buffer, mut askers) = (vec![0; 1 << 20], students.iter().cycle());
    while !is_over.load(Ordering::Relaxed) {
        let started = Instant::now();
        for stream in streams.iter_mut() {
            while let Ok(count @ 1..) = stream.read(&mut buffer) {
                bytes.fetch_add(count, Ordering::Relaxed);
            }
        }
        for student in askers.by_ref().take(streams.len().div_ceil(CLOCK_INTERVAL.as_secs() as usize)) {
            student.get("/assignments/hw/clock").is(200);
        }
        sleep(Duration::from_secs(1).saturating_sub(started.elapsed()));
    }
}
