//! The keys of `vpl_evaluate.cases`, and which of VPL's two evaluators a file was written for.

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Evaluator {
    /// The older one, and VPL's default.
    #[default]
    Biotes,
    Giotes,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Case,
    Input,
    Output,
    GradeReduction,
    ExitCode,
    Program,
    Arguments,
    FailMessage,
    Variation,
    TimeLimit,
    InputEnd,
    OutputEnd,
    MultilineEnd,
    /// Lines of VPL's own report.
    ReportText,
    /// One line of it.
    ReportMark,
}

const BIOTES: Option<Evaluator> = Some(Evaluator::Biotes);
const GIOTES: Option<Evaluator> = Some(Evaluator::Giotes);

/// Each key, and its evaluator if only one has it.
const KEYS: [(&str, Key, Option<Evaluator>); 24] = [
    ("case", Key::Case, None),
    ("input", Key::Input, None),
    ("output", Key::Output, None),
    ("grade reduction", Key::GradeReduction, None),
    ("expected exit code", Key::ExitCode, None),
    ("program to run", Key::Program, None),
    ("program arguments", Key::Arguments, None),
    ("fail message", Key::FailMessage, None),
    ("variation", Key::Variation, None),
    ("input end", Key::InputEnd, BIOTES),
    ("output end", Key::OutputEnd, BIOTES),
    ("program args", Key::Arguments, GIOTES),
    ("time limit", Key::TimeLimit, GIOTES),
    ("multiline end", Key::MultilineEnd, GIOTES),
    ("fail output message", Key::FailMessage, GIOTES),
    ("pass message", Key::ReportText, GIOTES),
    ("timeout message", Key::ReportText, GIOTES),
    ("fail exit code message", Key::ReportText, GIOTES),
    ("final report message", Key::ReportText, GIOTES),
    ("case title format", Key::ReportMark, GIOTES),
    ("fail mark", Key::ReportMark, GIOTES),
    ("pass mark", Key::ReportMark, GIOTES),
    ("error mark", Key::ReportMark, GIOTES),
    ("timeout mark", Key::ReportMark, GIOTES),
];

/// A line of the form `key = value`.
#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub key: Key,
    pub name: &'static str,
    pub value: &'a str,
    pub only_in: Option<Evaluator>,
    /// The key has nothing but letters and spaces. BIOTES also takes `Case 2`, and even `# case`.
    pub is_plain: bool,
}

impl<'a> Statement<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (written, value) = line.split_once('=')?;
        let letters = |text: &'a str| text.bytes().filter(u8::is_ascii_alphabetic).map(|it| it.to_ascii_lowercase());
        let &(name, key, only_in) = KEYS.iter().find(|(name, ..)| letters(name).eq(letters(written)))?;
        let is_plain = written.chars().all(|it| it.is_ascii_alphabetic() || it.is_whitespace());
        Some(Self { key, name, value, only_in, is_plain })
    }
}
