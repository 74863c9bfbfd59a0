//! Which tests a command of Maven or Gradle runs.

use super::test_methods::TestMethod;
use crate::formats::java_build::Build;

/// With no pattern, the build decides.
#[derive(Default)]
pub struct Selection {
    /// Those of Maven's `-Dtest`, or of Gradle's `--tests`.
    pub patterns: Vec<String>,
}

impl Selection {
    /// An error completes "it ...".
    pub fn choose<'t>(&self, tests: &'t [TestMethod], build: &Build) -> Result<Vec<&'t TestMethod>, String> {
        let (own, mut excludes) = (self.patterns.iter().map(String::as_str), Vec::new());
        if !build.is_maven {
            let is_selected = |test: &&TestMethod| own.len() == 0 || own.clone().any(|it| fits_gradle(it, test));
            return Ok(tests.iter().filter(is_selected).collect());
        }
        let mut includes: Vec<_> = own.flat_map(|list| list.split(',')).map(str::trim).collect();
        let is_default = includes.is_empty();
        if is_default {
            includes.extend(build.includes.iter().flat_map(|list| list.split(',')).map(str::trim));
            excludes.extend(build.excludes.iter().flat_map(|list| list.split(',')).map(str::trim));
        }
        excludes.extend(includes.extract_if(.., |pattern| pattern.starts_with('!')).map(|pattern| &pattern[1..]));
        if let Some(pattern) = includes.iter().chain(&excludes).find(|pattern| pattern.contains(['%', '['])) {
            return Err(format!("selects tests by `{pattern}`"));
        }
        // Surefire leaves out static inner classes, unless it is given patterns of what to leave out or to run.
        let takes_inner = !is_default || !excludes.is_empty();
        let is_selected = |test: &&TestMethod| {
            (takes_inner || !test.classes[0].contains('$') || test.is_enclosed)
                && (includes.is_empty() || includes.iter().any(|pattern| fits_surefire(pattern, test)))
                && !excludes.iter().any(|pattern| fits_surefire(pattern, test))
        };
        Ok(tests.iter().filter(is_selected).collect())
    }
}

/// Like `Class`, `a.b.*Test`, `**/Class.java`, `Class#one+two*` or `#one`.
fn fits_surefire(pattern: &str, test: &TestMethod) -> bool {
    let (class, methods) = pattern.split_once('#').unwrap_or((pattern, ""));
    let class = class.trim_end_matches(".java").trim_end_matches(".class").trim_end_matches(".*").replace('.', "/");
    let class = format!("**/{}", if class.is_empty() { "*" } else { &class });
    let fits_class =
        |name: &String| fits_path(&class.split('/').collect::<Vec<_>>(), &name.split('.').collect::<Vec<_>>());
    if methods.is_empty() {
        return test.class_and_those_around().iter().any(fits_class);
    }
    fits_class(&test.classes.join("$")) && methods.split('+').any(|method| fits_name(method.trim(), &test.name))
}

/// A pattern that starts with a capital is for names without their packages.
fn fits_gradle(pattern: &str, test: &TestMethod) -> bool {
    let mut names = test.class_and_those_around();
    names.push(format!("{}.{}", test.classes.join("$"), test.name));
    let skipped = if pattern.starts_with(char::is_uppercase) { test.package().len() } else { 0 };
    names.iter().any(|name| fits_name(pattern, name[skipped..].trim_start_matches('.')))
}

fn fits_name(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (Vec::from_iter(pattern.chars()), Vec::from_iter(name.chars()));
    fits_sequence(&pattern, &name, |it| *it == '*', |wanted, own| *wanted == '?' || wanted == own)
}

fn fits_path(pattern: &[&str], path: &[&str]) -> bool {
    fits_sequence(pattern, path, |it| *it == "**", |wanted, own| fits_name(wanted, own))
}

/// `is_any` tells the parts of `pattern` that stand for any number of items.
fn fits_sequence<T>(pattern: &[T], items: &[T], is_any: fn(&T) -> bool, fits: fn(&T, &T) -> bool) -> bool {
    // For each count, whether the pattern so far fits that many items.
    let mut reached: Vec<_> = (0..=items.len()).map(|count| count == 0).collect();
    for part in pattern {
        let Some(first) = reached.iter().position(|it| *it) else { return false };
        let fits_next = |count: usize| count > 0 && reached[count - 1] && fits(part, &items[count - 1]);
        reached = (0..=items.len()).map(|count| if is_any(part) { count >= first } else { fits_next(count) }).collect();
    }
    reached[items.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_mean_what_they_do_to_each_tool() {
        let test = |classes: &[&str]| TestMethod {
            classes: classes.iter().map(ToString::to_string).collect(),
            name: "adds".into(),
            ..TestMethod::default()
        };
        let (plain, nested) = (test(&["a.b.SumTest"]), test(&["a.b.SumTest", "Small"]));
        for pattern in ["SumTest", "a.b.SumTest#adds", "**/*Test.java", "b/Sum*#x+ad?s", "#adds", "a.**.*Test"] {
            assert!(fits_surefire(pattern, &plain), "{pattern}");
        }
        for pattern in ["Sum", "sumtest", "SumTest#add", "a.SumTest", "a.*Test"] {
            assert!(!fits_surefire(pattern, &plain), "{pattern}");
        }
        for pattern in ["SumTest", "SumTest.adds", "a.b.SumTest.a*", "*Test", "*.adds", "a.*"] {
            assert!(fits_gradle(pattern, &plain), "{pattern}");
        }
        for pattern in ["Sum", "b.SumTest", "adds", "SumTest.add"] {
            assert!(!fits_gradle(pattern, &plain), "{pattern}");
        }
        assert!(fits_surefire("SumTest", &nested) && fits_surefire("SumTest$Small#adds", &nested));
        assert!(fits_gradle("SumTest", &nested) && !fits_gradle("SumTest.adds", &nested));
    }
}
