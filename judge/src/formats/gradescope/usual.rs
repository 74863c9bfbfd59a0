//! Recognises the usual autograder on gradescope-utils, whose tests the judge can run by itself.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use globset::Glob;

use super::script::Script;
use crate::base::regex;
use crate::formats::test_code::captured;
use crate::problem::SuppliedFiles;

/// What `judge_gradescope.py` reads.
const SETTINGS: &str = "judge-gradescope.json";
/// Every line of a usual `run_tests.py` is one of these, once it is [`bare`].
const USUAL_LINE: &str = r"(?x)\A(
    | import(unittest|os|sys|json) | fromgradescope_utils\.autograder_utils\.json_test_runnerimportJSONTestRunner
    | if__name__=='__main__':
    | \w+=unittest\.(defaultTestLoader|TestLoader\(\))\.discover
      \((start_dir=)?'(\.|(\./)?\w[\w/-]*)/?'(,(pattern=)?'[\w*.]+')?,?\)
    | withopen\('/autograder/results/results\.json','w\+?'(,encoding='[\w-]+')?\)as\w+:
    | JSONTestRunner\((((stdout_)?visibility='\w+'|stream=\w+|buffer=\w+|verbosity=\d),?)*\)\.run\(\w+\)
)\z";

/// The files for the judge's runner, or what is unusual.
pub fn files(script: &Script, all: &SuppliedFiles) -> Result<BTreeMap<PathBuf, Vec<u8>>, String> {
    if let Some(line) = &script.unusual_line {
        return Err(format!("it has the line `{line}`"));
    }
    let found = script.python_file.as_ref().and_then(|name| Some((name, all.contents.get(Path::new(name))?)));
    let (starter, text) = found.filter(|_| !script.copies.is_empty()).ok_or("it is not of the usual form")?;
    let code = bare(text);
    if let Some(line) = code.lines().find(|line| !regex(USUAL_LINE).is_some_and(|it| it.is_match(line.as_bytes()))) {
        return Err(format!("{starter} does more than run the tests: `{line}`"));
    }
    let setting = |pattern| captured(pattern, code.as_bytes());
    let [start] = &setting(r"discover\((?:start_dir=)?'([^']+)'")[..] else {
        return Err(format!("{starter} does not discover the tests once"));
    };

    let text_of = |name: &str| all.contents.get(Path::new(name)).cloned().unwrap_or_default();
    let installed = [text_of("requirements.txt"), text_of("setup.sh")].join(&b'\n').to_ascii_lowercase();
    let settings = serde_json::json!({
        "start": start,
        "pattern": setting(r"discover\([^,)]+,(?:pattern=)?'([^']+)'").pop().unwrap_or("test*.py".into()),
        "visibility": setting(r"[(,]visibility='(\w+)'").pop().unwrap_or("visible".into()),
        "copied": script.copies.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        "libraries": captured(r"(\w+)", &installed),
    });
    let mut files = all.contents.clone();
    // unittest reads none of pytest's files.
    let unused = ["run_autograder", "setup.sh", "conftest.py", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];
    files.retain(|name, _| name != Path::new(starter) && !unused.iter().any(|file| name == Path::new(file)));
    files
        .keys()
        .try_for_each(|name| refuse_unusual(name, &files, script, Path::new(start.trim_start_matches(['.', '/']))))?;
    files.insert(SETTINGS.into(), settings.to_string().into());
    Ok(files)
}

/// Python without comments, docstrings and spaces, with single quotes, and with each call on one line.
fn bare(code: &[u8]) -> String {
    let steps = [(r#"(?s:""".*?""")|#.*|[ \t\r]|\xEF\xBB\xBF"#, ""), ("\"", "'"), (r"([(,])\n+|\n+(\))", "$1$2")];
    let step = |code: Vec<u8>, (pattern, new): (&str, &str)| {
        regex(pattern).map_or(code.clone(), |pattern| pattern.replace_all(&code, new.as_bytes()).into_owned())
    };
    String::from_utf8_lossy(&steps.into_iter().fold(code.to_vec(), step)).into_owned()
}

/// The tests share one folder with the student's files here, and that folder is not `/autograder`.
fn refuse_unusual(
    name: &Path,
    files: &BTreeMap<PathBuf, Vec<u8>>,
    script: &Script,
    start: &Path,
) -> Result<(), String> {
    let (shown, has) = (name.display(), |word: &str| SuppliedFiles::has_word(&files[name], word));
    let is_python = name.extension().is_some_and(|end| end == "py");
    let top = name.iter().next().unwrap_or_default();
    let is_copied = |(glob, _): &(String, _)| Glob::new(glob).is_ok_and(|glob| glob.compile_matcher().is_match(top));
    let is_test = name.starts_with(start) && (has("unittest") || !start.as_os_str().is_empty());
    let may_be_mistaken = || files.keys().find(|other| other.iter().count() == 1 && has(&other.to_string_lossy()));
    if (is_python || files[name].starts_with(b"#!"))
        && regex(r"/autograder\b|\.\./(submission|results)").is_some_and(|it| it.is_match(&files[name]))
    {
        Err(format!("{shown} names a path in /autograder"))
    } else if is_python && (has("load_tests") || name.ends_with("conftest.py")) {
        Err(format!("{shown} may change which tests are run"))
    } else if is_python && has("sys.stdout.getvalue") {
        Err(format!("{shown} reads what unittest has captured"))
    } else if is_python && !is_test && script.copies.iter().any(is_copied) {
        Err(format!("a student's file could replace {shown}"))
    } else if is_python
        && has("check_submitted_files")
        && let Some(other) = may_be_mistaken()
    {
        Err(format!("{shown} may take your {} for the student's", other.display()))
    } else {
        Ok(())
    }
}
