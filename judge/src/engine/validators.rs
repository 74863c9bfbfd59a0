//! Asks a problem's validators whether an input is legal.

use super::manifest::tracked;
use super::workers::{Engine, ToolRun};
use crate::identity::Digest;
use crate::model::{Error, Result, text};
use crate::problem::{Case, Problem};
use crate::program::{BuildSpec, Program};
use crate::sandbox::{Data, Exceeded};

pub struct Validators<'a> {
    problem: &'a Problem,
    /// Each with its index among the problem's.
    programs: Vec<(usize, Program)>,
    /// Why each of the others cannot be run here.
    pub left_out: Vec<String>,
}

impl<'a> Validators<'a> {
    pub fn build(engine: &Engine, problem: &'a Problem) -> Result<Self> {
        let mut validators = Self { problem, programs: Vec::new(), left_out: Vec::new() };
        for (index, validator) in problem.authoring.validators.iter().enumerate() {
            let (source, language) = (&validator.source, validator.language.as_deref());
            let spec = BuildSpec::of_tool(source, language, problem);
            match problem.conventions.skips_missing_toolchains.then(|| engine.builder.lacking_toolchain(spec)).flatten()
            {
                Some(reason) => validators.left_out.push(format!("the validator {source} was not run: {reason}")),
                None => validators.programs.push((index, engine.build_trusted("validator", spec)?)),
            }
        }
        Ok(validators)
    }

    /// Of all that decides whether an input is legal as `case`.
    pub fn digest(&self, case: &Case) -> Digest {
        let all = self.problem.authoring.validators.iter();
        let rules: Vec<_> = all.map(|validator| (validator.accepts, validator.group_arguments(&case.name))).collect();
        Digest::of(&(&self.programs, rules, &case.options.validator_arguments))
    }

    pub fn is_empty(&self) -> bool {
        self.programs.is_empty()
    }

    /// Why `input` is not legal as `case`, if it is not. Validators often reject with an `assert`,
    /// so a crash counts as a rejection.
    pub fn objection(&self, engine: &Engine, case: &Case, input: &Data) -> Result<Option<String>> {
        let limits = self.problem.conditions.tool_limits;
        for (index, program) in &self.programs {
            let validator = &self.problem.authoring.validators[*index];
            let Some(of_group) = validator.group_arguments(&case.name) else { continue };
            let own = case.options.validator_arguments.get(*index).map_or(&[][..], Vec::as_slice);
            let outcome = engine.run_tool(ToolRun {
                name: "the validator",
                program,
                limits,
                arguments: &[own, &of_group].concat(),
                files: &tracked(&case.options.files),
                input,
                successes: validator.accepts,
            })?;
            if matches!(outcome.exceeded, Some(Exceeded::Cpu | Exceeded::Idle | Exceeded::Wall | Exceeded::Memory)) {
                return Err(Error::Judge(format!("the validator {} {}", validator.source, outcome.describe(limits))));
            }
            if outcome.exit_code().is_none_or(|code| !validator.accepts.contains(&code)) {
                let printed = [outcome.stdout.start(1 << 10).unwrap_or_default(), outcome.stderr.tail.clone()].concat();
                let last_line = printed.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
                let last_line = text::clipped(last_line, text::LINE_WIDTH);
                return Ok(Some(if last_line.is_empty() {
                    format!("the validator {}", outcome.describe(limits))
                } else {
                    last_line
                }));
            }
        }
        Ok(None)
    }
}
