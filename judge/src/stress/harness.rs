//! A problem's generator, validator and reference solver, ready to try a submission on any input.

use crate::engine::{CaseManifest, CaseRun, CaseSettings, Engine, Job, LoadedProblem, Validators};
use crate::identity::Digest;
use crate::model::{CaseResult, Error, Limits, Result, Verdict};
use crate::problem::{Case, HiddenInputs, Problem, Source};
use crate::program::{Program, Role};
use crate::sandbox::Data;

/// What reports call the input, whether or not one that fails was found.
pub const CASE_NAME: &str = "stress";

pub struct StressHarness<'a> {
    pub engine: &'a Engine,
    pub loaded: &'a LoadedProblem,
    generator: Option<Program>,
    validators: Validators<'a>,
    reference: Program,
    /// Lends its options to every input.
    pub case: Case,
    settings: CaseSettings,
    hidden_inputs: HiddenInputs,
    /// Otherwise students see what is found, so the input of a hidden case is never tried.
    is_for_staff: bool,
}

/// What came of one input.
pub enum Tried {
    /// Why it proves nothing: the validator or the reference solver refused it.
    Unfit(Error),
    Passed,
    Failed(Box<Failure>),
}

#[derive(Clone)]
pub struct Failure {
    pub input: Data,
    pub answer: Data,
    pub result: CaseResult,
}

impl<'a> StressHarness<'a> {
    /// Inputs are run with the options of `like`, by default those of the last case that has no secret in them.
    pub fn new(
        engine: &'a Engine,
        loaded: &'a LoadedProblem,
        against: Option<Source>,
        like: Option<&Case>,
    ) -> Result<Self> {
        let problem = &loaded.problem;
        let reference = match against {
            Some(source) => Job { role: Role::Reference, ..Job::new(source, loaded) },
            None => Job::of_reference(loaded)?,
        };
        engine.builder.prepare_reference(problem)?;
        // A student's program could print the arguments and files that it is given.
        let is_showable = |case: &&Case| {
            let options = &case.options;
            !case.hidden || (options.arguments.is_empty() && options.files.is_empty() && options.command.is_none())
        };
        let fits = |case: &&Case| obstacle(case, loaded).is_none();
        let plain = Case { points: 100.0, ..Case::default() };
        // A subtask's constraints would turn most inputs away, so the widest group is taken: that of the largest case.
        let validators = &problem.authoring.validators;
        let has_subtasks = validators.iter().any(|validator| validator.only.is_some() || !validator.groups.is_empty());
        let width = |case: &&Case| {
            let is_narrowed = validators.iter().any(|it| it.only.is_some() && it.group_arguments(&case.name).is_some());
            has_subtasks.then(|| (!is_narrowed, case.input.metadata().map_or(0, |found| found.len())))
        };
        let showable = problem.cases.iter().filter(fits).filter(is_showable);
        let last_fit = showable.max_by_key(|case| (!has_secret_checker_arguments(case, problem), width(case)));
        let unfit = if problem.cases.iter().any(|case| fits(&case)) { None } else { problem.cases.last() };
        let case = like.or(last_fit).or(unfit).unwrap_or(&plain).clone();
        if let Some(obstacle) = obstacle(&case, loaded) {
            let which =
                if case.name.is_empty() { format!("problem {}", problem.name) } else { format!("case {}", case.name) };
            return Err(Error::Input(format!(
                "cannot make inputs like those of {which}: {obstacle}. A search varies standard input and compares \
                 standard output with the reference solver's, so it needs a case that does just that"
            )));
        }
        Ok(Self {
            engine,
            loaded,
            generator: problem
                .authoring
                .generator
                .as_ref()
                .map(|source| engine.build_tool("generator", source, None, problem))
                .transpose()?,
            validators: Validators::build(engine, problem)?,
            reference: engine.build_trusted("reference solver", reference.build_spec())?,
            settings: CaseManifest::new(&case, &loaded.manifest).settings,
            case,
            hidden_inputs: HiddenInputs::of(problem),
            is_for_staff: false,
        })
    }

    pub fn for_staff(self) -> Self {
        Self { is_for_staff: true, ..self }
    }

    /// Whether a run on `input` would tell students something of a hidden case.
    pub fn is_hidden(&self, input: &Data) -> bool {
        input.start(HiddenInputs::START).map_or(true, |start| self.hidden_inputs.has(&start))
            || has_secret_checker_arguments(&self.case, &self.loaded.problem)
    }

    /// Of all that it adds to a submission's own manifest.
    pub fn digest(&self) -> Digest {
        let Self {
            generator,
            validators,
            reference,
            case,
            settings,
            hidden_inputs,
            is_for_staff,
            engine: _,
            loaded: _,
        } = self;
        Digest::of(&(generator, validators.digest(case), reference, settings, hidden_inputs, is_for_staff))
    }

    pub fn has_validator(&self) -> bool {
        !self.validators.is_empty()
    }

    pub fn generate(&self, seed: u32, size: u32) -> Result<Data> {
        let problem = &self.loaded.problem;
        let generator = self.generator.as_ref().ok_or_else(|| {
            let advice = "name one with --generator, or with `generator` in its problem.toml";
            Error::Input(format!("problem {} has no generator; {advice}", problem.name))
        })?;
        self.engine.run_generator(generator, &[seed.to_string(), size.to_string()], problem.conditions.tool_limits)
    }

    fn case_run<'t>(&'t self, program: &'t Program, limits: Limits) -> CaseRun<'t> {
        let (engine, problem) = (self.engine, &self.loaded.manifest);
        CaseRun::new(engine, problem, program, limits, &self.settings)
    }

    pub fn attempt(&self, submission: &Program, limits: Limits, input: Data) -> Result<Tried> {
        if !self.is_for_staff && self.is_hidden(&input) {
            return Ok(Tried::Passed);
        }
        match self.answer_if_legal(&input)? {
            Ok(answer) => self.attempt_known(submission, limits, input, answer),
            Err(cause) => Ok(Tried::Unfit(cause)),
        }
    }

    /// The inner error says why the input proves nothing.
    pub fn answer_if_legal(&self, input: &Data) -> Result<Result<Data>> {
        match self.validators.objection(self.engine, &self.case, input) {
            Ok(None) => {}
            Ok(Some(objection)) => return Ok(Err(Error::Input(format!("the validator rejects it: {objection}")))),
            // Shrinking makes malformed inputs, on which a validator may well hang or run out of memory.
            Err(fault @ Error::Judge(_)) => return Ok(Err(fault)),
            Err(error) => return Err(error),
        }
        Ok(self.answer(input)?.map_err(|failure| Error::Judge(format!("the reference solver fails on it: {failure}"))))
    }

    pub fn attempt_known(&self, submission: &Program, limits: Limits, input: Data, answer: Data) -> Result<Tried> {
        let result = self.case_run(submission, limits).judge(&input, &answer)?;
        Ok(match result.verdict {
            Verdict::Accepted => Tried::Passed,
            Verdict::JudgeError => Tried::Unfit(Error::Judge(result.message)),
            _ => Tried::Failed(Box::new(Failure {
                input,
                answer,
                result: CaseResult { name: CASE_NAME.into(), ..result },
            })),
        })
    }

    /// A brute force is a usual reference, so it gets a tool's time rather than a submission's.
    fn answer(&self, input: &Data) -> Result<Result<Data, String>> {
        let problem = &self.loaded.problem;
        let (limits, tool) = (self.loaded.limits, problem.conditions.tool_limits);
        let case_run = self.case_run(
            &self.reference,
            Limits { time: limits.time.max(tool.time), memory: limits.memory.max(tool.memory), ..limits },
        );
        if problem.checking.has_one_output() {
            return Ok(case_run
                .produce(input)?
                .map(|produced| produced.output)
                .map_err(|failure| format!("{}: {}", failure.verdict, failure.message)));
        }
        let result = case_run.judge(input, &Data::EMPTY)?;
        Ok(if result.verdict == Verdict::Accepted {
            Ok(Data::EMPTY)
        } else {
            Err(format!("{}: {}", result.verdict, result.message))
        })
    }

    /// What the submission prints, if it ends well and has no one to talk to.
    pub fn output_of(&self, submission: &Program, failure: &Failure) -> Option<Data> {
        let is_wrong = matches!(failure.result.verdict, Verdict::WrongAnswer | Verdict::Presentation);
        let problem = &self.loaded.problem;
        (is_wrong && problem.checking.has_one_output()).then_some(())?;
        self.case_run(submission, self.loaded.limits).produce(&failure.input).ok()?.ok().map(|produced| produced.output)
    }
}

/// A checker or an interactor could repeat them. Those that other cases have too, or that name a group, tell nothing.
fn has_secret_checker_arguments(case: &Case, problem: &Problem) -> bool {
    let own = &case.options.checker_arguments;
    case.hidden
        && own.first().is_some_and(|first| first != "--group" && first != "--testset")
        && !problem.cases.iter().any(|other| other.name != case.name && other.options.checker_arguments == *own)
}

/// Why generated inputs cannot be judged as `case` is.
fn obstacle(case: &Case, loaded: &LoadedProblem) -> Option<String> {
    let options = &case.options;
    let mode = options.compare.unwrap_or(loaded.problem.checking.compare);
    if case.is_in_suite() || !loaded.problem.runs_programs() {
        Some("it is run by a suite of tests".into())
    } else if !mode.takes_outputs_as_answers() && loaded.manifest.checker.is_none() {
        Some(format!("with compare = \"{mode}\" an answer is not an output"))
    } else if options.exit_code.is_some() || !options.stderr.is_empty() || !options.expected_files.is_empty() {
        Some("it expects an exit code, standard error or files".into())
    } else if options.outputs.as_ref().is_some_and(|outputs| outputs.len() != 1) {
        Some("it has no one right output".into())
    } else {
        options.input.as_ref().is_some_and(String::is_empty).then(|| "it has no standard input".into())
    }
}
