//! Reads the text of `vpl_evaluate.cases`.
//!
//! The file does not say which evaluator it is for. It is read as the older one reads it, unless it has something that
//! only the newer one understands.

use std::collections::BTreeSet;

use super::keys::{Evaluator, Key, Statement};
use crate::model::Seconds;
use crate::model::text::clipped;

/// Every case gets a copy of the defaults.
const MAX_COPIED_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Parsed {
    pub cases: Vec<WrittenCase>,
    pub evaluator: Evaluator,
    /// The keys that only word VPL's own report.
    pub report_keys: BTreeSet<&'static str>,
    /// The first line that the two evaluators read differently, and how it was read.
    pub guess: Option<(usize, String)>,
}

#[derive(Clone, Default)]
pub struct WrittenCase {
    /// Where it starts.
    pub line: usize,
    pub name: String,
    pub input: String,
    pub outputs: Vec<String>,
    pub reduction: Option<Reduction>,
    pub program: String,
    pub arguments: Vec<String>,
    pub exit_code: Option<u32>,
    /// Both the exit code and the output must be right. Otherwise either will do.
    pub needs_both: bool,
    pub fail_message: String,
    pub variation: String,
    pub time_limit: Option<Seconds>,
}

#[derive(Clone, Copy)]
pub enum Reduction {
    Points(f64),
    Percent(f64),
}

/// A value that goes on over the next lines.
struct OpenValue {
    key: Key,
    text: String,
    /// Ends the value, which then may hold keys. It is empty if there is none.
    marker: String,
    quotes: usize,
}

#[derive(Default)]
struct Parser {
    parsed: Parsed,
    case: WrittenCase,
    /// Until a case has begun, `case` holds only settings.
    has_begun: bool,
    /// What every case starts as, and how long its text is.
    defaults: (WrittenCase, usize),
    bytes_read: usize,
    open: Option<OpenValue>,
    input_end: String,
    output_end: String,
    multiline_end: String,
    /// The evaluators that some line is a sign of.
    signs: Vec<Evaluator>,
}

/// An error has its line's number.
pub fn parse(text: &str) -> Result<Parsed, (usize, String)> {
    let text = text.replace('\r', if text.contains('\n') { "" } else { "\n" });
    let read_as = |evaluator| {
        let mut parser = Parser { parsed: Parsed { evaluator, ..Parsed::default() }, ..Parser::default() };
        let mut lines = text.lines().zip(1..);
        let outcome = lines.try_for_each(|(line, number)| parser.read(line, number).map_err(|cause| (number, cause)));
        let signs = std::mem::take(&mut parser.signs);
        (outcome.and_then(|()| parser.finish().map_err(|cause| (text.lines().count(), cause))), signs)
    };
    let (parsed, signs) = read_as(Evaluator::Biotes);
    let is_newer = signs.contains(&Evaluator::Giotes) && !signs.contains(&Evaluator::Biotes);
    if !is_newer {
        return parsed;
    }
    read_as(Evaluator::Giotes).0
}

impl Parser {
    fn is_newer(&self) -> bool {
        self.parsed.evaluator == Evaluator::Giotes
    }

    fn read(&mut self, line: &str, number: usize) -> Result<(), String> {
        self.bytes_read += line.len();
        let statement = Statement::parse(line);
        let is_comment = line.trim_start().starts_with('#');
        if let Some(open) = &self.open {
            let is_free = open.marker.is_empty();
            if !statement.is_some_and(|it| is_free && (is_comment || self.ends_value(it, number))) {
                self.add_line(line);
                return Ok(());
            }
            self.close();
        }
        match statement {
            Some(_) if is_comment && !self.is_newer() => {
                self.note_guess(
                    number,
                    "this is read as a comment, though VPL's older evaluator ignores the `#`".into(),
                );
                Ok(())
            }
            _ if is_comment => Ok(()),
            Some(statement) => self.apply(statement, number),
            None if line.contains('=') || (self.is_newer() && !line.trim().is_empty()) => {
                Err(format!("`{}` has no key that is supported; correct or remove it", clipped(line.as_bytes(), 60)))
            }
            None => Ok(()),
        }
    }

    /// For the older evaluator most keys are a part of the value that they follow, which no teacher means.
    fn ends_value(&mut self, statement: Statement, number: usize) -> bool {
        let Some(open) = &self.open else { return true };
        let ends_for_both = matches!(statement.key, Key::Case | Key::Output | Key::GradeReduction)
            || (statement.key == Key::Input && open.key != Key::Input);
        if ends_for_both {
            return statement.is_plain || !self.is_newer();
        }
        let is_in_quotes = open.key == Key::Output && open.quotes == 1;
        if !statement.is_plain || is_in_quotes || (statement.key == Key::Input && !self.is_newer()) {
            return false;
        }
        if statement.only_in != Some(Evaluator::Giotes) && !self.is_newer() {
            let name = statement.name;
            let advice = "if it is a part of the value, use `input end` or `output end`";
            self.note_guess(number, format!("`{name}` is read as a key, which ends the value above it; {advice}"));
        }
        true
    }

    fn note_guess(&mut self, number: usize, guess: String) {
        self.parsed.guess.get_or_insert((number, guess));
    }

    fn note_sign(&mut self, evaluator: Option<Evaluator>) {
        self.signs.extend(evaluator.filter(|it| !self.signs.contains(it)));
    }

    /// Only the newer evaluator has escapes in a pattern. For the older one, `\n` is the letter.
    fn note_escapes(&mut self, pattern: &str, number: usize) {
        let has_control = |part: &str| [r"\n", r"\t", r"\r"].iter().any(|escape| part.contains(escape));
        self.note_sign(pattern.split(r"\\").any(has_control).then_some(Evaluator::Giotes));
        if pattern.contains(r"\\") {
            let advice = "if the file is for GIOTES, start it with the line `pass mark =`";
            self.note_guess(number, format!(r"`\\` is read as VPL's older evaluator reads it; {advice}"));
        }
    }

    fn apply(&mut self, Statement { key, name, value, only_in, .. }: Statement, number: usize) -> Result<(), String> {
        self.note_sign(only_in);
        if key == Key::Case {
            self.next_case()?;
        }
        let begins = key == Key::Case || (matches!(key, Key::Input | Key::Output) && !self.is_newer());
        if begins && !std::mem::replace(&mut self.has_begun, true) {
            self.case.line = number;
        }
        if matches!(key, Key::ReportText | Key::ReportMark) {
            self.parsed.report_keys.insert(name);
        }
        let trimmed = value.trim().to_owned();
        if key == Key::Output && trimmed.starts_with('/') && !self.is_newer() {
            self.note_escapes(&trimmed, number);
        }
        match key {
            Key::Case => self.case.name = trimmed,
            Key::FailMessage if !self.is_newer() => {
                self.note_sign(value.contains("<<<").then_some(Evaluator::Giotes));
                self.case.fail_message = trimmed;
            }
            Key::Input | Key::Output | Key::FailMessage | Key::ReportText => self.open_value(key, value),
            Key::GradeReduction => {
                let amount = leading_number(&trimmed)?.min(1e6);
                if amount < 0.0 {
                    return Err("a `grade reduction` cannot be below 0; remove the `-`".into());
                }
                self.case.reduction =
                    Some(if trimmed.ends_with('%') { Reduction::Percent(amount) } else { Reduction::Points(amount) });
            }
            Key::ExitCode => {
                let code = leading_number(&trimmed)? as i32;
                self.note_sign((code < 0).then_some(Evaluator::Giotes));
                // A 0 has no sign, so it keeps the rule of the code before it.
                self.case.needs_both = code < 0 || (code == 0 && self.case.needs_both);
                self.case.exit_code = Some(code.unsigned_abs());
            }
            Key::Program => self.case.program = trimmed,
            Key::Arguments => self.case.arguments = arguments(&trimmed, self.is_newer()),
            Key::Variation => self.case.variation = trimmed,
            Key::TimeLimit => self.case.time_limit = Some(trimmed.parse()?),
            Key::InputEnd => self.input_end = trimmed,
            Key::OutputEnd => self.output_end = trimmed,
            Key::MultilineEnd => self.multiline_end = trimmed,
            Key::ReportMark => {}
        }
        Ok(())
    }

    fn next_case(&mut self) -> Result<(), String> {
        if std::mem::take(&mut self.has_begun) {
            self.parsed.cases.push(std::mem::replace(&mut self.case, self.defaults.0.clone()));
            self.multiline_end.clear();
        } else if self.is_newer() || self.case.reduction.is_some() || self.case.time_limit.is_some() {
            // The older evaluator has no defaults. It would make these two a case that nobody passes.
            self.note_sign(Some(Evaluator::Giotes));
            self.defaults = (self.case.clone(), self.bytes_read);
        }
        if self.defaults.1 * self.parsed.cases.len() > MAX_COPIED_BYTES {
            return Err("there is too much text before the first case for so many cases; shorten it".into());
        }
        Ok(())
    }

    fn open_value(&mut self, key: Key, first_line: &str) {
        let marker = match key {
            _ if !self.multiline_end.is_empty() => std::mem::take(&mut self.multiline_end),
            Key::Input => self.input_end.clone(),
            Key::Output => self.output_end.clone(),
            _ => String::new(),
        };
        self.open = Some(OpenValue { key, text: String::new(), marker, quotes: 0 });
        self.add_line(first_line.strip_prefix(' ').filter(|_| self.is_newer()).unwrap_or(first_line));
    }

    fn add_line(&mut self, line: &str) {
        let is_newer = self.is_newer();
        let Some(open) = &mut self.open else { return };
        let before_marker = match open.marker.as_str() {
            "" => None,
            marker if is_newer => line.trim_end().strip_suffix(marker),
            marker => line.split_once(marker).map(|(last, _)| last),
        };
        if open.quotes > 0 || (open.text.is_empty() && line.trim_start_matches([' ', '*']).starts_with('"')) {
            open.quotes += line.matches('"').count();
        }
        let ends_line = before_marker.is_none() || (is_newer && open.key == Key::Input && !open.text.is_empty());
        open.text += before_marker.unwrap_or(line);
        open.text += if ends_line { "\n" } else { "" };
        if before_marker.is_some() {
            self.close();
        }
    }

    fn close(&mut self) {
        let Some(OpenValue { key, mut text, marker, .. }) = self.open.take() else { return };
        match key {
            Key::Input if self.is_newer() => self.case.input = text,
            Key::Input => self.case.input += &text,
            Key::Output => {
                text.truncate(text.len() - usize::from(marker.is_empty()));
                self.case.outputs.push(text);
            }
            Key::FailMessage => self.case.fail_message = text.trim().into(),
            _ => {}
        }
    }

    fn finish(mut self) -> Result<Parsed, String> {
        if let Some(open) = self.open.as_ref().filter(|open| self.is_newer() && !open.marker.is_empty()) {
            let marker = clipped(open.marker.as_bytes(), 60);
            return Err(format!("no line ends in `{marker}`, as `multiline end` requires; add one"));
        }
        self.close();
        self.parsed.cases.extend(self.has_begun.then_some(self.case));
        Ok(self.parsed)
    }
}

fn leading_number(text: &str) -> Result<f64, String> {
    let digits = text.split(|c: char| !c.is_ascii_digit() && !"+-.".contains(c)).next().unwrap_or_default();
    digits.parse().map_err(|_| format!("`{}` is not a number; correct it", clipped(text.as_bytes(), 60)))
}

/// Quotes group, but only at the start of an argument. With `has_escapes`, `\` keeps its end from ending it.
fn arguments(text: &str, has_escapes: bool) -> Vec<String> {
    let (mut arguments, mut rest) = (Vec::new(), text.chars().filter(|&it| it != '\0').peekable());
    while let Some(first) = rest.find(|&it| it != ' ') {
        let (end, mut argument) = if "\"'".contains(first) { (first, String::new()) } else { (' ', first.into()) };
        while let Some(next) = rest.next().filter(|&next| next != end) {
            argument.push(if has_escapes && next == '\\' { rest.next_if_eq(&end).unwrap_or(next) } else { next });
        }
        arguments.push(argument);
    }
    arguments
}
