//! 50 different C++ sources that include `bits/stdc++.h`, measured once.
//!
//! `judge grade -j 1` starts with an empty cache, builds them and runs each on one A+B case. The baseline only
//! compiles them, one after the other, with the command in the judge's table of languages. Each source is a
//! short contest solution in kind: it uses streams, a vector, a map and a sort.

use crate::measure::{Row, sized, time};
use crate::workshop::{Verdict, Workshop};

const LANGUAGES: &str = include_str!("../../src/language/languages.toml");

fn source(student: usize) -> String {
    format!(
        r#"#include <bits/stdc++.h>
using namespace std;
int main() {{
    vector<long long> terms;
    for (long long term; cin >> term;) terms.push_back(term + {student});
    sort(terms.begin(), terms.end());
    map<long long, int> counts;
    for (long long term : terms) counts[term]++;
    long long sum = 0;
    for (auto [term, count] : counts) sum += (term - {student}) * count;
    cout << sum << '\n';
}}
"#
    )
}

pub fn rows() -> Vec<Row> {
    let workshop = Workshop::with_sums(1);
    let students = sized(50);
    let file = |student| format!("class/sample-student-{student}.cpp");
    (1..=students).for_each(|student| workshop.write(&file(student), source(student)));

    let languages: toml::Table = LANGUAGES.parse().unwrap();
    let words: Vec<String> = languages["cpp"]["compile"].clone().try_into().unwrap();
    let compile = |student| {
        let arguments = words[1..].iter().map(|word| word.replace("{sources}", &file(student)));
        assert!(workshop.command(&words[0]).args(arguments).status().unwrap().success(), "cannot run {words:?}");
    };
    // Neither side should be the one that reads the compiler and its headers from the disk.
    compile(1);
    let judged = time(|| workshop.audit_judge(&["grade", "class", "-j", "1"], Verdict::Accepted, students));
    let plain = time(|| (1..=students).for_each(compile));
    vec![Row::speed_up(
        format!("{students} C++ sources, cold cache, against compiling each plainly"),
        judged,
        plain,
        3.0,
    )]
}
