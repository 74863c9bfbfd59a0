use super::*;
use crate::model::CompareMode::{Contains, Lines, Numbers, Regex};
use crate::sandbox::Data;

/// `AC`, `WA`, or `?` if the verdict is in doubt. A line is read at each `¶` of the dialogue.
fn verdict(prompts: Prompts, mode: CompareMode, dialogue: &str, answer: &str) -> &'static str {
    let lines = dialogue.match_indices('¶').enumerate().map(|(index, (at, mark))| (at - index * mark.len()) as u64);
    let reads = Reads { lines: lines.collect(), end: None };
    let (output, answer) = (Data::Bytes(dialogue.replace('¶', "").into()), Data::Bytes(answer.into()));
    let prompted = Prompted::new(&output, &reads, prompts).unwrap();
    match prompted.compare(Comparer { mode, ignore_case: false }, &answer).unwrap() {
        CheckResult { doubt: Some(_), .. } => "?",
        checked if checked.is_accepted() => "AC",
        _ => "WA",
    }
}

#[test]
fn a_number_in_a_menu_is_no_answer() {
    let menus = ["1) Add\n2) Quit\nChoice: ", "Menu: 1 = add, 2 = quit\n> ", "Press 2 to quit\nNow\n", "[2] Quit\n\n"];
    for prompts in [Prompts::Ignore, Prompts::Inline, Prompts::Compare] {
        for (mode, answer) in [(Contains, "2"), (Numbers(None), "2"), (Regex, r"\b2\b")] {
            for menu in menus {
                for (result, right) in [("It is 2.\n", "AC"), ("2\n", "AC"), ("99\n", "WA"), ("", "WA")] {
                    for dialogue in [format!("{menu}¶{result}"), format!("Hello\n{menu}¶{result}{menu}¶Bye\n")] {
                        assert_eq!(verdict(prompts, mode, &dialogue, answer), right, "{prompts:?} {mode} {dialogue}");
                    }
                }
            }
        }
    }
}

#[test]
fn other_text_before_a_read_counts_where_it_may_be_meant() {
    for (dialogue, answer, right) in [
        ("Name: ¶1) Add\n2) Quit\n> ¶99\n", "2", "WA"),
        ("1) even\n2) odd\n> ¶odd\n", "even", "WA"),
        ("Calculator 2\nn: ¶99\n", "2", "WA"),
        ("1\n2\n3\nn: ¶", "2", "WA"),
        ("1) Add\n2) Quit\n> ¶Bye\n", "2) Quit", "AC"),
        ("Welcome!\nn: ¶4\n", "Welcome\n4", "AC"),
        ("Welcome!\nn: ¶4\n", "Welcome!", "AC"),
        ("1 2\n3 4\n> ¶1 2\n4 3\n> ¶", "1 2\n4 3", "AC"),
        ("> ¶1. milk\n2. eggs\n> ¶", "eggs", "AC"),
        ("Balance: 0\n> ¶Balance: 5\n> ¶", "0\n5", "AC"),
        ("Balance: 0\n> ¶Cannot take 5\nBalance: 0\n> ¶", "0", "?"),
        ("I tell even from odd\nn: ¶odd\n", "even", "?"),
    ] {
        assert_eq!(verdict(Prompts::Ignore, Contains, dialogue, answer), right, "{dialogue}");
    }
    assert_eq!(verdict(Prompts::Compare, Contains, "Enter a number: ¶4\n", "Enter a number"), "AC");
}

#[test]
fn inline_prompts_are_only_unfinished_lines() {
    for (dialogue, ignored, inline) in [
        ("N: ¶N: ¶6\n", "AC", "AC"),
        ("N: ¶-2\nN: ¶6\n", "AC", "WA"),
        ("Number\n¶6\n", "AC", "WA"),
        ("N: ¶N: ¶7\n", "WA", "WA"),
    ] {
        let verdicts = [Prompts::Ignore, Prompts::Inline].map(|prompts| verdict(prompts, Lines, dialogue, "6\n"));
        assert_eq!(verdicts, [ignored, inline], "{dialogue}");
    }
    assert_eq!(verdict(Prompts::Ignore, Contains, "Hello\nN: ¶", ""), "AC");
    assert_eq!(verdict(Prompts::Ignore, Contains, "Hello\nN: ¶6\n", ""), "WA");
}

#[test]
fn the_source_tells_a_prompt_from_a_label() {
    // Each program flushes nothing before it reads, and a read belongs at each `¶`.
    for (source, dialogue) in [
        (r#"int main() { cout << "N: "; cin >> n; cout << "Sum: " << n << endl; }"#, "N: ¶Sum: 4\n"),
        (r#"int main() { cin >> n; /* cout << "N: "; cin >> n; */ cout << "N: " << n; }"#, "¶N: 4"),
        (r#"int main() { std::cout << "Give one\n"; getline(cin, s); cout << s; }"#, "Give one\n¶4"),
        (r#"int main() { for (;;) { cout << "No. " << i << ' '; cin >> n; } }"#, "No. 1 ¶No. 2 ¶4"),
        (r#"int main() { do { cin >> n; if (n < 0) cout << "Again: "; } while (n < 0); }"#, "¶Again: ¶4"),
        ("#define ASK \"n = \"\nint main() { printf(ASK); scanf(\"%d\", &n); }", "n = ¶4"),
        (r#"int main() { printf("%2d. ", i); fprintf(stderr, "x"); fgets(s, 9, stdin); }"#, " 1. ¶4"),
        (r#"int ask(string s) { cout << s; cin >> n; } int main() { ask("A: "); ask("B: "); }"#, "A: ¶B: ¶4"),
        (r#"int main() { menu(); cin >> n; } void menu() { puts("1) Add"); printf("> "); }"#, "1) Add\n> ¶4"),
        (r#"class A { void main() { out.print("N? "); int n = ni(); } int ni() { in.readLine(); } }"#, "N? ¶4"),
        (r#"class A { void main() { int n = in.nextInt(); out.println("N: " + n); } }"#, "¶N: 4\n"),
        ("func main() {\nfmt.Fprint(w, \"N: \")\nfmt.Fscan(r, &n)\nfmt.Fprintln(w, n)\n}", "N: ¶4\n"),
        (r#"fn main() { print!("N{}: ", 1); let mut s = String::new(); stdin().read_line(&mut s); }"#, "N1: ¶4"),
    ] {
        let (input, output) = (Data::Bytes("1\n2\n".into()), Data::Bytes(dialogue.replace('¶', "").into()));
        let (prompts, seen) = (SourcePrompts::of([source.as_bytes()].into_iter()), Reads { lines: vec![0], end: None });
        let mut lines = Unflushed::new(&prompts, &input, &output, &seen).unwrap().possible.unwrap_or(seen).lines;
        lines.dedup();
        let mut found = dialogue.replace('¶', "");
        lines.iter().rev().for_each(|&at| found.insert(at as usize, '¶'));
        assert_eq!(found, dialogue, "{source}");
    }
}
