//! LTI 1.3, against the platform in `lti_platform.py`.

use serde_json::{Value, json};

use super::browser::Visitor;
use super::campus::{Campus, Launch, between, encoded};
use super::{HALF_RIGHT, PASSWORD, RIGHT, configure, in_hours};
use crate::support::need;
use crate::support::processes::wait_until;

const HOMEWORK: &str = "[assignments.hw]\ntitle = 'Homework'\nproblems = ['demo']\n";

#[test]
fn only_a_fresh_signed_launch_from_a_connected_course_lets_anyone_in() {
    let Some(campus) = Campus::connected(HOMEWORK, &["Homework"]) else { return };
    let refuses = |wish: &str, words: &str| _ = campus.post(&campus.launch(wish)).is(403).says(words);
    let claim = |name: &str| format!("https://purl.imsglobal.org/spec/lti/claim/{name}");
    for (name, value, words) in [
        ("iss".into(), json!("another"), "from another platform"),
        ("aud".into(), json!(["another"]), "for another tool"),
        ("azp".into(), json!("another"), "for another tool"),
        ("sub".into(), json!(""), "names nobody"),
        (claim("version"), json!("1.1"), "not of LTI 1.3"),
        (claim("deployment_id"), json!("another"), "not the registered one"),
        (claim("target_link_uri"), json!(campus.platform.address), "for another site"),
    ] {
        refuses(&format!("user=s1&claims={}", encoded(&json!({name: value}).to_string())), words);
    }
    refuses("user=s1&lifetime=-100", "has expired");
    refuses("user=s1&unsigned=1", "not signed");
    refuses("user=s1&context=course-2", "not connected");
    refuses("user=s1&choose=1", "staff can choose");
    refuses("user=x&context=course-2&roles=institution/person%23Instructor", "neither a student nor staff");
    let stranger = campus.post(&campus.launch("user=x&context=course-2&choose=1&roles=membership%23Instructor"));
    assert!(!stranger.is(200).says("Connect your course").text().contains("Homework"));

    let (first, second) = (campus.launch("user=s1"), campus.launch("user=s2"));
    let mixed = |at: fn(&str) -> Option<usize>| {
        let form = format!("{}{}", &first.form[..at(&first.form).unwrap()], &second.form[at(&second.form).unwrap()..]);
        campus.post(&Launch { form, cookie: String::new() })
    };
    mixed(|form| form.find('&')).is(403).says("no login that began here");
    mixed(|form| form.rfind('.')).is(403).says("signature is not");
    let path = campus.post(&first).is(303).header("location").to_owned();
    campus.post(&first).is(403).says("used before");
    let browser = |launch: &Launch| campus.site.server.anyone().with("cookie", &launch.cookie);
    browser(&second).get(&path).is(403).says("another browser");
    campus.site.with_cookie_of(&browser(&first).get(&path)).get("/account").says("s1@lms.example · student");
    browser(&first).get(&path).is(404);
    campus.has_accounts("s1@ student, s2@ student, t1 teacher");

    campus.platform.get("/new-key").is(200);
    wait_until("the new key is fetched", || campus.post(&campus.launch("user=s1")).status == 303);
    let header = "eyJhbGciOiJSUzI1NiIsImtpZCI6InoifQ"; // It names a key that the platform does not have.
    let (anyone, form) = (campus.site.server.anyone(), format!("state=1-1-x&id_token={header}.e30.AA"));
    let made_up = || anyone.post("/lti/launch", &form).is(403).text();
    let fetches = campus.asked("/keys");
    campus.set(json!({"stalled": "/keys"}));
    let started = std::thread::scope(|scope| {
        scope.spawn(|| wait_until("a fetch fails", || made_up().contains("broken")));
        wait_until("the keys are asked for", || campus.asked("/keys") > fetches);
        (0..3).for_each(|_| _ = made_up());
        campus.enter("user=s1");
        assert_eq!(campus.asked("/keys"), fetches + 1);
        let started = std::time::Instant::now();
        campus.set(json!({"stalled": "none", "broken": "/keys"}));
        started
    });
    (0..10).for_each(|_| _ = made_up());
    assert!(campus.asked("/keys") <= fetches + 1 + started.elapsed().as_secs() as usize);
    campus.enter("user=prof").get("/account").says("t1 · teacher");
    campus.teacher.with("sec-fetch-site", "cross-site").post("/staff/lms", "action=address").is(403);
    assert!(campus.teacher.get("/staff/lms").header("content-security-policy").contains("frame-ancestors 'none'"));

    // By hand, and for any deployment.
    let fields = "issuer=@&client_id=+client-1&authorization_endpoint=@/auth&token_endpoint=@/token&jwks_uri=";
    let by_hand = |keys| {
        campus.teacher.post("/staff/lms/platforms", &format!("{fields}{keys}").replace('@', &campus.platform.address))
    };
    by_hand("keys").is(400).says("no https address");
    by_hand("@/keys").is(303);
    refuses(&format!("user=s1&claims={}", encoded(&json!({claim("deployment_id"): "2"}).to_string())), "not connected");
    campus.enter("user=s1");
    campus.site.project.judge(&["accounts", "remove", "s1@lms.example"]).is_refused(&["roster", "disconnect it"]);
    campus.teacher.post("/staff/lms", "action=disconnect&id=1").is(303);
    refuses("user=s1", "not connected");
    campus.has_accounts("s1@ student off, s2@ student off, t1 teacher");
    campus.site.accounts(&["remove", "s1@lms.example"]);
}

#[test]
fn only_a_teacher_here_connects_a_course_and_sees_who_asks() {
    let Some(campus) = Campus::connected(HOMEWORK, &[]) else { return };
    campus.set(json!({"members": {"prof": "Instructor", "p2": "Instructor"}}));
    campus.update().has_accounts("p2@ teacher, s1@ student off, s2@ student off, t1 teacher");
    let tickets = [(); 6].map(|()| campus.ticket("user=p2&context=course-2"));
    let ([oldest, ticket, ..], other) = (&tickets, campus.site.browser_of("t2", "teacher"));
    campus.resume(oldest).is(404);
    other.get(&format!("/staff/lms?launch={ticket}")).says("<b>course-2</b>").says("<b>p2@lms.example</b>");
    campus.confirm(&other.with("sec-fetch-site", "cross-site"), "connect", ticket).is(403);
    campus.confirm(&campus.teacher, "connect-and-link", ticket).is(403).says("another person");
    campus.resume(ticket).is(200).says("is not connected");
    campus.confirm(&other, "connect-and-link", ticket).is(303);
    campus.enter("user=p2&context=course-2").get("/account").says("t2 · teacher");
    campus.confirm(&other, "connect", &campus.ticket("user=prof&context=course-3")).is(303);
    campus.enter("user=prof&context=course-3").get("/account").says("t1 · teacher");
    campus.has_accounts("s1@ student off, s2@ student off, t1 teacher, t2 teacher");
}

#[test]
fn a_link_moves_everything_and_can_be_ended_and_a_second_account_gets_no_zero() {
    let settings = |more: &str| {
        let exam = format!("[assignments.exam]\nkind = 'exam'\nproblems = ['demo']\ncloses = {}", in_hours(1));
        format!("{HOMEWORK}teams = true\n[assignments.lab]\nproblems = ['demo']\n{more}\n{exam}")
    };
    let Some(campus) = Campus::connected(&settings(""), &["Homework", "lab"]) else { return };
    let (first, site) = (campus.enter("user=s1"), &campus.site);
    let change = |id: &str, fields: &str| _ = campus.teacher.post(&format!("/staff/people/{id}"), fields).is(303);
    ["s1@lms.example", "s2@lms.example"].into_iter().for_each(|id| change(id, "action=team&team=A"));
    campus.decide("s2@lms.example", "lab", "score=80");
    let parts = [("assignment", "", "hw".as_bytes()), ("files", "main.py", RIGHT.as_bytes())];
    first.wait_for(first.upload("/api/v1/problems/demo/submissions", &parts).id());
    ["old", "other"].into_iter().for_each(|id| _ = site.browser_of(id, "student"));
    for page in ["/staff", "/staff/lms", "/staff/room?assignment=exam"] {
        campus.teacher.get(page).says("2 students with no LMS identity");
    }
    campus.decide("other", "lab", "score=10");
    let (browser, path) = campus.arrive("user=s2");
    browser.post(&path, &format!("id=other&password={PASSWORD}")).is(403).says("unlink s2@lms.example");
    browser.post(&path, &format!("id=old&password={PASSWORD}")).is(303);
    change("other", "action=disable");
    campus.has_accounts("old student, other student off, s1@ student, t1 teacher");
    campus.teacher.get("/api/v1/assignments/hw/grades.csv").says("Sample old,100,100");
    campus.teacher.get("/api/v1/assignments/lab/grades.csv").says("Sample old,80,80");

    // The third has an imported account with no password, and the same address.
    let roster = "username,name,email\nfirst,Sample s1,s1@lms.example\nthird,Sample s3,S3@lms.example\n";
    site.project.write("roster.csv", roster);
    let import = site.project.judge(&["accounts", "import", "roster.csv", "--out", "links.csv"]);
    assert!(import.exits(0).stdout.contains("wrote 1 sign-in link") && import.stderr.contains("1 account that came"));
    campus.set(json!({"members": {"prof": "Instructor", "s1": "Learner", "s2": "Learner", "s3": "Learner"}}));
    campus.update().shows("same person as s3@lms.example").enter("user=s3");
    configure(&site.project, &settings(&format!("closes = {}", in_hours(-1))));
    campus.shows("1 of students who may have another account");
    campus.gets(json!({"0 s1": "100/100", "0 s2": "100/100", "1 s1": "0/100", "1 s2": "80/100"}));

    ["old", "s3@lms.example"].into_iter().for_each(|id| _ = site.accounts(&["reset", id]));
    change("s1@lms.example", "action=unlink");
    first.get("/api/v1/submissions").is(401);
    let all = "lms-s1 student, old student, other student off, s1@ student, s2@ student, s3@ student, t1 teacher";
    campus.update().has_accounts(&format!("{all}, third student"));
    campus.enter("user=s2");
    campus.shows("same person as s2@lms.example").shows("3 of students who may have another account");
    assert_eq!(campus.set(json!({}))["scores"]["1 s2"], "80/100");
}

#[test]
fn one_who_leaves_keeps_no_way_in_and_no_old_score() {
    let Some(campus) = Campus::connected(HOMEWORK, &["Homework"]) else { return };
    campus.decide("s1@lms.example", "hw", "score=80");
    let (browser, path) = campus.gets(json!({"0 s1": "80/100"})).arrive("user=s1");
    campus.set(json!({"members": {"prof": "Instructor"}}));
    campus.update().has_accounts("s1@ student off, s2@ student off, t1 teacher");
    browser.get(&path).is(403).says("roster has changed");
    campus.shows("0 sent · 0 waiting").decide("s1@lms.example", "hw", "excused=on");
    ["reset", "disable"].into_iter().for_each(|action| _ = campus.site.accounts(&[action, "s2@lms.example"]));
    campus.set(json!({"members": {"prof": "Instructor", "s1": "Learner", "s2": "Learner"}}));
    campus.update().gets(json!({"0 s1": "empty"})).has_accounts("s1@ student, s2@ student off, t1 teacher");
}

#[test]
fn a_column_holds_up_no_other_and_changes_only_when_it_is_told_to() {
    let settings = format!("{HOMEWORK}closes = {}\n[assignments.lab]\nproblems = ['demo']", in_hours(-1));
    let Some(campus) = Campus::connected(&settings, &["Homework", "lab"]) else { return };
    let members = ["s1", "s2"].map(String::from).into_iter().chain((0..30).map(|number| format!("u{number}")));
    let mut members = Value::from_iter(members.map(|id| (id, "Learner")));
    members["prof"] = "Instructor".into();
    campus
        .gets(json!({"0 s1": "0/100", "0 s2": "0/100"}))
        .set(json!({"members": members, "scores": {}, "broken": "/0/"}));
    campus.update().shows("30 waiting").decide("s1@lms.example", "lab", "score=80");
    let launch = |custom: Value| {
        let claims = json!({"https://purl.imsglobal.org/spec/lti/claim/custom": custom}).to_string();
        campus.enter(&format!("user=s1&column=1&claims={}", encoded(&claims)));
    };
    campus.gets(json!({"1 s1": "80/100"}));
    launch(json!({}));
    // The platform takes one score a second for a cell.
    let second = jiff::Timestamp::now().as_second();
    wait_until("the next second", || jiff::Timestamp::now().as_second() > second);
    let sent = campus.asked("/1/lineitem/scores");
    campus.set(json!({"stalled": "/1/"}));
    campus.decide("s1@lms.example", "lab", "score=90");
    wait_until("the score is on its way", || campus.asked("/1/lineitem/scores") > sent);
    campus.shows("<b>lab</b>");
    launch(json!({"assignment": "gone"}));
    campus.set(json!({"stalled": "none"}));
    campus.gets(json!({"1 s1": "empty"}));
}

#[test]
fn the_roster_follows_the_course_and_takes_over_no_account() {
    let Some(campus) = Campus::connected(HOMEWORK, &["Homework"]) else { return };
    let leaver = campus.enter("user=s2");
    leaver.judged("demo", RIGHT);
    campus.site.browser_of("s3@lms.example", "student").judged("demo", HALF_RIGHT);
    campus.site.accounts(&["disable", "s1@lms.example"]);
    let assistant = "Instructor http://purl.imsglobal.org/vocab/lis/v2/membership/Instructor#TeachingAssistant";
    campus.set(json!({"members": {"a1": assistant, "p2": "Instructor", "parent": "Mentor", "s3": "Learner"}}));
    let after = "a1@ assistant, lms-s3 student, p2@ teacher, s1@ student off, s2@ student off, s3@ student, t1 teacher";
    campus.update().has_accounts(after);
    leaver.get("/api/v1/submissions").is(401);
    campus.teacher.get("/api/v1/assignments/hw/grades.csv").says("Sample s2,100,100");

    for (state, words) in [
        (json!({"members": {}}), "roster is empty"),
        (json!({"members": {"s1": "Learner", "s2": "Learner", "s3": "Learner"}, "is_down": true}), "503"),
        (json!({"is_down": false, "next_host": "127.0.0.1"}), "on another site"),
    ] {
        campus.set(state);
        campus.update().shows(words).has_accounts(after);
    }

    let (browser, path) = campus.arrive("user=s3&column=0");
    browser.get(&path).is(200).says("Do you have an account here?");
    browser.post(&path, "id=s3@lms.example&password=guess").is(401);
    let linked = browser.post(&path, &format!("id=s3@lms.example&password={PASSWORD}"));
    campus.site.with_cookie_of(&linked).get("/account").says("s3@lms.example · student");
    campus.set(json!({"next_host": "localhost"}));
    campus
        .update()
        .has_accounts("a1@ assistant off, p2@ teacher off, s1@ student off, s2@ student, s3@ student, t1 teacher");
    campus.gets(json!({"0 s2": "100/100", "0 s3": "50/100"}));
    let (browser, path) = campus.arrive("user=s1");
    browser.get(&path).is(403).says("is disabled");
}

#[test]
fn grades_go_back_through_an_outage_and_a_restart_and_are_taken_back() {
    let Some(mut campus) = Campus::connected(HOMEWORK, &["Homework"]) else { return };
    let student = campus.enter("user=s1&column=0");
    student.judged("demo", HALF_RIGHT);
    campus.teacher.get("/api/v1/assignments/hw/grades.csv").says("Sample s1,50,50");
    campus.gets(json!({"0 s1": "50/100"})).shows("1 sent").shows("1 not handed in yet");

    campus.set(json!({"is_down": true}));
    student.judged("demo", RIGHT);
    campus.shows("down for maintenance").shows("1 waiting");
    campus.site = campus.site.restarted();
    campus.teacher.address.clone_from(&campus.site.server.address);
    campus.set(json!({"is_down": false}));
    campus.gets(json!({"0 s1": "100/100"}));

    let attempts = campus.set(json!({}))["attempts"].take();
    campus.decide("s1@lms.example", "hw", "score=90");
    campus.gets(json!({"0 s1": "90/100"}));
    assert_eq!(campus.set(json!({}))["attempts"], attempts);
    campus.decide("s1@lms.example", "hw", "excused=on");
    campus.gets(json!({"0 s1": "empty"})).shows("1 excused");

    // Time alone gives the 0, which the platform refuses at first.
    campus.set(json!({"members": {"s1": "Learner"}}));
    let soon = (jiff::Timestamp::now() + jiff::SignedDuration::from_secs(2)).strftime("%FT%T");
    configure(&campus.site.project, &format!("{HOMEWORK}closes = {soon}"));
    campus.shows("1 refused").shows("not a student of this course");
    campus.set(json!({"members": {"s1": "Learner", "s2": "Learner"}}));
    campus.update().gets(json!({"0 s1": "empty", "0 s2": "0/100"})).shows("0 refused");
}

#[test]
fn no_grade_goes_before_its_student_can_see_it() {
    let settings = format!(
        "[assignments.exam]\nkind = 'exam'\nproblems = ['demo']\ncloses = {}\n\
         [assignments.quiet]\nproblems = ['demo']\nshow_hidden = 'nothing'\n\
         [assignments.essay]\nproblems = ['essay']",
        in_hours(1)
    );
    let Some(campus) = Campus::connected(&settings.replace("['essay']", "['demo']"), &["exam", "quiet", "essay"])
    else {
        return;
    };
    let project = &campus.site.project;
    project.write("cases/essay/sample/1.in", "1\n").write("cases/essay/sample/1.ans", "2\n");
    project.write("cases/essay/problem.toml", "[rubric.style]\npoints = 10\n");
    configure(project, &settings);
    campus.teacher.post("/staff/reload", "").is(303);
    let student = campus.enter("user=s1");
    let submit = |assignment: &str| {
        let parts = [("assignment", "", assignment.as_bytes()), ("files", "main.py", RIGHT.as_bytes())];
        student.wait_for(student.upload("/api/v1/problems/demo/submissions", &parts).id());
    };
    submit("quiet");
    student.judged("essay", RIGHT);
    student.post("/assignments/exam/start", "").is(303);
    submit("exam");
    let second_browser = campus.enter("user=s1");
    student.get("/api/v1/submissions").is(401);
    campus.shows("1 not marked").shows("1 not released").gets(json!({}));

    let release = |name| _ = campus.teacher.post(&format!("/api/v1/assignments/{name}/release"), "").is(200);
    ["exam", "essay", "quiet"].into_iter().for_each(release);
    campus.gets(json!({"1 s1": "100/100"})).shows("1 not released");
    second_browser.post("/assignments/exam/finish", "").is(303);
    campus.gets(json!({"0 s1": "100/100", "1 s1": "100/100"})).shows("1 not marked");
}

#[test]
fn a_teacher_chooses_in_a_frame_and_a_student_goes_on_in_a_tab() {
    let Some(campus) = need("chromium").then(|| Campus::registered(HOMEWORK)).flatten() else { return };
    let mut visitor = Visitor::of(&campus.platform.address, &campus.site.project, "/course?user=prof&choose=1");
    let click = |selector: &str| {
        let expression = format!("setTimeout(() => document.querySelector('{selector}').click())");
        json!({"expression": expression, "userGesture": true})
    };
    let tab = visitor.browser.switch_to("iframe", "/lti/launch");
    visitor.sees("h1", "Connect your course");
    let address = visitor.browser.evaluate("document.querySelector('a').getAttribute('href')");
    let mut teacher = Visitor::at(&campus.site, address.as_str().unwrap());
    teacher.fill("[name=id]", "t1").fill("[name=password]", PASSWORD).press("form button");
    teacher.sees("#request", "prof@lms.example").inspect("lms-connect");
    teacher.press("#request button").sees("#courses", "Sample course-1");
    visitor.browser.call("Runtime.evaluate", click("button"));
    visitor.sees("li", "100 points").browser.call("Runtime.evaluate", click("button"));
    wait_until("the link is added", || campus.set(json!({}))["columns"][0]["lineItem"]["scoreMaximum"] == 100.0);

    visitor.browser.switch_back(tab);
    visitor.go("/course?user=s1&column=0").browser.switch_to("iframe", "/lti/login");
    visitor.sees("#open", "new tab").browser.call("Runtime.evaluate", click("#open"));
    visitor.browser.switch_to("page", "/#assignment-hw");
    visitor.sees(".who", "Sample s1").sees(":target", "Homework");

    teacher.go("/staff/lms").sees("#courses", "3 members");
    teacher.press("#register summary").inspect("lms").assert_undisturbed();
}

#[test]
fn a_score_is_taken_back_while_the_class_fails_alike_and_stays_while_it_is_stale() {
    let Some(campus) = Campus::connected(&format!("{HOMEWORK}counts = 'last'"), &["Homework"]) else { return };
    let students = ["user=s1", "user=s2"].map(|wish| campus.enter(wish));
    students[0].judged("demo", HALF_RIGHT);
    campus.gets(json!({"0 s1": "50/100"}));
    campus.site.project.case("secret/d", "8\n", "16\n");
    campus.shows("rejudged after an edit").gets(json!({"0 s1": "50/100"}));
    campus.teacher.post("/api/v1/problems/demo/rejudge", "").is(200);
    campus.gets(json!({"0 s1": "60/100"}));

    students.iter().for_each(|student| _ = student.judged("demo", "import a_module_of_the_course"));
    campus.shows("2 held").gets(json!({"0 s1": "empty"}));
    let code = between(&campus.teacher.get("/staff/grades?assignment=hw"), "name=\"code\" value=\"", "\"");
    campus.teacher.post("/staff/holds?assignment=hw", &format!("code={code}")).is(303);
    campus.gets(json!({"0 s1": "0/100", "0 s2": "0/100"}));
}
