//! `judge generate`: makes the cases of a problem's recipe, validates them, and takes answers from the reference
//! solver.

use std::path::PathBuf;

use sha2::{Digest, Sha256};

use crate::base::destination;
use crate::base::files::{name_of, shown};
use crate::engine::{CaseManifest, CaseRun, Engine, Job, LoadedProblem, Validators};
use crate::model::{Context, Error, Limits, Result};
use crate::problem::{Case, CaseOptions, CaseRecipe, Content, Generation, Problem};
use crate::program::Program;
use crate::sandbox::Data;

struct Generator<'a> {
    engine: &'a Engine,
    loaded: &'a LoadedProblem,
    validators: Validators<'a>,
    reference: Option<Program>,
}

/// Every file of the recipe, with what it should hold. Nothing is written.
pub fn files(engine: &Engine, loaded: &LoadedProblem) -> Result<Vec<(PathBuf, Data)>> {
    let (problem, generation) = (&loaded.problem, &loaded.problem.authoring.generation);
    engine.builder.prepare_reference(problem)?;
    let needs_reference =
        problem.checking.has_one_output() && generation.cases.iter().any(|case| case.answer.is_none());
    let reference = || engine.build_trusted("reference solver", Job::of_reference(loaded)?.build_spec());
    let reference = needs_reference.then(reference).transpose()?;
    let generator = Generator { engine, loaded, validators: Validators::build(engine, problem)?, reference };
    let cases = engine.map(&generation.cases, |recipe| {
        engine.step(&|| format!("generating {} {}", problem.name, recipe.name));
        let blame = |cause| format!("{}, case {}: {cause}", problem.name, recipe.name);
        generator.case(recipe).map_err(|error| match error {
            Error::Input(cause) => Error::Input(blame(cause)),
            Error::Judge(cause) => Error::Judge(blame(cause)),
            other => other,
        })
    })?;
    let others = generation.files.iter().map(|(path, text)| (path.clone(), Data::Bytes(text.clone().into())));
    Ok(cases.into_iter().flatten().chain(others).collect())
}

/// Whether the problem's format leaves its cases to be written, and some are missing or not as they should be.
pub fn is_due(problem: &Problem) -> bool {
    let generation = &problem.authoring.generation;
    generation.checksums.is_some() && first_unsound(generation).is_some()
}

/// Writes all the cases. Returns a warning if they are not those that the author had.
pub fn write(engine: &Engine, loaded: &LoadedProblem) -> Result<Option<String>> {
    destination::write_all(&files(engine, loaded)?, Data::write_to)?;
    Ok(first_unsound(&loaded.problem.authoring.generation).map(|path| {
        format!(
            "{} does not have the checksum in hash.json, so the cases differ from the author's",
            shown(path).display()
        )
    }))
}

fn first_unsound(generation: &Generation) -> Option<&PathBuf> {
    let is_sound = |path: &&PathBuf| {
        let Some(wanted) = generation.checksums.as_ref().and_then(|all| all.get(&name_of(path))) else {
            return path.exists();
        };
        let checksum = |content| Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        std::fs::read(path).is_ok_and(|content: Vec<u8>| checksum(content) == *wanted)
    };
    generation.cases.iter().flat_map(|case| [&case.input_path, &case.answer_path]).find(|path| !is_sound(path))
}

impl Generator<'_> {
    fn case(&self, recipe: &CaseRecipe) -> Result<[(PathBuf, Data); 2]> {
        self.engine.check_cancelled()?;
        let problem = &self.loaded.problem;
        let case = problem.cases.iter().find(|case| case.name == recipe.name).cloned().unwrap_or_else(|| {
            let validator_arguments = vec![recipe.validator_arguments.clone(); problem.authoring.validators.len()];
            let options = CaseOptions { validator_arguments, ..CaseOptions::default() }.into();
            Case { name: recipe.name.clone(), options, ..Case::default() }
        });
        let input = self.made(&recipe.input)?;
        if let Some(objection) = self.validators.objection(self.engine, &case, &input)? {
            return Err(Error::Input(format!(
                "the validator rejects its input: {objection}; correct the recipe or the generator"
            )));
        }
        let answer = match (&recipe.answer, &self.reference) {
            (Some(answer), _) => self.made(answer)?,
            (None, Some(reference)) => self.answer(reference, &case, &input)?,
            (None, None) => Data::EMPTY,
        };
        Ok([(recipe.answer_path.clone(), answer), (recipe.input_path.clone(), input)])
    }

    fn made(&self, content: &Content) -> Result<Data> {
        let (engine, problem) = (self.engine, &self.loaded.problem);
        match content {
            Content::Text(text) => engine.sandbox.store(text.as_bytes()).cannot("keep a case"),
            Content::File(path) => {
                std::fs::File::open(path).and_then(|file| engine.sandbox.store(file)).in_file(shown(path))
            }
            Content::Printed { generator, language, arguments } => {
                let program = engine.build_tool("generator", generator, language.as_deref(), problem)?;
                engine.run_generator(&program, arguments, problem.conditions.tool_limits)
            }
        }
    }

    fn answer(&self, program: &Program, case: &Case, input: &Data) -> Result<Data> {
        let (engine, problem) = (self.engine, &self.loaded.manifest);
        let settings = CaseManifest::new(case, problem).settings;
        let mode = settings.comparer.mode;
        if !mode.takes_outputs_as_answers() && problem.checker.is_none() {
            return Err(Error::Input(format!(
                "with compare = \"{mode}\" an answer is not an output; write such cases by hand"
            )));
        }
        // A brute force is a usual reference, so it gets a tool's time.
        let (own, tool) = (self.loaded.limits, self.loaded.problem.conditions.tool_limits);
        let limits = Limits { time: own.time.max(tool.time), memory: own.memory.max(tool.memory), ..own };
        let produced = CaseRun::new(engine, problem, program, limits, &settings).produce(input)?;
        let failed = |failure: crate::check::CheckResult| {
            Error::Judge(format!("the reference solver got {}: {}", failure.verdict, failure.message))
        };
        Ok(produced.map_err(failed)?.output)
    }
}
