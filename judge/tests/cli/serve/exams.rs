//! Exams, by the API and the pages' forms. Time is made to pass by moving what the database holds.

use serde_json::json;

use super::{Client, HALF_RIGHT, PASSWORD, RIGHT, Site, WRONG, course, in_hours};
use crate::support::processes::wait_until;

const START: &str = "/api/v1/assignments/mid/start";

/// The exam `mid` has `demo`, and the homework `other`.
fn exam(keys: &str, flags: &[&str]) -> Option<Site> {
    let dates = format!("opens = {}\ncloses = {}", in_hours(-9), in_hours(9));
    let project = course(&format!(
        "deadline = 2020-01-01\npenalties.late = '100%/day'\n[assignments.hw]\nproblems = ['other']\n\
         [assignments.mid]\nkind = 'exam'\nproblems = ['demo']\nduration = '60m'\n{dates}\n{keys}"
    ))?;
    project.write("cases/other/1.in", "1\n").write("cases/other/1.ans", "2\n");
    project.write("cases/demo/starter/main.py", "# Start here");
    Some(Site::of(project, flags))
}

impl Site {
    pub(super) fn let_pass(&self, student: &str, minutes: i64) {
        self.database()
            .execute("UPDATE sittings SET started = started - 60 * ? WHERE account = ?", (minutes, student))
            .unwrap();
    }
}

fn minutes_left(student: &Client) -> i64 {
    let bar = student.get("/assignments/mid/clock").is(200).text();
    let seconds =
        bar.split("data-seconds=\"").nth(1).map_or(0, |rest| rest.split('"').next().unwrap().parse().unwrap());
    (seconds + 50) / 60
}

fn save_draft(student: &Client, source: &str) -> u16 {
    let source = percent_encoding::utf8_percent_encode(source, percent_encoding::NON_ALPHANUMERIC);
    student.post("/problems/demo/draft", &format!("file_name=main.py&source={source}")).status
}

fn submission_count(teacher: &Client) -> usize {
    teacher.get("/api/v1/submissions").json().as_array().unwrap().len()
}

/// The routes come from the router's own table, so a new one is tried too.
#[test]
fn no_route_shows_an_exam_before_its_start_nor_the_course_during_it() {
    let Some(site) = exam("", &[]) else { return };
    let student = site.browser_of("s1", "student");
    student.judged("other", "print(2)  # Notes for the exam");
    let assert_hides = |problem: &str, words: &[&str]| {
        for (method, pattern) in judge::route_list() {
            let name = if pattern.contains("/assignments/") { "mid" } else { problem };
            let values = [("{name}", name), ("{id}", "1"), ("{user}", "s1"), ("{file}", "main.py")];
            let path = values.iter().fold(pattern.clone(), |path, (name, value)| path.replace(name, value));
            let is_about_it =
                pattern.contains("/problems/{name}") || pattern.contains("/submissions/{id}") && problem == "other";
            let reply = match method {
                "GET" if !path.contains('{') => student.get(&path),
                "POST" if is_about_it && path.ends_with("draft") => student.post(&path, "file_name=a.py&source=1"),
                "POST" if is_about_it => student.upload(&path, &[("files", "main.py", RIGHT.as_bytes())]),
                _ => continue,
            };
            assert!(!is_about_it || reply.status >= 400, "{method} {path} gave {}", reply.status);
            assert!(
                is_about_it || words.iter().all(|word| !reply.text().contains(word)),
                "{method} {path}: {}",
                reply.text()
            );
        }
    };
    assert_hides("demo", &["demo", "Double it"]);
    student.get("/").says("You have 1 hour from when you start");

    let started = student.post(START, "").is(200).json();
    assert_hides("other", &["/other", "\"other\"", "Notes for"]);
    student.get("/problems/demo").is(200).says("Double it");
    assert_eq!(student.post(START, "").is(200).json(), started);
    site.token_of("s1").get("/api/v1/problems").is(403).says("tokens do not work");

    student.post("/assignments/mid/finish", "").is(303);
    site.token_of("s1").get("/api/v1/submissions/1").is(200).says("Notes for");
    student.submit("demo", RIGHT).is(403).says("your time ended");
    student.post(START, "").is(403);
}

#[test]
fn marks_wait_for_the_release_and_for_each_students_own_end() {
    let Some(site) = exam("", &[]) else { return };
    let ([early, extra, absent], teacher) =
        (["s1", "s2", "s3"].map(|id| site.browser_of(id, "student")), site.user("t1", "teacher"));
    teacher.post("/staff/time/extra?assignment=mid", "who=s2&minutes=30").is(303);
    teacher.post("/staff/time/all?assignment=mid", "minutes=5").is(303);
    for student in [&early, &extra] {
        student.post(START, "").is(200);
        let result = &student.judged("demo", HALF_RIGHT)["result"];
        assert_eq!(
            (&result["verdict"], &result["score"], result["cases"].as_array().unwrap().len()),
            (&json!("AC"), &json!(null), 1)
        );
    }
    assert_eq!([&early, &extra].map(minutes_left), [65, 95]);
    ["s1", "s2"].iter().for_each(|id| site.let_pass(id, 70));
    assert_eq!([&early, &extra].map(|student| student.submit("demo", WRONG).status), [403, 201]);
    assert_eq!(early.wait_for(1)["result"]["score"], json!(null));

    teacher.post("/api/v1/assignments/mid/release", "").is(200);
    assert_eq!([early.wait_for(1), extra.wait_for(2)].map(|it| it["result"]["score"].as_f64()), [Some(50.0), None]);
    absent.get("/problems/demo").is(404);
    teacher.post("/staff/time/all?assignment=mid", "minutes=60").is(303);
    teacher.post("/staff/time/extra?assignment=mid", "who=s1&minutes=60").is(409);
    assert_eq!([&early, &extra].map(minutes_left), [0, 85]);
    teacher.wait_for(3);
    // The project's deadline is for homework.
    teacher.get("/api/v1/assignments/mid/grades.csv").says("s1,Sample s1,50,50,no").says("s2,Sample s2,50,50,no");
}

#[test]
fn a_new_browser_takes_over_and_another_network_is_refused_and_staff_learn_of_both() {
    let Some(site) = exam("networks = ['10.1.0.0/16']", &["--proxy", "127.0.0.1"]) else { return };
    let from = |client: &Client, address: &str| client.with("x-forwarded-for", address);
    let sign_in =
        |address| from(&site.server.anyone(), address).post("/sign-in", &format!("id=s1&password={PASSWORD}"));
    let (at_home, teacher) = (site.browser_of("s1", "student"), site.user("t1", "teacher"));
    from(&at_home, "10.2.0.1").post(START, "").is(403).says("10.2.0.1");
    teacher.get("/staff/room?assignment=mid").says("Refused from 10.2.0.1");
    let first = site.with_cookie_of(&sign_in("10.1.0.1"));
    from(&first, "10.1.0.1").post(START, "").is(200);
    from(&at_home, "10.1.0.1").get("/api/v1/problems").is(401);
    assert_eq!(save_draft(&from(&first, "10.1.0.1"), "# So far"), 204);
    assert!(!teacher.get("/staff/room?assignment=mid").is(200).text().contains("New browser"));

    from(&first, "10.2.0.1").get("/problems/demo").is(403);
    sign_in("10.2.0.9").is(403);
    from(&first, "::ffff:10.1.0.1").get("/api/v1/problems/demo").is(200);
    let second = from(&site.with_cookie_of(&sign_in("10.1.0.2")), "10.1.0.2");
    from(&first, "10.1.0.1").get("/api/v1/problems").is(401);
    second.get("/problems/demo").says("# So far");
    teacher.get("/staff/room?assignment=mid").says("New browser or address: 10.1.0.2").says("Refused from 10.2.0.9");
}

#[test]
fn at_the_end_a_draft_is_submitted_where_nothing_was_and_again_after_more_time() {
    let Some(site) = exam("counts = 'last'", &[]) else { return };
    let (students, teacher) = (["s1", "s2"].map(|id| site.browser_of(id, "student")), site.user("t1", "teacher"));
    students.iter().for_each(|student| _ = student.post(START, "").is(200));
    students[1].judged("demo", WRONG);
    assert_eq!(students.each_ref().map(|student| save_draft(student, HALF_RIGHT)), [204; 2]);
    ["s2", "s1"].iter().for_each(|id| site.let_pass(id, 61));
    assert_eq!(save_draft(&students[0], RIGHT), 403);
    wait_until("the draft is submitted", || submission_count(&teacher) == 2);
    let collected = teacher.wait_for(2);
    assert_eq!(
        json!([collected["user"], collected["from_draft"], collected["result"]["score"]]),
        json!(["s1", true, 50.0])
    );

    teacher.post("/staff/time/extra?assignment=mid", "who=s1&minutes=10").is(303);
    assert_eq!(save_draft(&students[0], RIGHT), 204);
    site.let_pass("s1", 10);
    wait_until("the newer draft is submitted", || submission_count(&teacher) == 3);
    teacher.wait_for(3);
    teacher.get("/api/v1/assignments/mid/grades.csv").says("s1,Sample s1,100,100").says("s2,Sample s2,0,0");
}

#[test]
fn a_restart_loses_no_draft_and_each_student_gets_back_the_time_that_they_lost() {
    let Some(site) = exam("", &[]) else { return };
    let mut students = ["s1", "s2", "s3"].map(|id| site.browser_of(id, "student"));
    students.iter().for_each(|student| _ = student.post(START, "").is(200));
    assert_eq!(save_draft(&students[0], "# So far"), 204);
    let Site { server, project } = site;
    drop(server);
    let down = std::time::SystemTime::now() - std::time::Duration::from_secs(20 * 60);
    std::fs::File::create(project.path(".judge-data/last-alive")).unwrap().set_modified(down).unwrap();
    let site = Site::of(project, &[]);
    // The second's time ended 5 minutes into the outage, and the third's before it.
    [("s1", 30), ("s2", 75), ("s3", 90)].iter().for_each(|(id, minutes)| site.let_pass(id, *minutes));
    students.iter_mut().for_each(|student| student.address.clone_from(&site.server.address));
    students[0].get("/problems/demo").says("# So far");

    let teacher = site.user("t1", "teacher");
    teacher.get("/staff").says("The server was down for 20 minutes");
    let outage = format!("outage={}", jiff::Timestamp::try_from(down).unwrap().as_second());
    assert_eq!([(); 2].map(|()| teacher.post("/staff/time/outage?assignment=mid", &outage).status), [303, 409]);
    assert_eq!(students.each_ref().map(minutes_left), [50, 5, 0]);
}

#[test]
fn an_outage_that_is_given_back_after_the_close_gives_no_more_to_one_with_extra_time() {
    let keys = format!(
        "[assignments.mid]\nkind = 'exam'\nproblems = ['demo']\nopens = {}\ncloses = {}",
        in_hours(-3),
        in_hours(-1)
    );
    let Some(site) = Site::new(&keys) else { return };
    let (student, teacher) = (site.browser_of("s1", "student"), site.user("t1", "teacher"));
    teacher.post("/staff/time/extra?assignment=mid", "who=s1&minutes=90").is(303);
    student.post(START, "").is(200);
    site.let_pass("s1", 170);
    let down = jiff::Timestamp::now().as_second() - 7200;
    site.database().execute("INSERT INTO outages VALUES (?1, ?1 + 300)", [down]).unwrap();
    teacher.post("/staff/time/outage?assignment=mid", &format!("outage={down}")).is(303);
    assert_eq!(minutes_left(&student), 35);
}

#[test]
fn keys_that_do_not_fit_an_assignments_kind_are_refused() {
    let wrong = [
        ("duration = '90m'", "needs `kind = \"exam\"`"),
        ("kind = 'exam'", "would never end"),
        ("kind = 'exam'\nduration = '1h'\nteams = true", "remove `teams`"),
        ("kind = 'exam'\nduration = 90", "with its unit"),
        ("kind = 'exam'\nduration = '1h'\nnetworks = ['lab']", "10.1.0.0/16"),
        ("kind = 'contest'\ncloses = 2030-01-01", "`opens` and `closes`"),
    ];
    for (keys, advice) in wrong {
        let Some(project) = course(&format!("[assignments.it]\nproblems = ['demo']\n{keys}")) else { return };
        project.judge(&["serve", "--listen", "127.0.0.1:0"]).is_refused(&["judge.toml", advice]);
    }
}

#[test]
fn a_rehearsal_says_how_long_the_last_would_wait_and_leaves_no_data() {
    let settings =
        format!("[assignments.mid]\nkind = 'exam'\nproblems = ['demo']\nduration = '1h'\nopens = {}", in_hours(9));
    let Some(project) = course(&settings) else { return };
    project.judge(&["rehearse"]).is_refused(&["demo has no accepted solution"]);
    project.write("cases/demo/solutions/accepted/a.py", RIGHT).write("half.py", HALF_RIGHT);
    project
        .judge(&["rehearse", "--assignment", "mid", "--students", "3"])
        .exits(0)
        .prints("The last student would wait")
        .prints("3 AC");
    project.judge(&["rehearse", "half.py", "-p", "demo", "--students", "2"]).exits(0).prints("2 WA");
    assert!(!project.path(".judge-data").exists());
}
