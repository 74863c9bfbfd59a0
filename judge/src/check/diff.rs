//! A short line diff of the text around a mismatch.

use bstr::ByteSlice;
use similar::{Algorithm, DiffTag};

use super::rules::{Layout, Rules, is_blank};
use super::scan::{Fault, Mismatch, find_mismatch};
use super::window::{Excerpt, Window};
use crate::model::{DiffLine, Side, text};

/// Unchanged lines shown before the first change, and after the last.
const CONTEXT: usize = 2;
/// Lines of each text that are compared, and lines shown from the first change on.
const SPAN: usize = 8;
/// The most characters shown of a line.
const WIDTH: usize = 100;

#[derive(Clone, Copy)]
struct Line<'a> {
    number: u64,
    /// With its line ending.
    bytes: &'a [u8],
    /// The index of the byte that clipping must keep.
    focus: usize,
    /// The line goes on past the excerpt.
    cut: bool,
}

/// The lines of one text, split at the one that holds the mismatch.
struct Passage<'a> {
    before: Vec<Line<'a>>,
    lines: Vec<Line<'a>>,
    /// More lines follow these.
    cut: bool,
}

impl<'a> Passage<'a> {
    fn new(excerpt: &'a Excerpt, layout: Layout) -> Self {
        let (head, rest) = excerpt.bytes.split_at(excerpt.line_start());
        let number = excerpt.position().line;
        let line = |(bytes, number): (&'a [u8], u64)| Line {
            number,
            bytes,
            focus: 0,
            cut: excerpt.cut && !bytes.ends_with(b"\n"),
        };

        let earlier = head.lines_with_terminator().rev().zip((1..number).rev()).map(line);
        let start_in_view = |line: &Line| line.number > excerpt.origin.line || excerpt.origin.column == 1;
        let mut before: Vec<_> = earlier.take(CONTEXT).filter(start_in_view).collect();
        before.reverse();

        let rest = match layout {
            Layout::Lines if !excerpt.cut => without_final_blank_lines(rest),
            _ => rest,
        };
        let mut later =
            rest.lines_with_terminator().zip(number..).map(line).filter(|line| {
                (!line.cut || line.number == number) && (layout != Layout::Free || !is_blank(line.bytes))
            });
        let mut lines: Vec<_> = later.by_ref().take(SPAN).collect();
        if let Some(first) = lines.first_mut().filter(|first| first.number == number) {
            first.focus = excerpt.focus - head.len();
        }
        Self { before, lines, cut: excerpt.cut || later.next().is_some() }
    }

    /// For a text that has run out of tokens. Its last line is at fault only if the other text adds to it.
    fn end(&mut self, other: &Excerpt) {
        self.lines.truncate(1);
        self.lines.retain(|line| !is_blank(line.bytes));
        self.cut = false;
        if is_blank(&other.bytes[other.line_start()..other.focus]) {
            self.before.append(&mut self.lines);
        }
    }
}

fn without_final_blank_lines(bytes: &[u8]) -> &[u8] {
    let blank_lines = bytes.lines_with_terminator().rev().take_while(|line| is_blank(line));
    &bytes[..bytes.len() - blank_lines.map(<[u8]>::len).sum::<usize>()]
}

pub fn lines(mismatch: &Mismatch, rules: &Rules) -> Vec<DiffLine> {
    let mut output = Passage::new(&mismatch.output, rules.layout);
    let mut answer = Passage::new(&mismatch.answer, rules.layout);
    match mismatch.fault {
        Fault::OutputEnded => output.end(&mismatch.answer),
        Fault::ExtraOutput => answer.end(&mismatch.output),
        Fault::WrongToken | Fault::Whitespace => {}
    }
    let mut shown = output.before[output.before.len().saturating_sub(CONTEXT)..]
        .iter()
        .map(|line| (Side::Both, *line))
        .collect::<Vec<_>>();
    shown.extend(align(&output, &answer, rules));
    let changed = |line: Line| changed_text(line, mismatch.fault, rules.layout);
    let looks: Vec<_> = shown.iter().map(|(_, line)| text::appearance(changed(*line))).collect();
    let render = |(&(side, line), look): (&(Side, Line), &String)| {
        let is_twin = |((other, _), other_look): &(&(Side, Line), &String)| {
            ![side, Side::Both].contains(other) && look == *other_look
        };
        let text = match (side, shown.iter().zip(&looks).find(is_twin)) {
            (Side::Both, _) => clip(line.bytes.trim_ascii_end(), 0, WIDTH),
            (_, Some(((_, twin), _))) => changed(Line { bytes: &spelled_against(line, *twin), ..line }),
            (_, None) => changed(line),
        };
        DiffLine { side, line: line.number, text }
    };
    shown.iter().zip(&looks).map(render).collect()
}

fn spelled_against(line: Line, twin: Line) -> Vec<u8> {
    let [content, other] = [line, twin].map(|line| line.bytes.lines().next().unwrap_or_default());
    [&text::spelled_against(content, other), &line.bytes[content.len()..]].concat()
}

/// At most [`SPAN`] lines, from the mismatch on.
fn align<'a>(output: &Passage<'a>, answer: &Passage<'a>, rules: &Rules) -> Vec<(Side, Line<'a>)> {
    let (output_keys, answer_keys) = keys(&output.lines, &answer.lines, rules);
    let steps = similar::capture_diff_slices(Algorithm::Myers, &answer_keys, &output_keys);
    let mut shown = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let (tag, expected, got) = step.as_tag_tuple();
        let (mut expected, mut got) = (answer.lines[expected].to_vec(), output.lines[got].to_vec());
        let room = SPAN - shown.len();
        if tag == DiffTag::Equal {
            shown.extend(got.iter().take(room).map(|line| (Side::Both, *line)));
            continue;
        }
        // The last lines of one passage may have their partners just past the end of the other.
        if index + 1 == steps.len() {
            if answer.cut {
                got.truncate(expected.len());
            }
            if output.cut {
                expected.truncate(got.len());
            }
        }
        for (got, expected) in got.iter_mut().zip(&mut expected).skip(usize::from(index == 0)) {
            if let Some(mismatch) = compare_lines(got, expected, rules) {
                (got.focus, expected.focus) = (mismatch.output.focus, mismatch.answer.focus);
            }
        }
        let overflows = expected.len() + got.len() > room;
        if overflows && room < 2 {
            break;
        }
        expected.truncate(room - got.len().min(room / 2));
        got.truncate(room - expected.len());
        shown.extend(expected.into_iter().map(|line| (Side::Expected, line)));
        shown.extend(got.into_iter().map(|line| (Side::Actual, line)));
        if overflows {
            break;
        }
    }
    let unchanged = shown.iter().rev().take_while(|(side, _)| *side == Side::Both).count();
    shown.truncate(shown.len() - unchanged.saturating_sub(CONTEXT));
    shown
}

/// Numbers the lines so that those equal under the rules share a number, which is what `similar` can diff.
fn keys(output: &[Line], answer: &[Line], rules: &Rules) -> (Vec<usize>, Vec<usize>) {
    let first_copy = |line: &Line| answer.iter().take_while(|other| other.bytes != line.bytes).count();
    let answer_keys: Vec<_> = answer.iter().map(first_copy).collect();
    let key = |(index, line): (usize, &Line)| {
        // A tolerance can match several lines; the one straight across has first claim.
        let mut candidates = (index..answer.len()).chain(0..index.min(answer.len()));
        let matches = |&other: &usize| {
            let is_the_mismatch = index == 0 && answer_keys[other] == 0;
            !is_the_mismatch && !line.cut && !answer[other].cut && compare_lines(line, &answer[other], rules).is_none()
        };
        candidates.find(matches).map_or(answer.len() + index, |other| answer_keys[other])
    };
    (output.iter().enumerate().map(key).collect(), answer_keys)
}

fn compare_lines(output: &Line, answer: &Line, rules: &Rules) -> Option<Mismatch> {
    let (mut output, mut answer) = (output.bytes, answer.bytes);
    find_mismatch(rules, &mut Window::new(&mut output), &mut Window::new(&mut answer))
}

/// A changed line, with whatever could make it look unchanged spelled out.
fn changed_text(line: Line, fault: Fault, layout: Layout) -> String {
    let bytes = match layout {
        Layout::Exact => line.bytes.strip_suffix(b"\n"),
        Layout::Lines | Layout::Free => line.bytes.lines().next(),
    };
    let text = clip(bytes.unwrap_or(line.bytes), line.focus, WIDTH);
    let text = if fault == Fault::Whitespace { text.replace(' ', "·") } else { text::with_final_spaces_dotted(&text) };
    let note = if bytes.is_none() && !line.cut { " (no newline at the end)" } else { "" };
    text + note
}

/// At most `width` characters around the byte at `focus`, made visible, with `…` at each cut.
pub fn clip(bytes: &[u8], focus: usize, width: usize) -> String {
    let starts: Vec<_> = bytes.char_indices().map(|(start, ..)| start).collect();
    let column = starts.partition_point(|&start| start < focus);
    if starts.len() <= width || column <= width / 2 {
        return text::clipped(bytes, width);
    }
    format!("…{}", text::clipped(&bytes[starts[column - width / 2]..], width))
}
