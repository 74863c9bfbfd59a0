//! A problem as it is configured, whatever its format. Nothing in it is built yet.

mod apply_patterns;
mod authoring;
mod build_rules;
mod case;
mod case_patterns;
mod conditions;
mod conventions;
mod definition;
mod generation;
mod group;
mod group_config;
mod hidden_data;
pub mod hiding;
mod listed_tests;
mod matching;
pub mod misnamed;
mod penalties;
pub mod points;
mod restrictions;
mod rubric;
mod run_rules;
mod selection;
mod setup;
mod solution;
mod source;
mod source_text;
mod spellings;
mod statement;
mod submission_rules;
mod suite;

pub use apply_patterns::apply_patterns;
pub use authoring::{Authoring, Timing, Validator};
pub use build_rules::{Additions, BuildRules, DriverRule, Include, ProgramRules, Surroundings, headers_beside};
pub use case::{Case, CaseOptions, ExitCode, NamedFile, ScoreFile};
pub use case_patterns::CasePatterns;
pub use conditions::{Conditions, SandboxConfig};
pub use definition::{Location, Origin, Problem, UnusedKey};
pub use generation::{CaseRecipe, Content, Generation, MAX_CASES};
pub use group::{Aggregate, Group, VerdictRule};
pub use group_config::GroupConfig;
pub use hidden_data::{HiddenData, HiddenInputs};
pub use listed_tests::ListedTest;
pub use matching::{beside_problem, problem_named_in, words};
pub use penalties::{Deadline, Forbidden, Penalties, Policy, Timezone};
pub use restrictions::Restrictions;
pub use rubric::{DeclaredCriterion, Linter, Rubric};
pub use run_rules::{CheckRules, Checker, RunRules};
pub use selection::Selection;
pub use setup::{Dependencies, Manager, Package, Setup};
pub use solution::{
    ANY_FAILURE, Requirement, Scope, Solution, is_named_like_a_solution, labelled_solutions, verdicts_of_label,
};
pub use source::Source;
pub use source_text::SourceText;
pub use statement::Statement;
pub use submission_rules::{SubmissionRules, WantedFile};
pub use suite::{AUTOGRADER_SOURCE, CHECKS, TestMarks, origin_of};
pub use suite::{
    ExpectedNames, Framework, FrameworkConfig, Parting, Prerequisite, Printing, Runner, Step, Suite, SuiteMember,
    SuppliedFiles, TestId, TestedSolution, TestedSolutions, UnitTest, XmlRunner, altered,
};
