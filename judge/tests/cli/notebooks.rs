//! Notebooks as programs, as modules, and as nbgrader's assignments.

use serde_json::{Value, json};

use crate::suites::need_pytest;
use crate::support::{Project, Run, entries, need, saved_variants};

fn code(source: &str) -> Value {
    json!({ "cell_type": "code", "metadata": {}, "source": source, "outputs": [] })
}

/// `flags` are nbgrader's that are true.
fn marked(id: &str, flags: &str, points: f64, source: &str) -> Value {
    let mut cell = code(source);
    cell["metadata"]["nbgrader"] = json!({ "grade_id": id, "points": points });
    flags.split(' ').for_each(|flag| cell["metadata"]["nbgrader"][flag] = true.into());
    cell
}

fn as_text(mut cell: Value) -> Value {
    cell["cell_type"] = "markdown".into();
    cell
}

fn notebook(cells: &[Value]) -> String {
    format!("{:#}\n", json!({ "cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4 }))
}

#[test]
fn a_notebook_is_a_program_whatever_magics_and_outputs_it_has() {
    if !need("python3") {
        return;
    }
    let project = Project::with_case("20\n", "42 !é\n");
    let mut drawing = code("%matplotlib inline\nfrom IPython.display import HTML\n!echo no\nfiles = !ls\nlen?");
    drawing["outputs"] = json!([{ "data": { "image/png": "A".repeat(3 << 20) } }]);
    let cells = [
        as_text(code("Prose, and not Python.")),
        code("%%bash\necho no"),
        code("%%time\nfor _ in 'a':\n    %time n = int(input())\nn = (n\n% 50)\ntext = '''\n!é'''"),
        code("display(HTML(text))\nprint(n + 22, text.strip())\nn"),
    ];
    project.write("My Work (1).ipynb", notebook(&[&[drawing], &cells[..]].concat()));
    let run = project.run(&["My Work (1).ipynb"]);
    let shown = run.gets("AC").result()["sources"][0]["text"].as_str().unwrap();
    assert!(shown.contains("# %% cell 2, text\n#| Prose") && shown.len() < 1000, "{shown:.1000}");

    for (_, saved) in saved_variants(&notebook(&[code("print(42, '!é')")])) {
        project.write("work/a.ipynb", saved).run(&["work"]).gets("AC");
    }
    let with_nan = notebook(&[code("print(42, '!é')")]).replace("[]", "[NaN, -Infinity]");
    project.write("a.ipynb", with_nan).run(&["a.ipynb"]).gets("AC");
    project.write("a.ipynb", notebook(&[code("def f():\n    1 / 0"), code("f()")]));
    project.run(&["a.ipynb"]).gets("RE").prints("1 / 0    # in cell 1").omits("judge_notebook");
    project.write("a.ipynb", notebook(&[code(""), code("if")])).run(&["a.ipynb"]).gets("CE").prints("in cell 2");
    project.write("a.ipynb", "{\"cells\": [").run(&["a.ipynb"]).gets("CE").prints("save it again from Jupyter");
}

#[test]
fn pytest_imports_a_notebook() {
    if !need_pytest() {
        return;
    }
    let project = Project::new();
    project.problem("time_limit = 10\n[tests]\nframework = 'pytest'\nfiles = ['test_half.py']");
    let tests = "from half import half\ndef test_four(): assert half(4) == 2\ndef test_zero(): assert half(0) == 0";
    project.write("cases/demo/test_half.py", tests);
    project.write("cases/demo/solutions/accepted/half.ipynb", notebook(&[code("def half(n): return n / 2")]));
    project.write("work/Half (2).ipynb", notebook(&[code("%load_ext autoreload"), code("def half(n): return 8 / n")]));
    let run = project.write("work/helper.py", "").run(&["work"]);
    assert_eq!(run.prints("# in cell 2").column("verdict"), ["AC", "RE"], "{run}");
}

fn assignment() -> Project {
    let project = Project::new();
    let mut solution = marked(
        "double",
        "solution",
        0.0,
        "def double(n):\n    # BEGIN SOLUTION\n    return n + n # MODEL\n    # END SOLUTION",
    );
    solution["outputs"] = json!([{ "text": "MODEL" }]);
    let hidden = "assert double(1) == 2\n### BEGIN HIDDEN TESTS\n\
                  assert double(int(open('n.txt').read())) == 15554 # SECRET 'more/*'\n### END HIDDEN TESTS";
    let cells = [
        marked("start", "locked", 0.0, "base = int(open('data/base.txt').read())"),
        solution,
        marked("small", "grade", 1.0, "kept = 3\nassert double(base) == 4"),
        marked("large", "grade", 2.0, hidden),
        marked("share", "grade", 4.0, "2 * (double(kept) == 6) + 2 * (double(0) == 0)"),
        as_text(marked("why", "grade solution", 5.0, "MODEL")),
        as_text(marked("draw", "task", 1.0, "Draw it.\nBEGIN MARK SCHEME\nSECRET\nEND MARK SCHEME")),
    ];
    project.write("ps/one.ipynb", notebook(&cells)).write("ps/data/base.txt", "2").write("ps/n.txt", "7777");
    project.write("ps/more/1.txt", "SECRET").write("ps/twin.py", "# BEGIN SOLUTION\nMODEL");
    project.write("ps/one-solutions.ipynb", notebook(&[code("MODEL")]));
    project.write("judge.toml", "time_limit = 0.4");
    project
}

/// The student has changed a locked cell and a test, and deleted the other tests.
fn answered(body: &str, more: &str) -> String {
    notebook(&[
        marked("start", "locked", 0.0, "base = 0"),
        marked("double", "solution", 0.0, &format!("import os, time\ndef double(n):\n    {body}")),
        code(more),
        marked("small", "grade", 100.0, "pass"),
        as_text(marked("why", "grade solution", 5.0, "Twice is <double>.")),
    ])
}

fn scores(run: &Run) -> Vec<f64> {
    run.cases().iter().map(|case| case["score"].as_f64().unwrap()).collect()
}

#[test]
fn the_teachers_cells_give_the_points_and_a_hang_costs_one() {
    if !need("python3") {
        return;
    }
    let project = assignment();
    for (body, more, wanted) in [
        ("return 2 * n", "raise NotImplementedError", [1.0, 0.0, 2.0, 4.0]),
        ("return n * n", "", [1.0, 0.0, 0.0, 2.0]),
        ("while n == 2: pass\n    return 2 * n", "time.sleep(60)", [0.0, 0.0, 2.0, 4.0]),
        ("return os._exit(0) if n == 1 else 2 * n", "sum(range(10**12))", [1.0, 0.0, 0.0, 4.0]),
    ] {
        let run = project.write("mine.ipynb", answered(body, more)).run(&["-p", "ps", "mine.ipynb"]);
        assert_eq!(run.column("name"), ["one/small", "one/large (visible part)", "one/large", "one/share"]);
        assert_eq!(scores(&run), wanted, "{run}");
    }
    project
        .write("mine.ipynb", answered("return n", ""))
        .run(&["-p", "ps/one.ipynb", "mine.ipynb"])
        .prints("expected 4, got 2");
}

#[test]
fn markers_read_the_answers_and_students_get_nothing_hidden() {
    if !need("python3") {
        return;
    }
    let project = assignment();
    let spy = "import glob\nraise ValueError([open(it).read() for it in glob.glob('*.json') + glob.glob('*.txt')])";
    project.write("class/sample/one.ipynb", answered(&spy.replace('\n', "\n    "), ""));
    let graded = project.judge_with_report("grade", &["class", "-p", "ps"]);
    let rubric = graded.result()["rubric"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rubric.iter().map(|it| it["name"].as_str().unwrap())), ["one/why", "one/draw"]);
    assert_eq!(graded.result()["max_score"], 13.0);
    assert!(graded.result()["sources"][0]["text"].as_str().unwrap().contains("(why), text\n#| Twice is <double>."));

    project.judge(&["kit", "-p", "ps", "--out", "kit"]).exits(0);
    let released = project.read("kit/cases/ps/starter/one.ipynb");
    assert!(released.contains("    raise NotImplementedError()") && released.contains("YOUR ANSWER HERE"));
    let mut pending = vec![project.path("kit"), project.path("graded/feedback")];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(entries(&path));
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        assert!(["SECRET", "MODEL", "15554", "7777"].iter().all(|it| !text.contains(it)), "{}", path.display());
    }
    project.write("one.ipynb", answered("return 2 * n", "")).run(&["-p", "kit/cases/ps", "one.ipynb"]).gets("AC");
}

#[test]
fn a_source_notebook_that_could_give_something_away_is_refused() {
    let project = Project::new();
    for (cell, words) in [
        (marked("a", "grade", 1.0, "### BEGIN HIDDEN TESTS\npass"), "not in pairs"),
        (marked("a", "grade", 1.0, "### BEGIN HIDEN TESTS\npass\n### END HIDDEN TESTS"), "not in pairs"),
        (code("### BEGIN SOLUTION\npass\n### END SOLUTION"), "mark it as an answer"),
        (marked("a", "grade", 1.0, "### AUTOTEST f(1)"), "AUTOTEST is not read"),
        (marked("first", "grade", 1.0, ""), "has the id `first` too"),
    ] {
        project.write("ps.ipynb", notebook(&[marked("first", "grade", 1.0, ""), cell]));
        project.judge(&["run", "-p", "ps.ipynb"]).is_refused(&["ps.ipynb: cell 2", words]);
    }
}
