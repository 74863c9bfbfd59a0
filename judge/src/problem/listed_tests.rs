//! Makes cases of the unit tests that have been listed.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::apply_patterns::apply_patterns;
use super::case::Case;
use super::definition::Problem;
use super::suite::UnitTest;
use crate::model::{Error, Pattern, Result, Visibility};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ListedTest {
    pub name: String,
    pub test: UnitTest,
}

impl Problem {
    /// Adds the tests after the other cases, and applies the keys that waited for them.
    pub fn add_tests(&mut self, tests: Vec<ListedTest>, mut skipped: Vec<String>) -> Result<()> {
        let Some(mut patterns) = self.pending_marking.take() else { return Ok(()) };
        skipped.retain(|name| patterns.hidden.iter().flatten().any(|pattern| pattern.matches(name)));
        self.skipped_hidden_tests = skipped;
        let mut uses: HashMap<_, _> = self.cases.iter().map(|case| (case.name.clone(), 1)).collect();
        let first = self.cases.len();
        let visibilities = || tests.iter().filter_map(|listed| listed.test.marks.visibility);
        // Hidden results are shown no sooner than the tests say, unless the teacher has chosen.
        let strictest = [Visibility::Hidden, Visibility::AfterPublished, Visibility::AfterDueDate]
            .into_iter()
            .find(|wanted| visibilities().any(|own| own == *wanted));
        let shows_all = patterns.hidden.as_ref().is_some_and(Vec::is_empty);
        self.policy.hidden_visibility = self.policy.hidden_visibility.or(strictest.filter(|_| !shows_all));
        for ListedTest { name, test } in tests {
            let hidden = !shows_all && test.marks.visibility.is_some_and(|own| own != Visibility::Visible);
            let count = *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
            let input = self.location.folder.join(self.source_of(&test.file));
            let name = if count == 1 { name } else { format!("{name} ({count})") };
            self.cases.push(Case { hidden, ..Case::of_test(name, input, test) });
        }

        // The longer pattern is the more particular one, so it is applied last.
        patterns.test_limits.sort_by_key(|(pattern, _)| pattern.len());
        for (pattern, table) in &patterns.test_limits {
            let fault = |cause: String| Error::Input(format!("{}: {cause}", table.place));
            let pattern: Pattern = pattern.parse().map_err(fault)?;
            let tests = &mut self.cases[first..];
            if !tests.iter().any(|test| pattern.matches(&test.name)) {
                let examples = Case::example_names(&*tests);
                return Err(fault(format!("no test matches `{pattern}`; their names are like: {examples}")));
            }
            for test in tests.iter_mut().filter(|test| pattern.matches(&test.name)) {
                let own = Arc::make_mut(&mut test.options);
                own.time_limit = table.time_limit.or(own.time_limit);
                own.memory_limit = table.memory_limit.or(own.memory_limit);
            }
        }
        apply_patterns(self, &patterns)
    }

    /// The teacher's name for a test file, which a build may have moved to its package's folder.
    fn source_of<'a>(&'a self, file: &'a str) -> &'a Path {
        let file = Path::new(file);
        let names = || self.suite.iter().flat_map(|suite| suite.files.contents.keys());
        let same = names().find(|name| *name == file);
        same.or_else(|| names().find(|name| name.file_name() == file.file_name()))
            .map_or(Path::new("test"), |name| name)
    }
}
