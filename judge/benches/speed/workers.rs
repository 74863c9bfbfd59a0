//! `judge serve --queue` with real workers and a real `nats-server`, all on the same two cores.
//!
//! Each student is a thread, which submits and follows its events. A worker's programs that only wait are a C program
//! that sleeps, on one case.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{scope, sleep};
use std::time::Duration;

use crate::measure::{FEW_REPEATS, Row, median_pair, sized, time};
use crate::real_class::python_source;
use crate::server::http::{Client, Server};
use crate::server::nats::{self, Nats, Process, metric};
use crate::server::{PROBLEM, course_with, judge};
use crate::workshop::Workshop;

const SLEEP: Duration = Duration::from_secs(3);

struct Course {
    server: Server,
    nats: Option<Nats>,
    url: String,
    teacher: Client,
    students: Vec<Client>,
    workshop: Workshop,
}

impl Course {
    /// `prepare` may change the problem.
    fn new(students: usize, prepare: impl FnOnce(&Workshop)) -> Self {
        let (workshop, server, mut teacher, mut students) = course_with(students, "");
        drop(server);
        prepare(&workshop);
        let nats = Nats::start(&workshop.path("store"), None, &[]);
        let server = Server::start(judge(&workshop, &["serve", "-j", "2", "--queue", &nats.url()]));
        students.iter_mut().chain([&mut teacher]).for_each(|client| client.address.clone_from(&server.address));
        Self { url: nats.url(), nats: Some(nats), server, teacher, students, workshop }
    }

    fn worker(&self, cores: &str) -> Process {
        Process(judge(&self.workshop, &["worker", "--queue", &self.url, "-j", cores]).spawn().unwrap())
    }

    fn workers(&self, count: usize, cores: &str) -> Vec<Process> {
        let workers = Vec::from_iter((0..count).map(|_| self.worker(cores)));
        while metric(&self.teacher, "workers") < count as u64 {
            sleep(Duration::from_millis(50));
        }
        workers
    }
}

/// Each student's score.
fn hand_in(students: &[Client], file: &str, source: impl Fn(usize) -> String + Sync) -> Vec<Option<f64>> {
    let (path, source) = (&format!("/api/v1/problems/{PROBLEM}/submissions"), &source);
    let score = |(number, student): (usize, &Client)| {
        let id = student.upload(path, &[("files", file, source(number).as_bytes())]).id();
        student.wait_for(id)["result"]["score"].as_f64()
    };
    scope(|scope| {
        let threads = Vec::from_iter(students.iter().enumerate().map(|it| scope.spawn(move || score(it))));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn without_nats() -> Option<Vec<Row>> {
    nats::program().is_none().then(|| vec![Row::unmeasured("The queue".into(), "nats-server is not installed")])
}

fn cpu_of(pid: u32) -> Duration {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let ticks = stat.rsplit(')').next().unwrap().split_whitespace().skip(11).take(2);
    Duration::from_millis(10 * ticks.map(|count| count.parse::<u64>().unwrap()).sum::<u64>())
}

pub fn class_rows() -> Vec<Row> {
    without_nats().unwrap_or_else(|| {
        let count = sized(100);
        let (course, (_workshop, _server, _, alone)) = (Course::new(count, |_| ()), course_with(count, ""));
        let (_workers, rounds) = (course.workers(2, "1"), AtomicUsize::new(0));
        let class = |students: &[Client]| {
            let first = count * rounds.fetch_add(1, Ordering::Relaxed);
            assert_eq!(hand_in(students, "main.py", |number| python_source(first + number)), vec![Some(100.0); count]);
        };
        let before = cpu_of(course.server.process.id());
        let (queued, own) = median_pair(FEW_REPEATS, || class(&course.students), || class(&alone));
        let each = (cpu_of(course.server.process.id()) - before) / metric(&course.teacher, "results_total") as u32;
        vec![
            Row::time(
                format!("{count} students through the queue, against the server's own workers"),
                queued,
                own,
                1.15,
            ),
            Row::failures(
                "Fetches of the problem past one a worker".into(),
                metric(&course.teacher, "worker_fetches").abs_diff(2) as usize,
            ),
            Row::figure("The server's CPU time for a submission and its events".into(), format!("{each:.1?}")),
        ]
    })
}

pub fn waiting_rows() -> Vec<Row> {
    without_nats().unwrap_or_else(|| {
        let (count, rounds) = (sized(64), 10);
        let course = Course::new(count * rounds, |workshop| {
            workshop.remove_folder("cases");
            workshop.write_case(1, "", "");
            workshop.write("cases/problem.toml", "time_limit = '10s'");
        });
        let source = |seconds: u64| format!("#include <unistd.h>\nint main(void) {{ sleep({seconds}); }}\n");
        let _workers = course.workers(count, "1");
        let judge_all = |students| {
            assert!(hand_in(students, "main.c", |_| source(SLEEP.as_secs())).iter().all(|it| *it == Some(100.0)))
        };
        // The program is built, and each worker has the problem.
        judge_all(&course.students[..1]);
        judge_all(&course.students[..count]);
        let busy = (SLEEP * rounds as u32).div_duration_f64(time(|| judge_all(&course.students)));
        vec![Row::share(format!("The time for which {count} workers that only wait are busy"), busy, 0.9)]
    })
}

/// Until the class is judged, a seeded choice among three workers and the queue is killed every second or so.
pub fn kill_rows() -> Vec<Row> {
    without_nats().unwrap_or_else(|| {
        let (count, is_over) = (sized(100), AtomicBool::new(false));
        let mut course = Course::new(count, |_| ());
        let source = |number| if number % 3 == 0 { format!("print({number})") } else { python_source(number) };
        let (mut workers, mut nats) = (course.workers(3, "1"), course.nats.take());
        let undisturbed = hand_in(&course.students, "main.py", source);
        let kill = || {
            let (mut random, mut kills) = (fastrand::Rng::with_seed(1), 0);
            while !is_over.load(Ordering::Relaxed) {
                sleep(Duration::from_millis(random.u64(200..2500)));
                match workers.get_mut(random.usize(..4)) {
                    Some(worker) => *worker = course.worker("1"),
                    None => {
                        let (port, store) = (nats.take().map(|it| it.port), format!("store-{}", random.u8(..3)));
                        nats = Some(Nats::start(&course.workshop.path(&store), port, &[]));
                    }
                }
                kills += 1;
            }
            kills
        };
        let (scores, kills) = scope(|scope| {
            let killer = scope.spawn(kill);
            let scores = hand_in(&course.students, "main.py", source);
            is_over.store(true, Ordering::Relaxed);
            (scores, killer.join().unwrap())
        });
        let differing = scores.iter().zip(&undisturbed).filter(|(one, other)| one.is_none() || one != other).count();
        vec![Row::failures(
            format!("Of {count} grades across {kills} kills of workers and the queue, those that differ"),
            differing,
        )]
    })
}
