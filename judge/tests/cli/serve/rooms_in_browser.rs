//! An exam and a frozen contest on the bundled problems, from start to end in real browsers.

use super::browser::{MARKUP, Visitor, bundled, with_bundled_problems};
use super::{PASSWORD, Site, configure, in_hours};
use crate::support::need;

const PROBLEMS: [&str; 2] = ["hdu1180", "hdu2102"];

fn settings(keys: &str) -> String {
    format!("title = 'Two mazes'\n[assignments.it]\nproblems = {PROBLEMS:?}\n{keys}")
}

fn site(keys: &str) -> Option<Site> {
    let project = (need("chromium") && need("python3")).then(|| with_bundled_problems(&PROBLEMS))?;
    configure(&project, &settings(keys));
    Some(Site::of(project, &[]))
}

fn signed_in<'a>(site: &'a Site, id: &str, role: &str) -> Visitor<'a> {
    let mut visitor = Visitor::at(site, &site.invite(id, role));
    visitor.fill("[name=password]", PASSWORD).press("form button").sees(".who", id);
    visitor
}

#[test]
fn an_exam_from_its_start_to_its_marks() {
    let keys = format!("title = 'Midterm'\nkind = 'exam'\nduration = '90m'\ncloses = {}", in_hours(4));
    let Some(site) = site(&keys) else { return };
    let (mut student, mut teacher) = (signed_in(&site, "s1", "student"), signed_in(&site, "t1", "teacher"));
    site.accounts(&["add", "s2", "--name", MARKUP]);
    teacher.press(".room").sees("#stages", "2\nNot started");
    teacher.fill("#extra [name=who]", "s1").fill("#extra [name=minutes]", "30").press("#extra button");
    teacher.sees("#students", "30 minutes extra");

    student
        .go("/")
        .sees(".assignment", "You have 2 hours")
        .inspect("exam-start")
        .press("#start")
        .sees("#clock", "1:59:");
    student.inspect("exam-home").press(".whole").sees("h1", "Shifting staircases");
    student.paste(&bundled("hdu1180/solutions/wrong_answer/crosses_the_edge.py")).press("#submit");
    student.sees("#result", "your score comes later").inspect("exam-problem");
    let draft = bundled("hdu2102/solutions/accepted/plain_bfs.py");
    student.go("/problems/hdu2102").paste(&draft).sees("#saved", "Draft saved");
    student.press("#clock-bar a").sees("h1", "Questions").fill("#post textarea", MARKUP).press("#post button");
    student.sees("#questions", "not answered yet").assert_undisturbed();

    // The laptop dies, and they go on at another.
    drop(student);
    let mut student = Visitor::at(&site, "/problems/hdu2102");
    student.fill("[name=id]", "s1").fill("[name=password]", PASSWORD).press("form button");
    student.sees(".cm-content", draft.lines().next().unwrap());
    // What a tab has kept from before does not replace a newer draft unasked.
    let kept = "const key = 's1 /problems/hdu2102/draft?assignment=it';
        sessionStorage[key] = 'file_name=solution.py&source=older'; sessionStorage[key + ' base'] = '[]';
        addEventListener('visibilitychange', it => it.stopPropagation(), true)";
    student.browser.evaluate(kept);
    student.go("/problems/hdu2102").sees("#conflict", "never saved").sees(".cm-content", draft.lines().next().unwrap());
    student.press("#conflict button").sees(".cm-content", "older").paste(&draft).sees("#saved", "Draft saved");
    teacher.fill("#for-all input", "10").press("#for-all button").sees("#room", "10 minutes added");
    teacher.sees("#students", "New browser").sees("#students", "Draft").inspect("exam-room");
    teacher.press("#stages a").sees("#questions", MARKUP).inspect("questions");
    teacher.fill(".answer textarea", "Read it again").press(".answer button").sees("#questions", "in private");
    student.go("/problems/hdu2102").sees("#clock", "2:09:").sees("#news", "Read it again");

    // The page itself notices the end.
    let sql = "UPDATE sittings SET started = unixepoch() - 130 * 60 + 5";
    site.database().execute(sql, []).unwrap();
    student.go("/problems/hdu2102").sees("#clock-state", "Your time has ended").inspect("exam-ended");
    teacher
        .go("/staff/room?assignment=it")
        .sees("#students", "Passed")
        .press("#release button")
        .sees("#released", "see their marks");
    student.go("/").sees(".assignment", "100/100").sees(".assignment", "Wrong answer").inspect("exam-marks");
    student.go("/submissions/2").sees("#facts", "This draft was submitted").assert_undisturbed();
    teacher.assert_undisturbed();
}

#[test]
fn a_contest_from_its_start_through_its_freeze_to_its_thaw() {
    let opens = in_hours(-1);
    let keys = |closes: &str, freeze: &str| {
        format!(
            "title = 'Spring cup'\nkind = 'contest'\nteams = true\nopens = {opens}\ncloses = {closes}\nfreeze = '{freeze}'"
        )
    };
    let Some(site) = site(&keys(&in_hours(2), "1h")) else { return };
    let (mut student, mut teacher) = (signed_in(&site, "s1", "student"), signed_in(&site, "t1", "teacher"));
    site.project.write("roster.csv", format!("id,team\ns1,Sample Team 1\ns2,Sample Team 2\ns3,{MARKUP}\n"));
    site.accounts(&["import", "roster.csv", "--out", "links.csv"]);
    let (rival, solution) = (site.token_of("s2"), |name: &str| bundled(&name.replacen('/', "/solutions/", 1)));

    teacher
        .go("/assignments/it/questions")
        .fill("#post textarea", "Good luck")
        .press("#post button")
        .sees("#news", "Good luck");
    teacher.go("/assignments/it/scoreboard").press("#projector").sees(".projected", MARKUP);
    student
        .go("/")
        .sees(".assignment", "Team Sample Team 1")
        .inspect("contest-home")
        .press(".whole")
        .sees("h1", "A. Shifting");
    student
        .paste(&solution("hdu1180/wrong_answer/crosses_the_edge.py"))
        .press("#submit")
        .sees("#standing", "Wrong answer");
    student
        .inspect("contest-wrong")
        .paste(&solution("hdu1180/accepted/parity_bfs.py"))
        .press("#submit")
        .sees("#standing", "Passed");
    teacher.sees(".board .first", "2 tries");

    // Ten minutes pass for those runs, and the freeze begins.
    site.database().execute("UPDATE submissions SET submitted = submitted - 600", []).unwrap();
    let set_dates = |closes: &str, freeze| {
        configure(&site.project, &settings(&keys(closes, freeze)));
        site.token_of("t1").post("/staff/reload", "").is(303);
    };
    set_dates(&in_hours(2), "2h 5m");
    student.press("#clock-bar a").sees("#clock-state", "frozen since").sees(".own", "Sample Team 1");
    rival.judged("hdu1180", &solution("hdu1180/accepted/parity_bfs.py"));
    rival.judged("hdu2102", &solution("hdu2102/accepted/plain_bfs.py"));
    for visitor in [&mut student, &mut teacher] {
        visitor.sees(".board .pending + .pending", "0 + 1 try").sees(".board tbody tr:first-child", "Sample Team 1");
    }
    student.inspect("contest-frozen");
    teacher
        .inspect("contest-projector")
        .go("/assignments/it/scoreboard")
        .sees(".board tbody tr:first-child", "Sample Team 2");

    teacher
        .go("/staff/problems/hdu1180")
        .press("#rejudge")
        .sees("#moves", "No score would move")
        .press("#apply")
        .sees("#moves", "No score moved");
    site.database().execute("UPDATE submissions SET submitted = submitted - 10", []).unwrap();
    set_dates(&in_hours(0), "5m");
    teacher.go("/staff/room?assignment=it").sees("#clock-state", "It has ended").inspect("contest-room");
    student.sees(".board tbody tr:first-child", "Sample Team 1");
    teacher.press("#thaw button").sees("#thawed", "thawed").assert_undisturbed();
    student.sees(".board tbody tr:first-child", "Sample Team 2").inspect("contest-thawed");
    student
        .go("/problems/hdu2102")
        .paste(&solution("hdu2102/accepted/plain_bfs.py"))
        .press("#submit")
        .sees("#history", "practice");
    student.go("/assignments/it/scoreboard").sees(".board tbody tr:first-child", "Sample Team 2").assert_undisturbed();
}
