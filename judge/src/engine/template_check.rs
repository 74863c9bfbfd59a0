//! Builds tests that were listed from their sources with the teacher's code, so no student pays for a missing tool.

use super::job::Job;
use super::loaded_problem::LoadedProblem;
use super::workers::Engine;
use crate::base::regex;
use crate::model::text::head;
use crate::model::{Error, Result};
use crate::problem::{Problem, Suite};
use crate::program::Part;

/// How `javac` says that a library lacks something, where the code that is tested does not.
const LIBRARY_ERROR: &str = r"(?mx)
    error:.*\n.*import\s(static\s)?org\.(junit|mockito|assertj|hamcrest)\..*$
    | location:\s\S+\s(Assertions|Mockito|Matchers|CsvSource|ParameterizedTest)\b";
const LINES_SHOWN: usize = 6;

impl Engine {
    /// Returns a warning if the tests do not compile with that code, which a template's stubs need not.
    pub(super) fn try_on_own_code(&self, suite: &Suite, problem: &Problem) -> Result<Option<String>> {
        let loaded = LoadedProblem::new(self, problem.clone().into())?;
        let Some(job) = Job::of_reference(&loaded).ok().or_else(|| Job::of_stubs(&loaded)) else { return Ok(None) };
        let built = self.builder.build(&job.manifest_of(Part::Suite, self)?)?;
        let errors = match &built.program {
            Ok(program) => {
                std::fs::read(program.folder().unwrap_or_default().join(".judge/errors")).unwrap_or_default()
            }
            Err(reason) => format!("{reason}\n{}", built.compiler_output).into_bytes(),
        };
        let place = &suite.place;
        if let Some(version) = regex(r"invalid (?:source|target) release: (\d+)").and_then(|it| it.captures(&errors)) {
            return Err(Error::Input(format!(
                "{place}: the project is for Java {}, and this is {}; put a newer JDK first on PATH, or lower the \
                 version in your copy",
                String::from_utf8_lossy(&version[1]),
                built.toolchain
            )));
        }
        if let (Some(framework), Err(_)) = (suite.runner.framework(), &built.program)
            && let Err(cause) = self.try_framework(framework, problem)?
        {
            let (name, remedy) = (framework.name(), framework.remedy());
            return Err(Error::Input(format!("{name} does not work here; {remedy}\n{}", cause.trim())));
        }
        if let Some(found) = regex(LIBRARY_ERROR).and_then(|pattern| pattern.find(&errors)) {
            let shown = head(found.as_bytes(), LINES_SHOWN);
            return Err(Error::Input(format!(
                "{place}: the tests use what their libraries here lack; list each library in the build, and run \
                 `judge setup --exact`\n{shown}"
            )));
        }
        let advice = "so nothing shows that right code would; judge your own solution first";
        Ok((!errors.is_empty())
            .then(|| format!("{place}: the tests do not compile with the project's own code, {advice}")))
    }
}
