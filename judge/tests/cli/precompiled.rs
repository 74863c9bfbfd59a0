//! The precompiled header changes neither what compiles nor how it behaves.

use std::path::Path;

use crate::support::{Project, Run, entries, need};

const HEADER: &str = "#include <bits/stdc++.h>\n";
/// Prints how many of the assertions were left in, and whether structures are packed.
const PROBE: &str = "struct Pair { char a; int b; };\n\
    int main() { int checked = 0; assert(++checked); std::cout << checked << ' ' << sizeof(Pair) << '\\n'; }";

fn has_precompiled_header(cache: &Path) -> bool {
    entries(cache.join("judge/builds")).iter().any(|entry| entry.join("files/bits/stdc++.h.gch").is_file())
}

#[test]
fn it_is_made_for_the_second_source_and_changes_nothing() {
    if !need("g++") {
        return;
    }
    let project = Project::new();
    let cache = project.path("cache");
    let judge = |source: &str, answer: &str| {
        project.case("1", "", answer).write("a.cpp", source);
        Run::of(project.command(&["run", "a.cpp", "--report", "a.json"]).env("XDG_CACHE_HOME", &cache))
            .with_report(project.path("a.json"))
    };
    judge(&format!("{HEADER}{PROBE}"), "1 8\n").gets("AC");
    assert!(!has_precompiled_header(&cache));
    judge(&format!("// Included twice.\r\n{HEADER}{HEADER}{PROBE}"), "1 8\n").gets("AC");
    assert!(has_precompiled_header(&cache));

    judge(&format!("#define NDEBUG\n{HEADER}{PROBE}"), "0 8\n").gets("AC");
    judge(&format!("{HEADER}#pragma pack(1)\n{PROBE}"), "1 5\n").gets("AC");
    judge("int main() { std::vector<int> never_included; }", "").gets("CE");
    judge(&format!("{HEADER}using namespace std; int count; int main() {{ count = 1; }}"), "")
        .gets("CE")
        .omits("judge/builds");
}
