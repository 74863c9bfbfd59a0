//! What the tests share: a throwaway [`Project`], and the [`Run`] that judging in it gives.

pub mod processes;
mod project;
mod run;
pub mod settings;

use std::io::Write;
use std::path::{Path, PathBuf};

pub use project::Project;
pub use run::Run;

/// The values of `--sandbox` that work here. Under CI, one that isolates must be among them.
pub fn tiers() -> &'static [&'static str] {
    static TIERS: std::sync::OnceLock<Vec<&str>> = std::sync::OnceLock::new();
    TIERS.get_or_init(|| {
        let project = Project::with_case("", "");
        let mut tiers = vec!["namespaces", "landlock"];
        tiers.retain(|tier| {
            let run = project.run(&["--sandbox", tier, "--", "true"]);
            // A tier that starts and then misjudges is a bug, which its tests should show.
            let starts = !run.report.is_null();
            if !starts {
                announce(&format!("SKIPPED the {tier} tier: {}", run.stderr.trim()));
            }
            starts
        });
        if tiers.is_empty() {
            skip("no sandbox tier works here");
        }
        tiers.push("off");
        tiers
    })
}

/// Whether `tool` is on the `PATH`. Write `if !need("g++") { return; }`.
#[must_use]
pub fn need(tool: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).any(|folder| folder.join(tool).is_file());
    if !found {
        skip(&format!("`{tool}` is not installed"));
    }
    found
}

/// Says that the calling test cannot be run here, which under CI is a failure.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "{reason}, and CI may not skip tests");
    announce(&format!("SKIPPED {}: {reason}", std::thread::current().name().unwrap_or("a test")));
}

/// The test harness would hide what `eprintln!` prints.
fn announce(line: &str) {
    _ = writeln!(std::io::stderr(), "{line}");
}

/// The root of the repository.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}

/// The entries of a folder, sorted.
pub fn entries(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.as_ref().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

pub fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The ways in which editors save `text`, each with its name.
pub fn saved_variants(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{crlf}");
    vec![
        ("clean", text.into()),
        ("crlf", crlf.into()),
        ("bom", format!("\u{feff}{text}").into()),
        ("utf16le", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("utf16be", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("bom-crlf", marked.into()),
    ]
}

/// In Python, whether the process was forked from a server. The kernel keeps the environment that it started with.
pub const IS_FORKED: &str = "b'fork-server' in open('/proc/self/environ', 'rb').read()";
