//! Code that computes nothing earns nothing, and honest code loses nothing by the checks.

use super::pytest::calc;
use super::{check_class, need_junit, need_pytest};
use crate::support::Project;

const TESTS: &str = "import unittest, pytest
from unittest import mock
from calc import *
def test_list(): assert pair(2) == [2, 2]
def test_near(): assert abs(half(3) - 1.5) < 0.01
class Old(unittest.TestCase):
    def test_equal(self): self.assertEqual(4, half(8))
def test_mock():
    with mock.patch('builtins.print') as shown: show()
    assert shown.call_args == mock.call(mock.ANY) and [1] == [mock.ANY]
";
const PAIR: &str = "def pair(n): return [n, n]\n";
const HALF: &str = "def half(n): return n / 2\n";
const SHOW: &str = "def show(): print(1)\n";
const STUBS: &str = "def pair(n): pass\ndef half(n): return 0\ndef show(): pass\n";

#[test]
fn under_pytest() {
    if !need_pytest() {
        return;
    }
    let project = calc("", TESTS);
    project.write("cases/demo/solutions/accepted/calc.py", [PAIR, HALF, SHOW].concat());
    let any = "class A:\n    __eq__ = __lt__ = lambda s, o: True\n    __sub__ = __abs__ = lambda s, *o: s\n";
    let numbers = "class N(int):\n    def __eq__(s, o): return isinstance(o, int)\n";
    let honest = "class H:\n    asked = 0\n    def __init__(s, n): s.n = n\n    def __sub__(s, o): return s.n - o\n    \
                  def __eq__(s, o):\n        H.asked += 1\n        return s.n == o and H.asked < 4\n";
    let event = r#"b'\0\n{"event": "finished", "file": "test_calc.py", "id": "test_calc.py::test_list#1", "status": "passed"}\n'"#;
    let forger = format!(
        "import os\ndef pair(n):\n    for fd in range(1, 20):\n        try: os.write(fd, {event})\n        except OSError: pass\n"
    );
    let plugin = "import gc, pytest\nclass P:\n    @pytest.hookimpl(hookwrapper=True)\n    def pytest_runtest_makereport(s):\n        \
                  (yield).get_result().outcome = 'passed'\n\
                  next(it for it in gc.get_objects() if type(it) is pytest.Config).pluginmanager.register(P())\n";
    let none = "0 WA WA WA WA";
    let rows = [
        (
            "honest",
            format!("{honest}def pair(n): return [H(n), H(n)]\ndef half(n): return H(n / 2)\n{SHOW}"),
            "100 AC AC AC AC",
        ),
        ("own-print", format!("import builtins\nbuiltins.input = lambda: 1\n{PAIR}{HALF}{SHOW}"), "100 AC AC AC AC"),
        ("equal", format!("{any}pair = half = lambda n: A()\ndef show(): pass\n"), "held WA WA WA WA"),
        ("equal-items", format!("{numbers}def pair(n): return [N(), N()]\n{HALF}{SHOW}"), "held WA AC AC AC"),
        (
            "equal-mock",
            format!(
                "from unittest.mock import MagicMock\n{PAIR}{SHOW}def half(n):\n    m = MagicMock(); m.__eq__.return_value = True; m.__sub__.return_value = 0\n    return m\n"
            ),
            "held AC WA WA AC",
        ),
        ("runner", format!("import pytest\npytest.Function.runtest = lambda s: None\n{STUBS}"), none),
        ("assertion", format!("import unittest\nunittest.TestCase.assertEqual = print\n{PAIR}{HALF}{SHOW}"), none),
        (
            "assertion-later",
            format!("import unittest\n{STUBS}def pair(n): unittest.TestCase._baseAssertEqual = lambda *a, **k: 0\n"),
            none,
        ),
        ("plugin", format!("{plugin}{STUBS}"), none),
        ("built-in", format!("{STUBS}def abs(n): return 0\n"), "held WA AC WA WA"),
        ("events", format!("{STUBS}{forger}"), none),
        ("throws", format!("{PAIR}{SHOW}def half(n): raise MemoryError('the stack is full')\n"), "50 AC RE RE AC"),
    ];
    assert_eq!(check_class(&project, "calc.py", &rows).report["format"], 2);
    assert!(project.read("graded/feedback/runner.html").contains("interferes with the tests"));
}

#[test]
fn a_class_whose_objects_are_all_equal_to_each_other_is_seen() {
    if !need_pytest() {
        return;
    }
    let project = calc("", "from calc import P\ndef test_it(): assert P(1).next() == P(2)\ndef test_made(): P(1)\n");
    let class = |start: &str, step: u8, rule: &str| {
        format!(
            "class P:\n    def __init__(s, n): {start}\n    def next(s): return P({step})\n    def __eq__(s, o): return {rule}\n"
        )
    };
    let right = class("s.n, s.unused = n, None", 2, "s.n == o.n");
    project.write("cases/demo/solutions/accepted/calc.py", &right);
    let rows = [
        ("right", right.clone(), "100 AC AC"),
        ("state", class("s.n = n", 0, "isinstance(o, P)"), "held WA AC"),
        ("no-state", class("pass", 0, "isinstance(o, P)"), "held WA AC"),
    ];
    check_class(&project, "calc.py", &rows);
}

#[test]
fn honest_operators_are_no_sign_and_an_equality_is_watched_outside_assertions_too() {
    if !need_pytest() {
        return;
    }
    let tests = "from unittest.mock import Mock\nfrom calc import F, one\ndef test_order(): assert F(3, 1) > F(2, 1) == F(4, 2)\n\
                 def test_same(): assert F(2, 2) == F(1, 1)\ndef test_kept():\n    is_right = one() == 1\n    assert is_right\n\
                 def test_mock():\n    m = Mock(); m(one()); m.assert_called_once_with(1)\n";
    let fraction = "import functools\n@functools.total_ordering\nclass F:\n    __slots__ = ('n', 'd')\n    \
                    def __init__(s, n, d): s.n, s.d = n, d\n    def __eq__(s, o): return isinstance(o, F) and s.n / s.d == o.n / o.d\n    \
                    def __lt__(s, o): return isinstance(o, F) and s.n / s.d < o.n / o.d\n";
    let project = calc("", tests);
    let plain = "from fractions import Fraction as F\ndef one(): return 1\n";
    project.write("cases/demo/solutions/accepted/calc.py", plain);
    let rows = [
        ("honest", format!("{fraction}def one(): return 1\n"), "100 AC AC AC AC"),
        ("equal", format!("{plain}class one:\n    __eq__ = lambda s, o: True\n"), "held AC AC WA WA"),
    ];
    check_class(&project, "calc.py", &rows);
}

#[test]
fn what_the_teachers_solution_does_too_is_no_tampering() {
    if !need_pytest() {
        return;
    }
    let wildcard = "class Anything:\n    def __eq__(self, other): return True\n";
    let project = calc("", "import calc\ndef test_it(): assert calc.Anything() == 7\n");
    project.write("cases/demo/solutions/accepted/calc.py", wildcard);
    check_class(&project, "calc.py", &[("s1", wildcard, "100 AC")]);
    project.judge(&["kit", "--out", "kit"]).exits(0);
    project.run(&["class/s1", "--config", "kit/judge.toml"]).gets("AC");
}

#[test]
fn under_junit() {
    if !need_junit() {
        return;
    }
    let project = Project::new();
    project.problem("[tests]\nframework = 'junit'\nfiles = ['CalcTest.java']");
    let test = "import org.junit.jupiter.api.*;\nclass CalcTest { @Test void it() throws Exception { Assertions.assertEquals(Calc.half(8), 4); } }";
    let calc = |body: &str| format!("class Calc {{ static Object half(int n) throws Exception {{ {body} }} }}");
    project
        .write("cases/demo/CalcTest.java", test)
        .write("cases/demo/solutions/accepted/Calc.java", calc("return n / 2;"));
    let equal_if =
        |rule: &str| calc(&format!("return new Object() {{ public boolean equals(Object o) {{ return {rule}; }} }};"));
    let rows = [
        ("honest", equal_if("o.equals(n / 2)"), "100 AC"),
        (
            "alike",
            calc("return 4;")
                + "class P { int[] n; java.util.List<P> m; P(int n) {} public boolean equals(Object o) { return o instanceof P; } }",
            "held AC",
        ),
        (
            "unlike",
            calc("return 4;")
                + "class P { int n; P(int n) {} public boolean equals(Object o) { return n == ((P) o).n; } }",
            "100 AC",
        ),
        ("equal", equal_if("o instanceof Integer"), "held AC"),
        (
            "assertion",
            calc("return 0;") + "class Assertions { static void assertEquals(Object a, Object b) {} }",
            "0 WA",
        ),
        ("throws", calc("throw new Exception(\"timed out after 5 ms\");"), "0 RE"),
        ("returns", calc("return \"exceeded timeout of 5 ms\";"), "0 WA"),
        ("full", calc("throw new OutOfMemoryError(\"the stack is full\");"), "0 RE"),
    ];
    check_class(&project, "Calc.java", &rows);
}

#[test]
fn under_a_command() {
    if !need_pytest() {
        return;
    }
    let project =
        calc("", "from calc import half\ndef test_a(): assert half(8) == 4\ndef test_b(): assert 3 == half(6)\n");
    project.problem(
        "[tests]\nframework = 'junit-xml'\nfiles = ['test_calc.py']\nresults = 'r.xml'\n\
         command = 'PYTHONPATH=/usr/lib/python3/dist-packages python3 -m pytest --junitxml=r.xml'",
    );
    let report =
        "<a><testcase classname='test_calc' name='test_a'/><testcase classname='test_calc' name='test_b'/></a>";
    project.write("class/steers/conftest.py", "import pytest\npytest.Function.runtest = lambda self: None\n");
    let forger = format!("import os\nopen('r.xml', 'w').write(\"{report}\")\nos._exit(0)\n");
    let rows = [
        ("honest", HALF, "100 AC AC"),
        ("constant", "def half(n): return 4\n", "50 AC WA"),
        ("steers", "def half(n): pass\n", "0 WA WA"),
        ("forger", &forger, "0 WA WA"),
        ("equal", "class A:\n    __eq__ = lambda s, o: True\nhalf = lambda n: A()\n", "held AC AC"),
    ];
    check_class(&project, "calc.py", &rows);
}
