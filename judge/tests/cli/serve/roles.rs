//! Every route against every role. The routes come from the router's own table, so a new one is tried too.

use super::{RIGHT, Site, course};

/// The least role that may use a route, from 0 for nobody to 3 for a teacher. A route must fit a rule here.
fn least_role(method: &str, path: &str) -> usize {
    let starts = |starts: &[&str]| starts.iter().any(|start| path.starts_with(start));
    let ends = |ends: &[&str]| ends.iter().any(|end| path.ends_with(end));
    match method {
        _ if starts(&["/healthz", "/assets/", "/sign-", "/stop-viewing", "/welcome/", "/api/v1/openapi.json"]) => 0,
        _ if starts(&["/lti/"]) => 0,
        "POST" if starts(&["/staff/lms"]) => 3,
        "POST"
            if starts(&["/staff/people", "/staff/roster", "/staff/extension", "/staff/time/"])
                || ends(&["/confirm"]) =>
        {
            3
        }
        _ if starts(&["/assignments/", "/api/ccs"]) || ends(&["/start", "/scoreboard"]) => 1,
        _ if starts(&["/staff", "/metrics", "/api/v1/rejudges/", "/api/v1/assignments/", "/api/v1/grades"])
            || ends(&["/rejudge"]) =>
        {
            2
        }
        _ if path == "/"
            || starts(&["/account", "/problems/", "/submissions", "/api/v1/problems", "/api/v1/submissions"]) =>
        {
            1
        }
        _ => panic!("say here who may use {method} {path}"),
    }
}

#[test]
fn each_route_lets_in_exactly_the_roles_that_it_is_for() {
    let Some(project) = course("[assignments.demo]\nproblems = ['demo']") else { return };
    project.write("cases/demo/statement.md", "![](main.py.png)").write("cases/demo/starter/main.py", "# Start here");
    let site = Site::of(project, &[]);
    let author = site.user("s1", "student");
    assert_eq!(author.judged("demo", RIGHT)["id"], 1);
    let clients = [site.server.anyone(), author, site.user("a1", "assistant"), site.user("t1", "teacher")];
    let other_student = site.user("s2", "student");
    let disabled = site.user("s3", "student");
    site.accounts(&["disable", "s3"]);
    let viewer = site.browser_of("t2", "teacher");
    viewer.post("/staff/students/s1/view", "").is(303);

    let mut routes = judge::route_list();
    assert!(routes.len() > 50);
    // These end the credentials that the others need.
    routes.sort_by_key(|(_, path)| {
        ["/account/revoke", "/stop-viewing", "/sign-out"].iter().position(|last| last == path)
    });
    let mut is_viewing = true;
    for (method, pattern) in routes {
        let values =
            [("name", "demo"), ("id", "1"), ("user", "s1"), ("file", "main.py"), ("secret", "x"), ("version", "1")];
        let path =
            values.iter().fold(pattern.clone(), |path, (name, value)| path.replace(&format!("{{{name}}}"), value));
        let (least, path) = (least_role(method, &pattern), path.replace("{*path}", "contests") + "?assignment=demo");
        let status = |client: &super::Client| {
            let reply = if method == "GET" { client.get(&path) } else { client.post(&path, "") };
            let is_sent_to_sign_in = reply.header("location").starts_with("/sign-in") && method == "GET";
            assert!(reply.header("content-security-policy").contains("default-src 'none'"), "{method} {path}");
            if pattern.starts_with("/api/") && reply.status >= 400 {
                assert_eq!(reply.header("content-type"), "application/problem+json", "{method} {path}");
                assert!(reply.json()["detail"].as_str().unwrap().len() > 10);
            }
            if is_sent_to_sign_in { 401 } else { reply.status }
        };
        if pattern.contains("/submissions/{id}") {
            assert_eq!(status(&other_student), 404, "{method} {path} for another student");
        }
        if least > 0 {
            assert_eq!(status(&disabled), 401, "{method} {path} for a disabled account");
            assert_eq!(
                status(&viewer) == 403,
                is_viewing && (method == "POST" || least > 1),
                "{method} {path} as a student"
            );
        }
        is_viewing &= pattern != "/stop-viewing";
        for (role, client) in clients.iter().enumerate() {
            let status = status(client);
            let is_right = match role {
                _ if role < least => status == if role == 0 { 401 } else { 403 },
                _ if pattern == "/sign-in" && method == "POST" => status == 401,
                _ => (200..500).contains(&status) && ![401, 403, 405].contains(&status),
            };
            assert!(is_right, "{method} {path} gave {status} to role {role}");
        }
    }
}

#[test]
fn the_openapi_document_has_every_route_of_the_api_and_every_schema_that_it_names() {
    let Some(site) = Site::new("") else { return };
    let reply = site.server.anyone().get("/api/v1/openapi.json");
    let (document, routes) = (reply.is(200).json(), judge::route_list());
    let of_api = routes.iter().filter_map(|(method, path)| Some((method, path.strip_prefix("/api/v1")?)));
    let described =
        of_api.filter(|(method, path)| document["paths"][path][method.to_lowercase()]["summary"].is_string());
    assert_eq!(described.count() + 1, routes.iter().filter(|(_, path)| path.starts_with("/api/v1")).count());
    let text = reply.text();
    let named: Vec<_> = text.split("#/components/schemas/").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert!(named.contains(&"Submission"));
    named.iter().for_each(|name| assert!(document["components"]["schemas"][name].is_object(), "{name}"));
}
