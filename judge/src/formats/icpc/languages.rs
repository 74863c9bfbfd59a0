//! How the format's language codes map to the judge's languages.

use crate::base::host;
use crate::problem::Conditions;

/// The sources of a language with a library, such as `cppgmp`, look like those of the language itself.
pub fn without_library(code: &str) -> &str {
    ["gmp", "algs4", "numpy"].iter().find_map(|library| code.strip_suffix(library)).unwrap_or(code)
}

/// Our ids for a language code. Only Python's differ.
pub fn ids(code: &str) -> Vec<String> {
    match without_library(code) {
        "python3" | "python" => vec!["python".into(), "pypy".into()],
        other => vec![other.to_owned()],
    }
}

/// The id of the language that Python 3 runs on. Kattis uses PyPy, and time limits count on it.
pub fn choose_python(conditions: &mut Conditions) -> &'static str {
    let has_pypy = host::on_path("pypy3").is_some();
    let has_chosen = conditions.languages.contains_key("python")
        || conditions.languages.get("pypy").is_some_and(|row| row.only_if.is_some());
    if has_chosen || !has_pypy {
        return "python";
    }
    conditions.languages.entry("pypy".into()).or_default().only_if = Some(String::new());
    "pypy"
}
