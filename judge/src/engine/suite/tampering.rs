//! What follows when a submission interferes with its tests: no points if that is certain, and a hold if it is not.

use bstr::ByteSlice;

use super::events::Event;
use crate::base::files::name_of;
use crate::engine::store::JudgedCase;
use crate::model::{CaseResult, Hold, HoldCause, Judgement, Tampering, Verdict, text};
use crate::problem::{Case, TestId, XmlRunner};
use crate::program::Code;

const NO_POINTS: &str = "the code interferes with the tests, so it gets no points";
/// Stands for the sign that is about one test, whose words name a type.
const ABOUT_ONE_TEST: &str = "a comparison that cannot fail";

/// The signs that bear on `test`, each with a name that is the same for any program.
pub fn signs_of<'a>(signs: &'a [Event], test: &'a TestId) -> impl Iterator<Item = (&'a str, &'a Event)> {
    signs.iter().filter_map(move |sign| match sign.id.as_str() {
        "" => Some((sign.message.as_str(), sign)),
        _ => (sign.test() == *test).then_some((ABOUT_ONE_TEST, sign)),
    })
}

/// The `usual` signs are those that the reference solution shows too. They mean nothing.
pub fn mark(result: &mut CaseResult, signs: &[Event], test: &TestId, usual: &[String]) {
    for (name, sign) in signs_of(signs, test).filter(|(name, _)| !usual.iter().any(|usual| usual == name)) {
        let evidence = text::clipped(sign.message.as_bytes(), 200);
        if name == ABOUT_ONE_TEST {
            (result.verdict, result.message, result.failure) = (Verdict::WrongAnswer, evidence.clone(), None);
            result.score = 0.0;
        }
        if result.tampering.as_ref().is_none_or(|known| sign.is_certain && !known.is_certain) {
            result.tampering = Some(Tampering { is_certain: sign.is_certain, evidence }.into());
        }
    }
}

/// Of a test that a shell line has passed. Each sign could have an innocent cause, but hardly both.
pub fn of_shell_test(passes_when_altered: bool, writes_report: bool) -> Option<Box<Tampering>> {
    let signs = [
        (passes_when_altered, "the test still passes when its expected value is changed"),
        (writes_report, "the code names the report's file, and holds its XML"),
    ];
    let found: Vec<_> = signs.iter().filter(|(is_there, _)| *is_there).map(|(_, words)| *words).collect();
    (!found.is_empty()).then(|| Tampering { is_certain: found.len() == 2, evidence: found.join(", and ") }.into())
}

pub fn writes_report(code: &Code, runner: &XmlRunner) -> bool {
    let mut own = code.files().filter(|(name, _, is_own)| *is_own && name.extension().is_none_or(|end| end != "xml"));
    own.any(|(_, text, _)| text.contains_str("<testcase") && text.contains_str(name_of(&runner.results)))
}

/// Fails every case that was run, if the tampering is certain.
pub fn fail_all(results: &mut [Option<JudgedCase>], cases: &[Case]) -> Option<String> {
    let found =
        results.iter().flatten().find_map(|judged| judged.result.tampering.clone().filter(|it| it.is_certain))?;
    for (result, case) in results.iter_mut().zip(cases).filter_map(|(result, case)| Some((result.as_mut()?, case))) {
        *result = CaseResult {
            name: case.name.clone(),
            hidden: case.hidden,
            verdict: Verdict::WrongAnswer,
            message: format!("{NO_POINTS}: {}", found.evidence),
            student_message: Some(NO_POINTS.into()),
            tampering: Some(found.clone()),
            ..CaseResult::default()
        }
        .into();
    }
    Some(NO_POINTS.into())
}

pub fn hold_if_suspected(judgement: &mut Judgement) {
    let suspicion = judgement.cases.iter().find_map(|case| Some((&case.name, case.tampering.as_ref()?)));
    if let Some((name, found)) = suspicion.filter(|(_, found)| !found.is_certain) {
        let reason = format!("the code may interfere with the tests: in {name}, {}", found.evidence);
        judgement.grade.held = Some(Hold { cause: HoldCause::Tampering, reason });
    }
}
