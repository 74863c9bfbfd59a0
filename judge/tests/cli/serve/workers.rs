//! `judge serve --queue` and `judge worker`, on a real `nats-server`.

use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::StreamExt;
use serde_json::{Value, json};

use super::nats::{self, Nats, Process, metric};
use super::{Client, HALF_RIGHT, RIGHT, Site, WRONG, configure, course, zip_of};
use crate::support::processes::wait_until;
use crate::support::{Project, need, skip};

/// The queue, and an empty folder for it and the workers.
fn queue(flags: &[&str]) -> Option<(Nats, Project)> {
    if nats::program().is_none() {
        skip("`nats-server` is not installed");
        return None;
    }
    let elsewhere = Project::new();
    Some((Nats::start(&elsewhere.path("store"), None, flags), elsewhere))
}

fn worker(elsewhere: &Project, url: &str, flags: &[&str]) -> Command {
    let mut command = elsewhere.command(&[&["worker", "--queue", url, "-j", "1"], flags].concat());
    command.stdout(Stdio::null());
    command
}

fn started(mut command: Command) -> Process {
    Process(command.spawn().unwrap())
}

fn score(submission: &Value) -> f64 {
    submission["result"]["score"].as_f64().unwrap_or_else(|| panic!("{submission}"))
}

#[test]
fn a_class_gets_the_same_grades_while_workers_and_the_queue_are_killed() {
    let (Some(project), Some((mut nats, elsewhere))) = (course(""), queue(&[])) else { return };
    let (url, sources) = (nats.url(), [RIGHT, HALF_RIGHT, WRONG, "def", "raise SystemExit(3)"]);
    let source =
        |number: usize| format!("import time; time.sleep(0.1)  # {number}\n{}", sources[number % sources.len()]);
    (0..15).for_each(|number| _ = project.write(format!("class/s{number}/main.py"), source(number)));
    let graded = project.judge_with_report("grade", &["class"]).report["results"].as_array().unwrap().clone();
    let site = Site::of(project, &["--queue", &url]);
    let teacher = site.user("t1", "teacher");
    let ids = Vec::from_iter(
        (0..15).map(|number| site.user(&format!("s{number}"), "student").submit("demo", &source(number)).id()),
    );
    assert_eq!(metric(&teacher, "results_total"), 0);

    let (mut workers, mut random) =
        ([(); 2].map(|()| started(worker(&elsewhere, &url, &[]))), fastrand::Rng::with_seed(1));
    for (round, done) in [1, 3, 6, 8].into_iter().enumerate() {
        wait_until("more is judged", || metric(&teacher, "results_total") >= done);
        std::thread::sleep(Duration::from_millis(random.u64(..300)));
        workers[random.usize(..2)] = started(worker(&elsewhere, &url, &[]));
        // The second time, it comes back with nothing.
        if round % 2 == 0 {
            let port = nats.port;
            drop(nats);
            nats = Nats::start(&elsewhere.path(if round == 0 { "store" } else { "empty" }), Some(port), &[]);
        }
    }
    for submission in ids.into_iter().map(|id| teacher.wait_for(id)) {
        let (own, expected) =
            (&submission["result"], graded.iter().find(|it| it["submission"] == submission["user"]).unwrap());
        assert_eq!((&own["verdict"], &own["score"]), (&expected["verdict"], &expected["score"]));
    }
    assert_eq!([metric(&teacher, "results_total"), metric(&teacher, "errors_total")], [15, 0]);
}

#[test]
fn a_worker_gets_all_that_a_problem_needs_once_and_hides_it_from_programs() {
    let (Some(project), Some((nats, elsewhere))) = (course("libraries = ['lib']"), queue(&[])) else { return };
    project.write("lib/doubling.py", "def twice(n): return 2 * n");
    project.write("tools/any.py", "import sys; sys.exit(0 if open(sys.argv[2]).read().strip() else 1)");
    project
        .write("cases/any/problem.toml", "checker = '../../tools/any.py'\nprotocol = 'testlib'")
        .write("cases/any/1.in", "")
        .write("cases/any/1.ans", "1");
    project.script("real/given/table", "").write("real/given/table", "No program");
    std::fs::create_dir(project.path("real/given/empty")).unwrap();
    std::os::unix::fs::symlink("real", project.path("linked")).unwrap();
    project.problem("include = ['../../linked/given']");
    project.write("cases/zipped.zip", zip_of(&[("1.in", b"4"), ("1.ans", b"8")]));
    let (site, _worker) = (
        Site::of(project, &["--queue", &nats.url(), "--time-limit", "3s"]),
        started(worker(&elsewhere, &nats.url(), &[])),
    );
    let (student, teacher) = (site.user("s1", "student"), site.user("t1", "teacher"));
    let with_library = "from doubling import twice; print(twice(int(input())))";
    let looking = format!(
        "import glob; print(len(glob.glob('{}/**/*.ans', recursive=True, include_hidden=True)) + 8)",
        elsewhere.temp_dir().display()
    );
    // The last is too long for one message.
    let long = format!("{RIGHT}\n{}", "# A comment\n".repeat(100_000));
    for (problem, python) in [("demo", with_library), ("any", "print(5)"), ("zipped", &looking), ("demo", &long)] {
        let submission = student.judged(problem, python);
        assert_eq!(
            (score(&submission), &submission["result"]["limits"]["time_ms"]),
            (100.0, &json!(3000.0)),
            "{problem}"
        );
    }
    teacher.get("/staff/workers").says("\"Judged\">4<");
    configure(&site.project, "libraries = ['lib']\ntitle = 'Another'");
    teacher.post("/api/v1/problems/demo/rejudge?force=true", "").is(200);
    wait_until("the worker has said so", || {
        metric(&teacher, "worker_jobs") == 0 && metric(&teacher, "worker_fetches") >= 3
    });
    assert_eq!(metric(&teacher, "worker_fetches"), 3);
    student
        .upload("/api/v1/problems/demo/runs", &[("files", "a.py", RIGHT.as_bytes()), ("input", "", b"21")])
        .says("42");

    site.project.case("secret/b", "8\n", "17\n");
    assert_eq!(teacher.post("/api/v1/problems/demo/rejudge", "").is(200).json()["moved"][0]["after"], 75.0);
}

#[test]
fn a_problem_within_a_file_has_its_statement_shown_and_is_judged_by_a_worker() {
    let (Some(project), Some((nats, elsewhere))) = (course(""), queue(&[])) else { return };
    let item = "<item><title>Twice</title><time_limit>5</time_limit><memory_limit>256</memory_limit>\
        <description>[md]Print $2n$. ![](a.gif)[/md]</description><img><src>a.gif</src><base64>R0lGODlh</base64></img>\
        <test_input>4</test_input><test_output>8</test_output></item>";
    project.write("cases/set.zip", zip_of(&[("set.xml", format!("<fps><item/>{item}</fps>").as_bytes())]));
    let subtask =
        json!({"fullScore": 100, "timeLimit": 5000, "memoryLimit": 256, "inputFiles": ["i"], "outputFiles": ["o"]});
    let task = json!({
        "problemTitle": "Doubled", "sourceFileName": "a", "comparisonMode": 1, "testCases": [subtask],
        "standardInputCheck": true, "standardOutputCheck": true,
    });
    project.write("cases/day/day.cdf", json!({"tasks": [task]}).to_string());
    project.write("cases/day/data/i", "4").write("cases/day/data/o", "8");
    let (site, _worker) = (Site::of(project, &["--queue", &nats.url()]), started(worker(&elsewhere, &nats.url(), &[])));
    let student = site.user("s1", "student");
    student.get("/problems/set%2F2").says("Twice").says("<math").says("/problems/set%2F2/files/picture-1.gif");
    student.get("/problems/set%2F2/files/picture-1.gif").says("GIF89a");
    assert!(!student.get("/problems/day%2Fa").says("Doubled").text().contains("kit.zip"), "it has no public case");
    for problem in ["set%2F2", "day%2Fa"] {
        assert_eq!(score(&student.judged(problem, RIGHT)), 100.0, "{problem}");
    }
    site.user("t1", "teacher").get("/staff/workers").says("\"Judged\">2<");
}

#[test]
fn a_worker_without_the_language_or_the_setup_takes_no_job_and_staff_see_why() {
    let (Some(project), Some((nats, elsewhere))) = (course(""), queue(&[])) else { return };
    project.write("cases/fetched/1.in", "1").write("cases/fetched/1.ans", "2");
    project.write("cases/fetched/problem.toml", "setup.command = 'echo factor = 2 > {dir}/factors.py'");
    let in_own_cache = |mut command: Command, project: &Project| {
        command.env("XDG_CACHE_HOME", project.path(".cache"));
        command
    };
    assert!(in_own_cache(project.command(&["setup"]), &project).stdout(Stdio::null()).status().unwrap().success());
    let server = super::Server::start(in_own_cache(project.command(&["serve", "--queue", &nats.url()]), &project));
    let site = Site { server, project };
    let mut bare = in_own_cache(worker(&elsewhere, &nats.url(), &["--name", "bare"]), &elsewhere);
    bare.env("PATH", elsewhere.path("nothing"));
    let (_bare, teacher) = (started(bare), site.user("t1", "teacher"));
    let ids = [("s1", "demo", RIGHT), ("s2", "fetched", "from factors import factor; print(factor)")]
        .map(|(id, problem, python)| site.user(id, "student").submit(problem, python).id());
    let says = |words: &str| teacher.get("/staff/workers").text().contains(words);
    wait_until("it has refused both", || says("it has no Python") && says("start the worker with --setup"));
    assert_eq!(ids.map(|id| score(&teacher.wait_for(id))), [100.0; 2]);
    teacher.get("/staff").says("See the workers");
    teacher.get("/staff/workers").says("\"Judged\">0<");

    let _able = started(in_own_cache(worker(&elsewhere, &nats.url(), &["--setup"]), &elsewhere));
    wait_until("the other is there", || metric(&teacher, "workers") == 2);
    assert_eq!(score(&teacher.judged("fetched", "from factors import factor; print(factor)")), 100.0);
    teacher.get("/staff/workers").says("\"Judged\">1<");
}

#[test]
fn what_the_sandbox_takes_from_the_machine_must_be_as_on_the_server_and_a_whole_project_is_not_sent() {
    let (Some(project), Some((nats, elsewhere))) =
        (course("sandbox = { env = ['FACTOR'], read = ['table'] }"), queue(&[]))
    else {
        return;
    };
    project.write("table/one.txt", "1");
    let python = format!(
        "import os; print(int(input()) * int(os.environ['FACTOR']) * int(open({:?}).read()))",
        project.path("table/one.txt")
    );
    let with_factor = |mut command: Command, factor: &str| {
        command.env("FACTOR", factor);
        command
    };
    let server = super::Server::start(with_factor(project.command(&["serve", "--queue", &nats.url()]), "2"));
    let site = Site { server, project };
    let (teacher, mut workers) = (site.user("t1", "teacher"), Vec::new());
    for (factor, shown) in [("3", "is not as on the server"), ("2", "\"Judged\">1<")] {
        workers.push(started(with_factor(worker(&elsewhere, &nats.url(), &[]), factor)));
        wait_until("it is there", || metric(&teacher, "workers") == workers.len() as u64);
        assert_eq!(score(&teacher.judged("demo", &python)), 100.0);
        teacher.get("/staff/workers").says(shown);
    }

    let single = Project::new();
    single.write("problem.toml", "").write("1.in", "1").write("1.ans", "2").write("solutions/accepted/a.py", RIGHT);
    let rehearsal = single.judge(&["rehearse", "--students", "1", "--queue", &nats.url()]);
    assert!(rehearsal.exits(0).prints("1 AC").stderr.contains("is judged on the server"));
}

/// Runs `work` beside a client of the queue, which gives `hear` each message on `subject` and publishes what that returns.
fn with_client(
    nats: &Nats,
    subject: &str,
    hear: impl FnMut(Option<&async_nats::Message>) -> Vec<(String, String, Vec<u8>)> + Send + 'static,
    work: impl FnOnce(),
) {
    let (runtime, is_over) = (tokio::runtime::Runtime::new().unwrap(), Arc::new(AtomicBool::new(false)));
    let client = runtime.block_on(async_nats::ConnectOptions::new().no_echo().connect(nats.url())).unwrap();
    let mut messages = runtime.block_on(client.subscribe(subject.to_owned())).unwrap();
    runtime.block_on(client.flush()).unwrap();
    let (mut hear, has_ended) = (hear, Arc::clone(&is_over));
    runtime.spawn(async move {
        while !has_ended.load(Ordering::Relaxed) {
            let message = tokio::time::timeout(Duration::from_millis(100), messages.next()).await.ok().flatten();
            for (subject, job, body) in hear(message.as_ref()) {
                let mut headers = async_nats::HeaderMap::new();
                headers.insert("Judge-Job", job);
                client.publish_with_headers(subject, headers, body.into()).await.unwrap();
            }
        }
    });
    work();
    is_over.store(true, Ordering::Relaxed);
}

fn job_of(message: &async_nats::Message) -> String {
    message.headers.as_ref().unwrap().get("Judge-Job").unwrap().to_string()
}

#[test]
fn every_message_may_come_twice() {
    let (Some(project), Some((nats, elsewhere))) = (course(""), queue(&[])) else { return };
    let (site, _worker) = (Site::of(project, &["--queue", &nats.url()]), started(worker(&elsewhere, &nats.url(), &[])));
    let (teacher, copies) = (site.user("t1", "teacher"), Arc::new(std::sync::atomic::AtomicUsize::new(0)));
    let counter = Arc::clone(&copies);
    let repeat = move |message: Option<&async_nats::Message>| {
        counter.fetch_add(message.iter().count(), Ordering::Relaxed);
        Vec::from_iter(message.map(|it| (it.subject.to_string(), job_of(it), it.payload.to_vec())))
    };
    with_client(&nats, "judge.inbox.*", repeat, || {
        assert_eq!([RIGHT, HALF_RIGHT, WRONG].map(|python| score(&teacher.judged("demo", python))), [100.0, 50.0, 0.0]);
    });
    assert!(copies.load(Ordering::Relaxed) >= 5);
    assert_eq!(metric(&teacher, "results_total"), 3);
}

/// A made-up worker of this pace says that every program timed out.
fn verdict_after_a_timeout_at(pace: u32, nats: &Nats, teacher: &Client, rules: &str, timed_out: &Value) -> Value {
    let (id, timed_out, mut verdict) = (format!("pace-{pace}"), timed_out.clone(), Value::Null);
    let status = json!({"id": id, "name": id, "rules": rules, "cores": 1, "pace": pace}).to_string();
    let answer = move |order: Option<&async_nats::Message>| match order {
        None => vec![("judge.workers".into(), "none".into(), status.clone().into())],
        Some(order) => {
            let server =
                serde_json::from_slice::<Value>(&order.payload).unwrap()["reply_to"].as_str().unwrap().to_owned();
            let reply =
                json!({"worker": id, "pace": pace, "answer": {"judged": {"judgement": timed_out, "runs": "{}"}}});
            vec![(format!("judge.inbox.{server}"), job_of(order), reply.to_string().into())]
        }
    };
    with_client(nats, &format!("judge.inbox.pace-{pace}"), answer, || {
        verdict = teacher.judged("demo", RIGHT)["result"]["verdict"].clone()
    });
    verdict
}

#[test]
fn a_timeout_on_a_slower_worker_is_run_again_and_one_on_a_fast_worker_stands() {
    let (Some(project), Some((nats, elsewhere))) = (course("time_limit = '1s'"), queue(&[])) else { return };
    project.write("loop.py", "while True: pass");
    let timed_out = project.run(&["loop.py", "--time-limit", "50ms"]).gets("TLE").result().clone();
    let (sender, rules) = std::sync::mpsc::channel();
    let listen = move |status: Option<&async_nats::Message>| {
        status
            .iter()
            .for_each(|it| _ = sender.send(serde_json::from_slice::<Value>(&it.payload).unwrap()["rules"].clone()));
        Vec::new()
    };
    let mut own_rules = Value::Null;
    with_client(&nats, "judge.workers", listen, || {
        own_rules = (started(worker(&elsewhere, &nats.url(), &[])), rules.recv().unwrap()).1
    });
    let site = Site::of(project, &["--queue", &nats.url()]);
    let teacher = site.user("t1", "teacher");
    let verdict_at = |pace| verdict_after_a_timeout_at(pace, &nats, &teacher, own_rules.as_str().unwrap(), &timed_out);
    assert_eq!([verdict_at(1_000_000_000), verdict_at(1)], ["AC", "TLE"]);
}

#[test]
fn credentials_and_tls_are_used_and_are_required_off_loopback() {
    let Some(project) = course("").filter(|_| need("openssl")) else { return };
    let path = |name: &str| project.path(name).to_str().unwrap().to_owned();
    let request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=queue -keyout key.pem -out cert.pem \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    assert!(
        Command::new("openssl")
            .args(request.split_whitespace())
            .current_dir(project.path(""))
            .output()
            .unwrap()
            .status
            .success()
    );
    project.write("right.txt", "\u{feff}judge:a-long-password\r\n").write("wrong.txt", "judge:another");
    let (certificate, key, right, wrong) = (path("cert.pem"), path("key.pem"), path("right.txt"), path("wrong.txt"));
    let flags = ["--user", "judge", "--pass", "a-long-password", "--tls", "--tlscert", &certificate, "--tlskey", &key];
    let Some((nats, elsewhere)) = queue(&flags) else { return };
    let url = nats.url();
    let refused = |flags: &[&str], words: &str| {
        _ = elsewhere.judge(&[&["worker", "--queue"], flags].concat()).is_refused(&[words])
    };
    refused(&[&url, "--queue-ca", &certificate, "--queue-credentials", &wrong], "authorization");
    refused(&[&url, "--queue-credentials", &right], "certificate");
    for tier in crate::support::tiers().iter().filter(|tier| **tier == "landlock") {
        refused(&[&url.replace("//", "//judge:a-long-password@"), "--sandbox", tier], "programs could read");
    }
    // It is refused before any connection is tried.
    refused(&["nats://queue.invalid:4222"], "needs credentials and TLS");
    let (plain, _folder) = queue(&[]).unwrap();
    refused(&[&plain.url(), "--queue-ca", &certificate], "TLS");

    let flags = ["--queue-ca", &certificate, "--queue-credentials", &right];
    let (site, _worker) =
        (Site::of(project, &[&["--queue", &url], &flags[..]].concat()), started(worker(&elsewhere, &url, &flags)));
    let reading = format!("try: print(open({right:?}).read())\nexcept OSError: {RIGHT}");
    assert_eq!(score(&site.user("s1", "student").judged("demo", &reading)), 100.0);
}
