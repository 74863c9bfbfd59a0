//! The student's and the teacher's way through the pages, in a real browser. With `JUDGE_SCREENSHOTS` set to a
//! folder, each page is saved there.

use std::io::BufRead;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::{HALF_RIGHT, PASSWORD, RIGHT, Site, WRONG, course, in_hours};
use crate::html::browser::{Browser, Key};
use crate::support::{Project, need, repository};

pub const MARKUP: &str = "<img src=x onerror=window.ran=1><script>window.ran=1</script>";

pub struct Visitor<'a> {
    pub browser: Browser,
    address: &'a str,
    project: &'a Project,
}

impl<'a> Visitor<'a> {
    pub(super) fn at(site: &'a Site, path: &str) -> Self {
        Self::of(&site.server.address, &site.project, path)
    }

    pub(super) fn of(address: &'a str, project: &'a Project, path: &str) -> Self {
        let mut visitor = Self { browser: Browser::start(), address, project };
        visitor.browser.call("Emulation.setScrollbarsHidden", json!({"hidden": true}));
        visitor.go(path);
        visitor
    }

    pub(super) fn go(&mut self, path: &str) -> &mut Self {
        self.browser.navigate(&format!("{}{path}", self.address));
        self
    }

    #[track_caller]
    pub(super) fn fill(&mut self, selector: &str, text: &str) -> &mut Self {
        self.browser.focus(selector).type_text(text);
        self
    }

    /// The press lasts until anything that it has started is over, as a slow one does.
    pub(super) fn click(&mut self, selector: &str) -> &mut Self {
        let middle = "{x: it.x + it.width / 2, y: it.y + 5}";
        let place = self.browser.evaluate(&format!(
            "(it => ({middle}))(document.querySelector({}).getBoundingClientRect())",
            json!(selector)
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": place["x"], "y": place["y"], "button": "left", "clickCount": 1});
            self.browser.call("Input.dispatchMouseEvent", event);
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
        self
    }

    /// Presses each key in turn, without waiting.
    pub(super) fn keys(&mut self, keys: &str) -> &mut Self {
        keys.chars().for_each(|key| self.browser.press(Key::of(key)));
        self
    }

    /// By keyboard alone.
    #[track_caller]
    pub(super) fn press(&mut self, selector: &str) -> &mut Self {
        self.browser.focus(selector).press(Key::Enter);
        self
    }

    #[track_caller]
    pub(super) fn sees(&mut self, selector: &str, words: &str) -> &mut Self {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        self.browser.wait_for(&format!(
            "document.readyState == 'complete' && {all}.some(it => it.innerText.includes({}))",
            json!(words)
        ));
        self
    }

    fn choose_file(&mut self, selector: &str, file: &str) -> &mut Self {
        let input = self
            .browser
            .call("Runtime.evaluate", json!({"expression": format!("document.querySelector({})", json!(selector))}));
        self.browser.call(
            "DOM.setFileInputFiles",
            json!({"objectId": input["result"]["objectId"], "files": [self.project.path(file)]}),
        );
        self
    }

    pub(super) fn paste(&mut self, code: &str) -> &mut Self {
        self.browser.focus(".cm-content").press_with_control("a", 65);
        let paste = "document.activeElement.dispatchEvent(new ClipboardEvent('paste', {clipboardData, bubbles: true}))";
        let data =
            format!("const clipboardData = new DataTransfer(); clipboardData.setData('text/plain', {})", json!(code));
        self.browser.evaluate(&format!("{{ {data}; {paste} }}"));
        self
    }

    /// It fits a phone, every field has a label, and no text has become script.
    #[track_caller]
    pub(super) fn inspect(&mut self, name: &str) -> &mut Self {
        self.browser.assert_fits();
        let unlabelled = "[...document.querySelectorAll('input, select, textarea')]
            .filter(it => it.checkVisibility() && !it.labels.length && !it.ariaLabel).map(it => it.outerHTML)";
        assert_eq!(self.browser.evaluate(&format!("[{unlabelled}, window.ran ?? 0]")), json!([[], 0]), "{name}");
        let Some(folder) = std::env::var_os("JUDGE_SCREENSHOTS") else { return self };
        for (width, theme) in [(390, "dark"), (1280, "light")] {
            self.browser.resize(width);
            self.browser.evaluate(&format!("document.documentElement.dataset.theme = '{theme}'"));
            let picture = self.browser.call("Page.captureScreenshot", json!({"captureBeyondViewport": true}));
            let path = std::path::Path::new(&folder).join(format!("{name}-{width}.png"));
            std::fs::write(path, BASE64_STANDARD.decode(picture["data"].as_str().unwrap()).unwrap()).unwrap();
        }
        self
    }

    /// No exception, no breach of the policy, and no request to another host.
    #[track_caller]
    pub(super) fn assert_undisturbed(&mut self) {
        let own = format!("\"url\":\"{}/", Vec::from_iter(self.address.split('/').take(3)).join("/"));
        let mut disturbances = self.browser.disturbances();
        disturbances.retain(|it| {
            !(it.contains("Network.requestWillBeSent") && (it.contains(&own) || it.contains("\"url\":\"data:")))
        });
        assert_eq!(disturbances, [""; 0]);
    }
}

pub fn bundled(file: &str) -> String {
    std::fs::read_to_string(repository().join("cases").join(file)).unwrap()
}

/// With their statements and cases alone.
pub fn with_bundled_problems(problems: &[&str]) -> Project {
    let project = Project::new();
    for problem in problems {
        let all = walkdir::WalkDir::new(repository().join("cases").join(problem)).into_iter().flatten();
        for entry in all.filter(|entry| entry.file_type().is_file()) {
            let name = entry.relative_path().to_str().unwrap();
            if ["statement", "sample", "secret"].iter().any(|start| name.starts_with(start)) {
                project.write(format!("cases/{problem}/{name}"), bundled(&format!("{problem}/{name}")));
            }
        }
    }
    project
}

#[test]
fn a_student_solves_hdu_1180_by_keyboard() {
    if !need("chromium") || !need("python3") {
        return;
    }
    let (project, read) = (with_bundled_problems(&["hdu1180"]), |name: &str| bundled(&format!("hdu1180/{name}")));
    let homework =
        format!("[assignments.hw1]\ntitle = 'Homework 1'\nproblems = ['hdu1180']\ndeadline = {}", in_hours(75));
    super::configure(
        &project,
        &format!("title = 'Programming 1'\ntime_limit = '1s'\nmemory_limit = '64MiB'\n{homework}"),
    );
    project.write("upload.py", read("solutions/accepted/parity_bfs.py"));
    let site = Site::of(project, &[]);

    let mut student = Visitor::at(&site, &site.invite("s1", "student"));
    student.inspect("welcome").fill("[name=password]", PASSWORD).press("form button");
    student.sees(".assignment", "Due in 3 days").press(".whole").sees(".statement", "staircases swing round");
    student.fill(".cm-content", "print(input())").sees("#saved", "Draft saved");
    student.go("/problems/hdu1180").sees(".cm-content", "print(input())");
    student.press("#work summary").press("#run-input").sees("#result pre", "5 5").inspect("own-input");
    student.press("#run-samples").sees("#result", "expected 7, got 5");

    student.paste(&read("solutions/wrong_answer/crosses_the_edge.py")).browser.press_with_control("Enter", 13);
    student.sees("#result", "Fix this first").sees("#history", "counts").inspect("failure");
    student
        .choose_file("[name=files]", "upload.py")
        .sees(".cm-content", read("solutions/accepted/parity_bfs.py").lines().next().unwrap());
    student.press("#submit").sees("#result", "passed every test case").sees("#standing", "100/100");
    assert_eq!(student.browser.evaluate("document.querySelector('.squares :not(.AC)')"), json!(null));
    student.browser.evaluate("scrollTo(0, 0)");
    student.inspect("solved").go("/").sees(".so-far", "100/100").inspect("home");
    student
        .go("/submissions")
        .inspect("submissions")
        .press("tbody tr:last-child a")
        .sees("h1", "Submission 1")
        .inspect("submission");
    student
        .go("/account")
        .inspect("account")
        .press("[action='/sign-out'] button")
        .sees("h1", "Sign in")
        .inspect("sign-in");
    student.assert_undisturbed();

    student.browser.call("Emulation.setScriptExecutionDisabled", json!({"value": true}));
    student.go("/problems/hdu1180").fill("[name=id]", "s1").fill("[name=password]", PASSWORD).press("form button");
    student
        .sees("h1", "Shifting staircases")
        .fill("[name=source]", "# No script\n")
        .press("#submit")
        .sees("#result", "passed every test case");
}

#[test]
fn a_teacher_goes_from_the_first_link_to_the_grades() {
    let homework = format!(
        "title = 'Programming 1'\n[assignments.hw]\ntitle = 'Homework 1'\nproblems = ['demo']\ndeadline = {}",
        in_hours(30)
    );
    let Some(project) = course(&homework).filter(|_| need("chromium")) else { return };
    project.write(
        "cases/demo/statement.md",
        format!("# Double it\n\nPrint $2n$, where $0 \\le n < 10^9$.\n\n$$\\sum_{{i=1}}^2 n$$\n\n{MARKUP}")
            .replace("src=x ", ""),
    );
    project.write(
        "roster.csv",
        format!("id,name\ns1,Sample Student 1\ns2,Sample Student 2\ns3,{MARKUP}\ns4,Sample Student 4\n"),
    );
    project.write("mailed.py", format!("# {MARKUP}\n{RIGHT}"));
    let mut site = Site::of(project, &[]);
    let mut line = String::new();
    site.server.printed.read_line(&mut line).unwrap();

    let mut teacher = Visitor::at(&site, line.trim().split_once(&site.server.address).unwrap().1);
    teacher
        .fill("[name=id]", "t1")
        .fill("[name=name]", "Sample Teacher")
        .fill("[name=password]", PASSWORD)
        .press("form button");
    teacher.sees(".start", "add your class").inspect("staff-start").press(".start a").sees("h1", "People");
    teacher.choose_file("[name=sheet]", "roster.csv").press("#roster button").sees("#links", MARKUP).inspect("links");
    let link = teacher.browser.texts("#links code")[0].replace(&site.server.address, "");
    site.server.anyone().post(&link, &format!("password={PASSWORD}")).is(303);

    teacher.go("/staff/class?assignment=hw").sees("#stages", "4\nNot started");
    let printing = format!("print({MARKUP:?})");
    for (id, attempts) in [("s1", &[RIGHT][..]), ("s2", &[WRONG, WRONG, HALF_RIGHT]), ("s3", &[&printing, HALF_RIGHT])]
    {
        attempts.iter().for_each(|python| _ = site.token_of(id).judged("demo", python));
    }
    teacher
        .sees("#stages", "1\nStuck")
        .inspect("class")
        .press("thead a")
        .sees("#mistakes", "2 students")
        .inspect("mistakes");
    site.project.case("secret/b", "8\n", "16\n");
    teacher.press("#rejudge").sees("#moves", "2 scores would move").inspect("rejudge");
    teacher.press("#apply").sees("#moves", "2 scores moved");
    teacher.go("/submissions/5").sees("#result", MARKUP).inspect("staff-submission");

    teacher
        .go("/staff/students/s4")
        .press(".upload summary")
        .choose_file("[name=files]", "mailed.py")
        .press(".upload button");
    teacher.sees("#result", "Accepted").inspect("uploaded");
    teacher
        .go("/staff/students/s2")
        .press(".mark summary")
        .fill("[name=score]", "90")
        .press(".mark button")
        .sees(".standing", "90/100");
    teacher.browser.evaluate(&format!("document.querySelector('[name=until]').value = '{}'", &in_hours(100)[..16]));
    teacher.inspect("student").press("[action*=extension] button").sees("#extensions", "s2 until");
    teacher
        .go("/staff/students/s2")
        .press("#view-as")
        .sees(".assignment", "with your extension")
        .sees(".so-far", "90/100");
    teacher
        .press(".whole")
        .sees(".statement", "Print")
        .inspect("viewing")
        .press(".notice button")
        .sees("h1", "Class")
        .inspect("overview");
    teacher.press(".assignment a[href*=grades]").sees("h1", "Grades").inspect("grades");
    teacher.go("/staff/people").inspect("people").go("/staff/log").sees("main", "marked s2").inspect("log");
    teacher.assert_undisturbed();
    site.token_of("t1")
        .get("/staff/grades.csv?assignment=hw")
        .says("s2,Sample Student 2,90,90")
        .says("s4,Sample Student 4,100,100");
}

#[test]
fn the_term_and_its_slip_days_are_shown_to_both() {
    let settings = format!(
        "slip_days = 3\npenalties.late = '10%/day'\n[assignments]\n\
         a = {{ title = 'Homework 1', problems = ['demo'], weight = 40, deadline = {} }}\n\
         b = {{ title = 'Homework 2', problems = ['demo'], weight = 60, deadline = {} }}",
        in_hours(-30),
        in_hours(30)
    );
    let Some(project) = course(&settings).filter(|_| need("chromium")) else { return };
    let site = Site::of(project, &[]);
    site.accounts(&["add", "s2", "--name", MARKUP]);
    let (student, parts) =
        (site.user("s1", "student"), [("files", "a.py", RIGHT.as_bytes()), ("assignment", "", b"a")]);
    student.wait_for(student.upload("/api/v1/problems/demo/submissions", &parts).id());
    let mut teacher = Visitor::at(&site, &site.invite("t1", "teacher"));
    teacher.fill("[name=password]", PASSWORD).press("form button").sees("h1", "Class").press("[href$=term]");
    teacher.sees(".term", "2 slip days spent").inspect("term").press(".term td a").sees("h1", "s1").press("#view-as");
    teacher.sees("#slip-days", "1 of 3").sees("#total", "100%").inspect("term-home");
    teacher.go("/submissions/1").sees("#result", "No penalty").inspect("slip-days").assert_undisturbed();
}

#[test]
fn the_editor_holds_several_files_keeps_a_files_name_and_submits_during_a_run() {
    let Some(project) = course("time_limit = '20s'").filter(|_| need("chromium")) else { return };
    project.write("cases/demo/starter/main.py", "import twice").write("cases/demo/starter/twice.py", "# Your part");
    project.write("cases/single/1.in", "").write("cases/single/1.ans", "1\n");
    project.write("twice.py", RIGHT).write("own_name.py", "import time; time.sleep(1); print(1)");
    let site = Site::of(project, &[]);
    let mut student = Visitor::at(&site, &site.invite("s1", "student"));
    student.fill("[name=password]", PASSWORD).press("form button").sees("h1", "Problems").go("/problems/demo");
    student.paste("import twice  # Mine").choose_file("[name=files]", "twice.py").sees(".cm-content", RIGHT);
    student.go("/problems/demo").sees(".cm-content", "# Mine").press("#submit").sees("#standing", "100/100");

    student.go("/problems/single").choose_file("[name=files]", "own_name.py").sees(".cm-content", "sleep");
    student.press("#run-samples").press("#submit").sees("#standing", "100/100").sees("#result", "own_name.py");
    student.assert_undisturbed();
    site.user("s2", "student")
        .post("/problems/demo/draft", "owner=s1&file_name=a.py&source=1")
        .is(403)
        .says("signed in as Sample s2");
}
