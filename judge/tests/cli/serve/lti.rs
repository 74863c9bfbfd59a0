//! LTI 1.3, against the platform in `lti_platform.py`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::browser::Visitor;
use super::http::{Client, Reply};
use super::{HALF_RIGHT, PASSWORD, RIGHT, Site, configure, in_hours};
use crate::support::processes::wait_until;
use crate::support::{need, repository, skip};

const HOMEWORK: &str = "[assignments.hw]\ntitle = 'Homework'\nproblems = ['demo']\n";

/// A judge that is registered with a platform.
struct Campus {
    site: Site,
    /// The account `t1`, in a browser.
    teacher: Client,
    platform: Client,
    _process: Platform,
}

struct Platform(Child);

impl Drop for Platform {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// A launch as the platform's page would post it, and the cookie of its login.
struct Launch {
    form: String,
    cookie: String,
}

#[track_caller]
fn between(reply: &Reply, start: &str, end: &str) -> String {
    reply.says(start).text().split_once(start).unwrap().1.split_once(end).unwrap().0.into()
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

impl Campus {
    fn registered(settings: &str) -> Option<Self> {
        let site = Site::new(settings)?;
        let python = || {
            let mut python = Command::new("python3");
            python.env("PYTHONPATH", std::env::var("JUDGE_TEST_PACKAGES").unwrap_or_default()).env("no_proxy", "*");
            python
        };
        if !python().args(["-c", "import lti1p3platform"]).output().unwrap().status.success() {
            skip("lti1p3platform is not installed");
            return None;
        }
        let script = repository().join("judge/tests/cli/serve/lti_platform.py");
        let mut process = Platform(python().arg(script).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        let mut platform = site.server.anyone();
        platform.address = BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let campus = Self { teacher: site.browser_of("t1", "teacher"), site, platform, _process: process };
        campus.set(json!({"members": {"prof": "Instructor", "s1": "Learner", "s2": "Learner"}}));

        let address = campus.secret("address");
        let query = format!("?openid_configuration={}/configuration&registration_token=", campus.platform.address);
        campus.at(&format!("{address}{query}wrong")).is(400).says("401");
        campus.at(&format!("{address}{query}for-registering")).is(200).says("is registered");
        campus.at(&format!("{address}{query}for-registering")).is(404).says("used or too old");
        Some(campus)
    }

    /// With a column for each of `titles`.
    fn connected(settings: &str, titles: &[&str]) -> Option<Self> {
        let campus = Self::registered(settings)?;
        let action = between(&campus.post(&campus.launch("user=prof&choose=1")), "action=\"", "\"");
        campus.site.server.anyone().post(&action, "code=guess").is(200).says("This code is wrong");
        let page = campus.site.server.anyone().post(&action, &format!("code={}", campus.secret("code")));
        for title in titles {
            let answer = between(&page, &format!("<b>{title}</b>"), "\" aria-label");
            let form = format!("JWT={}", answer.rsplit('"').next().unwrap());
            campus.platform.post("/chosen?session=kept", &form).is(200);
        }
        campus.update().shows("3 members");
        Some(campus)
    }

    fn secret(&self, action: &str) -> String {
        between(&self.teacher.post("/staff/lms", &format!("action={action}")), "\"command\"><code>", "<")
    }

    /// Asks for a whole address.
    fn at(&self, address: &str) -> Reply {
        let mut anyone = self.site.server.anyone();
        anyone.address.clear();
        anyone.get(address)
    }

    fn set(&self, state: Value) -> Value {
        self.platform.send("POST", "/state", Some(("application/json".into(), state.to_string().into()))).json()
    }

    fn launch(&self, wish: &str) -> Launch {
        let login = self.platform.get(&format!("/open?{wish}"));
        let fields = login.is(302).header("location").split_once('?').unwrap().1;
        let login = self.site.server.anyone().with("sec-fetch-site", "cross-site").post("/lti/login", fields);
        let page = self.at(login.is(303).header("location"));
        let field = |name| format!("{name}={}", between(&page, &format!("{name}\" value=\""), "\""));
        let cookie = login.header("set-cookie").split(';').next().unwrap().into();
        Launch { form: ["state", "id_token"].map(field).join("&"), cookie }
    }

    fn post(&self, launch: &Launch) -> Reply {
        self.site.server.anyone().with("sec-fetch-site", "cross-site").post("/lti/launch", &launch.form)
    }

    /// The browser that began the launch, and the path of its last step.
    fn arrive(&self, wish: &str) -> (Client, String) {
        let launch = self.launch(wish);
        let path = self.post(&launch).is(303).header("location").into();
        (self.site.server.anyone().with("cookie", &launch.cookie), path)
    }

    fn enter(&self, wish: &str) -> Client {
        let (browser, path) = self.arrive(wish);
        self.site.with_cookie_of(&browser.get(&path))
    }

    fn update(&self) -> &Self {
        self.teacher.post("/staff/lms", "action=update&id=1").is(303);
        self
    }

    #[track_caller]
    fn shows(&self, words: &str) -> &Self {
        wait_until(words, || self.teacher.get("/staff/lms").is(200).text().contains(words));
        self
    }

    #[track_caller]
    fn gets(&self, scores: Value) -> &Self {
        wait_until(&format!("the scores are {scores}"), || self.set(json!({}))["scores"] == scores);
        self
    }

    /// Each as its id and role, and whether it is disabled.
    fn accounts(&self) -> String {
        let sql =
            "SELECT group_concat(replace(id, '@lms.example', '@') || ' ' || role || iif(is_disabled, ' off', ''), ', ')
            FROM (SELECT * FROM accounts ORDER BY id)";
        self.site.database().query_row(sql, [], |row| row.get(0)).unwrap()
    }

    #[track_caller]
    fn has_accounts(&self, accounts: &str) {
        wait_until(accounts, || self.accounts() == accounts);
    }
}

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
    campus.enter("user=prof").get("/account").says("t1 · teacher");
    campus.teacher.with("sec-fetch-site", "cross-site").post("/staff/lms", "action=code").is(403);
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
    campus.teacher.post("/staff/lms", "action=disconnect&id=1").is(303);
    refuses("user=s1", "not connected");
    campus.has_accounts("s1@ student off, s2@ student off, t1 teacher");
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
    let decide = |user: &str, fields: &str| {
        let path = format!("/staff/students/{user}@lms.example/mark?assignment=hw");
        campus.teacher.post(&path, &format!("problem=demo&{fields}")).is(303);
    };
    decide("s1", "score=90");
    campus.gets(json!({"0 s1": "90/100"}));
    assert_eq!(campus.set(json!({}))["attempts"], attempts);
    decide("s1", "excused=on");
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
    visitor.browser.evaluate(&format!("document.querySelector('input').value = '{}'", campus.secret("code")));
    visitor.browser.call("Runtime.evaluate", click("button"));
    visitor.sees("li", "100 points").browser.call("Runtime.evaluate", click("button"));
    wait_until("the link is added", || campus.set(json!({}))["columns"][0]["lineItem"]["scoreMaximum"] == 100.0);

    visitor.browser.switch_back(tab);
    visitor.go("/course?user=s1&column=0").browser.switch_to("iframe", "/lti/login");
    visitor.sees("#open", "new tab").browser.call("Runtime.evaluate", click("#open"));
    visitor.browser.switch_to("page", "/#assignment-hw");
    visitor.sees(".who", "Sample s1").sees(":target", "Homework");

    let mut teacher = Visitor::at(&campus.site, "/staff/lms");
    teacher
        .fill("[name=id]", "t1")
        .fill("[name=password]", PASSWORD)
        .press("form button")
        .sees("#courses", "3 members");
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
