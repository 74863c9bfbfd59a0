//! Contests and teams. Runs get their times by a teacher's upload.

use serde_json::{Value, json};

use super::{Client, HALF_RIGHT, RIGHT, Site, WRONG, configure, course, in_hours};

const BOARD: &str = "/api/v1/assignments/cup/scoreboard";

struct Cup {
    site: Site,
    teacher: Client,
    opens: jiff::Timestamp,
}

impl Cup {
    /// It opened three hours ago, and has a student for each of `ids`.
    fn new(closes_in_hours: i64, keys: &str, ids: &[&str]) -> Option<Self> {
        let opens = in_hours(-3);
        let dates = format!("opens = {opens}\ncloses = {}", in_hours(closes_in_hours));
        let site = Site::new(&format!("[assignments.cup]\nkind = 'contest'\nproblems = ['demo']\n{dates}\n{keys}"))?;
        ids.iter().for_each(|id| _ = site.invite(id, "student"));
        Some(Self { teacher: site.user("t1", "teacher"), opens: format!("{opens}Z").parse().unwrap(), site })
    }

    fn run(&self, student: &str, seconds: i64, python: &str) {
        let time = (self.opens + jiff::SignedDuration::from_secs(seconds)).strftime("%FT%T").to_string();
        let parts = [("files", "main.py", python.as_bytes()), ("problem", "", b"demo"), ("time", "", time.as_bytes())];
        let reply = self.teacher.upload(&format!("/staff/students/{student}/upload?assignment=cup"), &parts);
        self.teacher.wait_for(reply.is(303).header("location").rsplit('/').next().unwrap().parse().unwrap());
    }
}

fn rows(client: &Client, fields: &[&str]) -> Value {
    let board = client.get(BOARD).is(200).json();
    board["rows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| fields.iter().map(|it| row[it].clone()).collect::<Value>())
        .collect()
}

#[test]
fn icpc_ranks_by_time_and_shows_a_contestant_only_the_verdict_and_practice_counts_for_nothing() {
    let Some(cup) = Cup::new(-1, "", &["s1", "s2", "s3", "s4"]) else { return };
    for (student, seconds, python) in
        [("s1", 60, "def"), ("s1", 70, HALF_RIGHT), ("s1", 179, RIGHT), ("s2", 22 * 60, RIGHT)]
    {
        cup.run(student, seconds, python);
    }
    let student = cup.site.token_of("s3");
    let half = student.judged("demo", HALF_RIGHT);
    assert_eq!(
        json!([half["practice"], half["result"]["verdict"], half["result"]["score"]]),
        json!([true, "WA", null])
    );
    assert!(!half.to_string().contains("secret") && !student.get("/submissions/5").text().contains("50/100"));
    student.judged("demo", RIGHT);
    cup.teacher.post("/staff/time/all?assignment=cup", "minutes=120").is(303);
    let expected = json!([[1, "s1", 1, 22], [2, "s2", 1, 22], [3, "s3", 0, 0], [3, "s4", 0, 0]]);
    assert_eq!(rows(&student, &["rank", "user", "solved", "penalty"]), expected);
    assert_eq!(student.get(BOARD).json()["rows"][0]["problems"][0]["first_to_solve"], true);
    cup.teacher.get("/api/v1/assignments/cup/grades.csv").says("s3,Sample s3,0,0");
}

#[test]
fn a_run_that_loses_all_to_a_penalty_is_rejected() {
    let Some(cup) = Cup::new(1, "[penalties]\nusing = { sorted = '100%', abs = '10%' }", &["s1", "s2"]) else { return };
    cup.run("s1", 60, &format!("sorted([])\n{RIGHT}"));
    cup.run("s2", 120, &format!("abs(1)\n{RIGHT}"));
    assert_eq!(rows(&cup.teacher, &["user", "solved"]), json!([["s2", 1], ["s1", 0]]));
    cup.run("s1", 180, RIGHT);
    assert_eq!(rows(&cup.teacher, &["user", "penalty"]), json!([["s2", 2], ["s1", 23]]));
}

#[test]
fn while_it_is_frozen_no_route_depends_on_a_verdict() {
    let Some(cup) = Cup::new(1, "freeze = '2h'", &["s1", "s2"]) else { return };
    // It is judged during the freeze, but was submitted before it.
    cup.run("s1", 7000, WRONG);
    let (author, other) = (cup.site.token_of("s1"), cup.site.token_of("s2"));
    assert_eq!(author.judged("demo", HALF_RIGHT)["result"]["verdict"], "WA");
    author.judged("demo", "def");
    let seen = || {
        let pages = [BOARD, "/api/v1/submissions", "/api/v1/submissions/2", "/api/v1/problems/demo", "/submissions"];
        let table = |client: &Client, query: &str| {
            let page = client.get(&format!("/assignments/cup/scoreboard{query}")).is(200).text();
            page.split_once("<table").unwrap().1.to_owned()
        };
        (pages.map(|page| other.get(page).text()), table(&other, ""), table(&cup.teacher, "?projector=true"))
    };
    let before = seen();
    let cell = &other.get(BOARD).json()["rows"][0]["problems"][0];
    assert_eq!(json!([cell["judged"], cell["pending"]]), json!([1, 2]));

    // Without the two large cases, the hidden run is accepted.
    cup.site.project.case("secret/b", "8\n", "16\n").case("secret/c", "9\n", "18\n");
    let preview = cup.teacher.post("/api/v1/problems/demo/rejudge?preview=true", "").is(200).json();
    assert_eq!(preview["verdicts"], json!([{"submission": 2, "user": "s1", "before": "WA", "after": "AC"}]));
    assert_eq!(preview["ranks"], json!([{"user": "s2", "assignment": "cup", "before": 1.0, "after": 2.0}]));
    cup.teacher.get("/api/v1/grades.csv").is(200);
    assert_eq!(rows(&cup.teacher, &["solved"]), json!([[0], [0]]));
    assert_eq!(author.wait_for(2)["result"]["verdict"], "WA");
    assert_eq!(cup.teacher.post("/api/v1/rejudges/1/apply", "").is(200).json()["ranks"], preview["ranks"]);
    assert_eq!(rows(&cup.teacher, &["solved"]), json!([[1], [0]]));
    assert_eq!(seen(), before);

    cup.teacher.post("/staff/time/all?assignment=cup", "minutes=600").is(303);
    let settings = cup.site.project.read("judge.toml");
    let closes = settings.lines().find(|line| line.starts_with("closes")).unwrap();
    cup.site.project.write("judge.toml", settings.replace(closes, &format!("closes = {}", in_hours(5))));
    cup.teacher.post("/staff/reload", "").is(303);
    assert_eq!(seen(), before);
    cup.teacher.post("/api/v1/assignments/cup/thaw", "").is(200);
    assert_eq!(rows(&other, &["user", "solved"]), json!([["s1", 1], ["s2", 0]]));
}

#[test]
fn the_scoreboard_shows_no_more_than_a_contestant_may_see_and_is_not_thawed_before_its_freeze() {
    let Some(cup) = Cup::new(2, "show_hidden = 'nothing'\nfreeze = '1h'", &["s1"]) else { return };
    cup.run("s1", 0, RIGHT);
    assert_eq!([&cup.site.token_of("s1"), &cup.teacher].map(|it| rows(it, &["solved"])), [json!([[0]]), json!([[1]])]);
    cup.teacher.post("/api/v1/assignments/cup/thaw", "").is(409);
}

#[test]
fn a_preview_that_is_discarded_or_out_of_date_changes_nothing() {
    let Some(cup) = Cup::new(1, "", &["s1"]) else { return };
    cup.run("s1", 0, RIGHT);
    cup.site.project.case("secret/b", "8\n", "17\n");
    cup.teacher.post("/api/v1/problems/demo/rejudge?preview=true", "").is(200);
    cup.site.project.case("secret/b", "8\n", "18\n");
    cup.teacher.post("/staff/reload", "").is(303);
    cup.teacher.post("/api/v1/rejudges/1/apply", "").is(409).says("before an edit");
    assert_eq!(cup.teacher.post("/api/v1/rejudges/1/discard", "").is(200).json()["state"], "discarded");
    cup.teacher.post("/api/v1/rejudges/1/apply", "").is(409);
    assert_eq!(rows(&cup.teacher, &["solved"]), json!([[1]]));
}

#[test]
fn ioi_adds_each_groups_best_on_the_scoreboard_and_in_the_grades() {
    let Some(cup) = Cup::new(1, "scoring = 'ioi'", &["s1", "s2"]) else { return };
    let groups = "[groups.small]\ncases = ['secret/a']\npoints = 30\n[groups.large]\ncases = ['secret/b', 'secret/c']\npoints = 70";
    cup.site.project.problem(groups);
    cup.teacher.post("/staff/reload", "").is(303);
    let (student, only_large) = (cup.site.token_of("s1"), "n = int(input()); print(2 * n if n != 7 else 0)");
    let result = &student.judged("demo", HALF_RIGHT)["result"];
    assert_eq!(
        json!([result["score"], result["groups"][0]["score"], result["groups"][1]["score"]]),
        json!([30.0, 30.0, 0.0])
    );
    assert!(!result.to_string().contains("secret/"));
    student.judged("demo", only_large);
    cup.run("s2", 0, only_large);
    assert_eq!(rows(&student, &["rank", "user", "score", "penalty"]), json!([[1, "s1", 100.0, 0], [2, "s2", 70.0, 0]]));
    student.get("/").says("100/100");
    cup.teacher.get("/api/v1/assignments/cup/grades.csv").says("s1,Sample s1,100,100").says("s2,Sample s2,70,70");
}

#[test]
fn a_team_shares_its_submissions_its_limit_its_questions_and_one_row() {
    let Some(cup) = Cup::new(1, "teams = true\nmax_submissions = 2", &[]) else { return };
    cup.site.project.write("roster.csv", "id,name,Team\ns1,,Red\ns2,, red \ns3,,Blue\ns4,,\n");
    cup.site.accounts(&["import", "roster.csv", "--out", "links.csv"]);
    let [one, mate, other] = ["s1", "s2", "s3"].map(|id| cup.site.token_of(id));
    one.judged("demo", WRONG);
    mate.judged("demo", RIGHT);
    one.submit("demo", RIGHT).is(429);
    assert_eq!([&one, &other].map(|it| it.get("/api/v1/submissions").json().as_array().unwrap().len()), [2, 0]);
    assert_eq!([&one, &other].map(|it| it.get("/submissions/2/files/main.py").status), [200, 404]);
    assert_eq!(rows(&other, &["rank", "user", "solved"]), json!([[1, "Red", 1], [2, "Blue", 0], [2, "s4", 0]]));

    let sees = |words: &str| [&mate, &other].map(|it| it.get("/assignments/cup/questions").text().contains(words));
    one.post("/assignments/cup/questions", "problem=demo&text=Can+n+be+0").is(303);
    cup.teacher.post("/staff/assignments/cup/answer", "question=1&text=It+cannot").is(303);
    assert_eq!([sees("Can n be 0"), sees("It cannot")], [[true, false]; 2]);
    cup.teacher.post("/staff/assignments/cup/answer", "question=1&text=It+can&public=true").is(303);
    assert_eq!([sees("Can n be 0"), sees(", s1")], [[true, true], [true, false]]);

    cup.teacher.post("/staff/people/s2", "action=role&role=assistant").is(303);
    assert_eq!(rows(&other, &["solved"]), json!([[0], [0], [0]]));
}

#[test]
fn a_new_roster_moves_no_grade_of_homework_that_was_due() {
    let homework =
        |hours| format!("[assignments.hw]\nproblems = ['demo']\nteams = true\ndeadline = {}", in_hours(hours));
    let Some(project) = course(&homework(1)) else { return };
    let site = Site::of(project, &[]);
    let import = |rows: &str| {
        site.project.write("roster.csv", format!("id,team\n{rows}"));
        site.accounts(&["import", "roster.csv", "--out", "links.csv"]);
    };
    import("s1,A\ns2,A\ns3,B\n");
    let teacher = site.user("t1", "teacher");
    site.token_of("s1").judged("demo", HALF_RIGHT);
    site.token_of("s2").get("/").says("50/100");
    let earlier = "UPDATE team_changes SET since = since - 7200; UPDATE submissions SET submitted = submitted - 7200";
    site.database().execute_batch(earlier).unwrap();
    configure(&site.project, &homework(-1));
    teacher.post("/staff/reload", "").is(303);
    import("s1,A\ns2,B\ns3,A\n");
    teacher.get("/api/v1/grades.csv").says("s1,,50,50").says("s2,,50,50").says("s3,,0,0");
    site.token_of("s3").get("/api/v1/submissions/1").is(404);
}

#[test]
fn the_first_teams_move_no_grade_either() {
    let Some(site) =
        Site::new(&format!("[assignments.hw]\nproblems = ['demo']\nteams = true\ndeadline = {}", in_hours(-1)))
    else {
        return;
    };
    site.user("s1", "student").judged("demo", RIGHT);
    site.database().execute("UPDATE submissions SET submitted = submitted - 7200", []).unwrap();
    site.project.write("roster.csv", "id,team\ns1,A\ns2,A\n");
    site.accounts(&["import", "roster.csv", "--out", "links.csv"]);
    site.user("t1", "teacher").get("/api/v1/grades.csv").says("s2,,0,0");
}
