//! Digests that are the same on every machine that has the same files and toolchains. They need nothing to be built.

use std::collections::HashMap;
use std::sync::Arc;

use super::job::Job;
use super::loaded_problem::LoadedProblem;
use super::manifest::{CaseManifest, ProblemManifest};
use super::workers::Engine;
use crate::identity::{Digest, Tracked};
use crate::model::Result;
use crate::problem::{Authoring, Case, Content, Group, Problem, Setup, Source};
use crate::program::{BuildSpec, Part, RULES, Role};

/// Of the whole problem as it is judged and scored, without an inferred limit or the versions of tools.
pub fn digest_of_problem<'a>(engine: &Engine, problem: &'a Problem) -> Result<Digest> {
    let manifest = ProblemManifest::without_checkers(problem);
    let checksums = problem.authoring.generation.checksums.as_ref().filter(|all| !all.is_empty());
    let of_case = |case: &Case| {
        let own = CaseManifest::new(case, &manifest);
        // Cases with checksums may not have been written yet.
        let data = own.data_files().filter(|_| checksums.is_none());
        data.chain(own.settings.tracked_files()).try_for_each(|file| file.digest().map(drop))?;
        let content = if checksums.is_some() { Digest::of(&own.settings) } else { Digest::of(&own) };
        let Case { name, hidden, hint, group, points, points_if_rejected, .. } = case;
        Ok(Digest::of(&(name, hidden, hint, group, points, points_if_rejected, content)))
    };
    let cases = engine.map(&problem.cases, of_case)?;
    manifest.rules.includes.iter().try_for_each(|include| include.path.digest().map(drop))?;
    let tools: Vec<_> = tools_of(problem).map(|spec| engine.builder.gather(spec)).collect::<Result<_>>()?;
    let checking =
        [&problem.checking.checker, &problem.checking.interactor].map(|it| it.as_ref().map(|it| it.protocol));
    let with_arguments = |group: &'a Group| (group, group.grader.as_ref().map(|(_, words)| words));
    let groups: Vec<_> = problem.scoring.groups.iter().map(with_arguments).collect();
    let sandbox = (&problem.conditions.sandbox.env, problem.conditions.sandbox.processes);
    let sandbox = (sandbox, problem.setup.iter().map(Setup::digest).collect::<Vec<_>>());
    let suite = problem.suite.as_ref().map(|suite| (&suite.runner, &suite.files.contents, &suite.tested_solutions));
    let of_linters: Vec<_> = problem.linter_files().map(|file| Tracked::new(file).digest()).collect::<Result<_>>()?;
    let rules = (&manifest.rules, checking, tools, suite, &problem.policy, of_linters, problem.authoring.timing);
    Ok(Digest::of(&(&problem.name, problem.limits, rules, sandbox, cases, checksums, groups, makers(engine, problem)?)))
}

/// Of the programs and files from which the problem's time limit or its cases are made when it is judged.
fn makers(engine: &Engine, problem: &Problem) -> Result<Vec<Digest>> {
    let Authoring { solutions, timing, generation, reference, .. } = &problem.authoring;
    let code =
        |source: &Source, role| Digest::of(&engine.builder.gather(BuildSpec::of_role(role, source, problem)).ok());
    let timed = solutions.iter().filter(|it| timing.inferred_in_steps_of.is_some() && it.timed_cases.is_some());
    let mut digests: Vec<_> =
        timed.map(|solution| code(&Source::Path(solution.path.clone()), Role::Solution)).collect();
    if generation.checksums.is_some() {
        digests.extend(reference.iter().map(|source| code(source, Role::Reference)));
        let mut generators = HashMap::new();
        for case in &generation.cases {
            digests.push(match &case.input {
                Content::Printed { generator, arguments, .. } => {
                    let own = generators.entry(generator.to_string()).or_insert_with(|| code(generator, Role::Tool));
                    Digest::of(&(own, arguments))
                }
                Content::Text(text) => Digest::of(text),
                Content::File(path) => Tracked::new(path).digest()?,
            });
        }
    }
    Ok(digests)
}

/// Of all that decides the judgement of the job that `job_on` makes for `problem`.
pub fn digest_of_judgement(
    engine: &Engine,
    problem: &Arc<Problem>,
    job_on: &dyn Fn(&LoadedProblem) -> Result<Job>,
) -> Result<Digest> {
    let outline = LoadedProblem::without_tools(engine, Arc::clone(problem));
    let job = job_on(&outline)?;
    let of_suite = problem.suite.as_ref().map(|_| BuildSpec { part: Part::Suite, ..job.build_spec() });
    let of_program = |spec| engine.builder.portable_digest(spec);
    let programs = [job.build_spec()].into_iter().chain(of_suite).chain(tools_of(problem)).map(of_program);
    let (programs, problem) = (programs.collect::<Result<Vec<_>>>()?, digest_of_problem(engine, problem)?);
    Ok(Digest::of(&(RULES, env!("CARGO_PKG_VERSION"), problem, programs, &job.only, job.stop)))
}

fn tools_of(problem: &Problem) -> impl Iterator<Item = BuildSpec<'_>> {
    let checkers = problem.checking.checker.iter().chain(&problem.checking.interactor);
    let graders = problem.scoring.groups.iter().filter_map(|group| group.grader.as_ref());
    let all = checkers.map(|it| (&it.source, it.language.as_deref())).chain(graders.map(|(source, _)| (source, None)));
    all.map(|(source, language): (&Source, _)| BuildSpec::of_tool(source, language, problem))
}
