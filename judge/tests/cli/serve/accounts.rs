//! Accounts, and the ways to sign in.

use std::io::BufRead;
use std::os::unix::fs::PermissionsExt;

use super::{PASSWORD, Site, course};
use crate::support::{entries, saved_variants};

#[test]
fn the_first_link_makes_one_teacher_and_no_secret_is_stored() {
    let Some(project) = course("") else { return };
    let mut site = Site::of(project, &["--url", "https://Judge.example.edu/"]);
    let mut line = String::new();
    site.server.printed.read_line(&mut line).unwrap();
    let (link, anyone) = (line.trim().split_once("https://judge.example.edu").expect(&line).1, site.server.anyone());
    anyone.get(link).is(200);
    anyone.post(link, "id=t1&password=short").is(400).says("8 to 250 characters");
    let made = anyone.post(link, &format!("id=t1&name=Sample+Teacher&password={PASSWORD}"));
    for part in ["__Host-judge=", "HttpOnly", "SameSite=Lax", "Secure"] {
        assert!(made.header("set-cookie").contains(part), "{}", made.header("set-cookie"));
    }
    anyone.post(link, &format!("id=t2&password={PASSWORD}")).is(404);
    assert_eq!(site.accounts(&["list"]), "t1  teacher    active           Sample Teacher");

    let session = made.header("set-cookie").split(['=', ';']).nth(1).unwrap();
    let secrets =
        [PASSWORD, session, &site.accounts(&["token", "t1"]), &site.invite("s1", "student")["/welcome/".len()..]];
    let files = entries(site.project.path(".judge-data")).into_iter().filter_map(|file| std::fs::read(file).ok());
    let stored = String::from_utf8_lossy(&files.flatten().collect::<Vec<_>>()).into_owned();
    assert!(stored.contains("$argon2id$") && !secrets.iter().any(|secret| stored.contains(secret)));
    assert_eq!(site.project.path(".judge-data").metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn signing_out_a_new_password_and_a_reset_end_sessions() {
    let Some(site) = Site::new("") else { return };
    let (first, anyone) = (site.browser_of("s1", "student"), site.server.anyone());
    let sign_in = |password: &str| anyone.post("/sign-in", &format!("id=S1&password={password}&next=/submissions"));
    assert_eq!(sign_in(PASSWORD).header("location"), "/submissions");
    let [second, third] = [(); 2].map(|()| site.with_cookie_of(&sign_in(PASSWORD)));
    let works = |client: &super::Client| client.get("/api/v1/problems").status == 200;

    third.post("/sign-out", "").is(303);
    assert_eq!([&first, &second, &third].map(works), [true, true, false]);
    first.post("/account/password", "current=wrong&new=another-password").is(400);
    first.post("/account/password", &format!("current={PASSWORD}&new=another-password")).is(200);
    sign_in(PASSWORD).is(401).says("The id or the password is wrong");
    let (fourth, token) = (site.with_cookie_of(&sign_in("another-password")), site.token_of("s1"));
    assert_eq!([&second, &fourth, &token].map(works), [false, true, true]);
    assert!(site.accounts(&["reset", "s1"]).starts_with(&format!("{}/welcome/", site.server.address)));
    assert_eq!([&fourth, &token].map(works), [false, false]);
    sign_in("another-password").is(401);
}

#[test]
fn guessing_is_slowed_but_the_owner_gets_in() {
    let Some(site) = Site::new("") else { return };
    let made = site.server.anyone().post(&site.invite("s1", "student"), &format!("password={PASSWORD}"));
    let known = made.headers.get_all("set-cookie").iter().nth(1).unwrap().to_str().unwrap().split(';').next().unwrap();
    let sign_in = |password: &str| site.server.anyone().post("/sign-in", &format!("id=s1&password={password}")).status;
    assert_eq!([(); 6].map(|()| sign_in("a-wrong-guess")), [401; 6]);
    std::thread::scope(|scope| {
        let (sender, statuses) = std::sync::mpsc::channel();
        for sender in vec![sender; 4] {
            scope.spawn(move || sender.send(sign_in("a-wrong-guess")));
        }
        assert_eq!(statuses.recv(), Ok(429));
        site.server.anyone().with("cookie", known).post("/sign-in", &format!("id=s1&password={PASSWORD}")).is(303);
    });
    assert_eq!(sign_in(PASSWORD), 303);
}

#[test]
fn a_form_from_another_site_changes_nothing() {
    let Some(site) = Site::new("") else { return };
    let teacher = site.browser_of("t1", "teacher");
    for (header, value) in
        [("origin", "https://example.org"), ("sec-fetch-site", "cross-site"), ("sec-fetch-site", "same-site")]
    {
        teacher.with(header, value).post("/staff/people", "id=x1&role=teacher").is(403).says("from another site");
    }
    teacher
        .with("origin", &site.server.address)
        .post("/staff/people", "id=a1&role=assistant")
        .is(200)
        .says("/welcome/");
    teacher.post("/staff/people/a1", "action=role&role=teacher").is(303);
    teacher.post("/staff/people/t1", "action=disable").is(400);
    teacher.get("/staff/log").says("<b>t1</b> changed the role of a1 from assistant to teacher");
    assert_eq!(site.accounts(&["list"]).lines().count(), 2);
}

#[test]
fn a_roster_is_read_however_it_was_saved_and_a_bad_one_changes_nothing() {
    let Some(project) = course("") else { return };
    let import = || project.judge(&["accounts", "import", "roster.csv", "--out", "links.csv"]);
    for (name, saved) in saved_variants("Our class\n\nName;Email\nSample Öne;s1@example.edu\n=1+1;s2@example.edu\n") {
        project.write("roster.csv", saved);
        import().exits(0).prints("Read 2 students, and wrote 2 sign-in links");
        let links = project.read("links.csv");
        assert!(
            links.contains("s1@example.edu,Sample Öne,s1@example.edu,http://127.0.0.1:8080/welcome/"),
            "{name}: {links}"
        );
        assert!(links.contains(",'=1+1,"), "{links}");
    }
    assert_eq!(project.path("links.csv").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    project.write("roster.csv", "id,name\ns3,Sample Three\n<s4>,Sample Four\n");
    import().is_refused(&["roster.csv", "line 3", "cannot be an id"]);
    project.write("roster.csv", "id,email\ns5,s1@example.edu\ns1@example.edu,\n");
    import().is_refused(&["line 3", "the same person as line 2"]);
    assert_eq!(project.judge(&["accounts", "list"]).stdout.lines().count(), 2);
}

#[test]
fn a_removed_student_leaves_no_trace_in_the_data_folder_and_the_others_keep_theirs() {
    let Some(site) = Site::new("") else { return };
    let (teacher, other, leaver) =
        (site.user("t1", "teacher"), site.user("s2", "student"), site.browser_of("leaver", "student"));
    leaver.judged("demo", "print('a telling source')");
    leaver.post("/problems/demo/draft", "file_name=a.py&source=a+telling+draft").is(204);
    other.judged("demo", super::HALF_RIGHT);
    teacher.post("/staff/students/leaver/mark", "problem=demo&chosen=1&comment=a+telling+comment").is(303);
    leaver.judged("demo", super::RIGHT);
    site.project.case("secret/b", "8\n", "16\n").case("secret/a", "7\n", "-1\n");
    teacher.post("/api/v1/problems/demo/rejudge", "").is(200).says("leaver");
    teacher.post("/staff/people/leaver", "action=team&team=A").is(303);
    teacher.post("/staff/people/s2", "action=team&team=A").is(303);

    let remove = |id: &str| site.project.judge(&["accounts", "remove", id]);
    remove("leaver").is_refused(&["first disable them"]);
    remove("t1").is_refused(&["staff"]);
    site.accounts(&["disable", "leaver"]);
    remove("leaver").is_refused(&["--with-team-work"]);
    assert!(site.accounts(&["remove", "leaver", "--with-team-work"]).contains("2 submissions"));
    for file in ["judge.db", "judge.db-wal"] {
        let bytes =
            String::from_utf8_lossy(&std::fs::read(site.project.path(".judge-data").join(file)).unwrap()).into_owned();
        assert!(!bytes.contains("leaver") && !bytes.contains("a telling"), "{file}");
    }
    teacher.get("/api/v1/grades.csv").says("s2,Sample s2,50,50");
    teacher.get("/staff/rejudges/1").is(200);
}
