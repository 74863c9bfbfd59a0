use std::io::{Cursor, Write};
use std::os::unix::fs::PermissionsExt;

use bstr::ByteSlice;
use tempfile::TempDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

/// Entries are `(name, content)`. A content that starts with `->` makes a link, and `#!` an executable.
fn zip_of(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        let options = SimpleFileOptions::default().unix_permissions(if content.starts_with("#!") { 0o700 } else { 0 });
        match content.strip_prefix("->") {
            Some(target) => writer.add_symlink(name, target, options).unwrap(),
            None => {
                writer.start_file(name, options).unwrap();
                writer.write_all(content.as_bytes()).unwrap();
            }
        }
    }
    writer.finish().unwrap().into_inner()
}

/// Unpacks into the folder `out`, and checks that nothing appears beside it.
fn unpacked(zip: &[u8], options: Options) -> Result<TempDir> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.zip"), zip).unwrap();
    let result = unpack(&folder.path().join("a.zip"), &folder.path().join("out"), options);
    assert!(
        folder
            .path()
            .read_dir()
            .unwrap()
            .flatten()
            .all(|entry| ["a.zip", "out"].map(Some).contains(&entry.file_name().to_str()))
    );
    result.map(|()| folder)
}

#[track_caller]
fn assert_refused(zip: &[u8], options: Options, cause: &str) {
    let error = unpacked(zip, options).unwrap_err().to_string();
    assert!(error.contains("a.zip") && error.contains(cause), "{error}");
}

#[test]
fn files_are_readable_and_keep_the_executable_bit() {
    let folder = unpacked(&zip_of(&[("/a\\b/run", "#!"), ("a/", ""), ("a/text", "x")]), Options::default()).unwrap();
    let mode = |name| folder.path().join(name).metadata().unwrap().permissions().mode() & 0o700;
    assert_eq!([mode("out/a/b/run"), mode("out/a/text")], [0o700, 0o600]);
}

#[test]
fn nothing_is_written_outside_or_twice() {
    assert_refused(&zip_of(&[("../x", "")]), Options::default(), "leads out");
    assert_refused(&zip_of(&[("a\\..\\..\\x", "")]), Options::default(), "leads out");
    assert_refused(&zip_of(&[("up", "->.."), ("up/x", "")]), Options::default(), "up: File exists");
    assert_refused(&zip_of(&[("up", "->.."), ("up/x", "->.")]), Options::default(), "up: File exists");
    assert_refused(&zip_of(&[("a/x", "1"), ("a\\x", "2")]), Options::default(), "File exists");
    assert_refused(&zip_of(&[("one", "1"), ("two", "2")]).replace("two", "one"), Options::default(), "same name");
}

#[test]
fn links_are_kept_only_if_inside() {
    let inside = zip_of(&[("b/link", "->../a/text"), ("a/text", "x")]);
    assert_eq!(fs::read(unpacked(&inside, Options::default()).unwrap().path().join("out/b/link")).unwrap(), b"x");
    for target in ["->../a.zip", "->/", "->here/..", "->gone", "->link"] {
        assert_refused(&zip_of(&[("link", target), ("here", "->.")]), Options::default(), "not in the archive");
    }
}

#[test]
fn limits_hold_exactly() {
    let zip = zip_of(&[("a/b/one", &"1".repeat(600)), ("two", &"2".repeat(424))]);
    let just = Options { most_bytes: ByteSize::kib(1), most_entries: 4, most_depth: 3, ..Options::default() };
    unpacked(&zip, just).unwrap();
    assert_refused(&zip, Options { most_bytes: ByteSize(1023), ..just }, "at most 1023 B");
    assert_refused(&zip, Options { most_entries: 3, ..just }, "at most 3 files");
    assert_refused(&zip, Options { most_depth: 2, ..just }, "2 folders deep");
}

#[test]
fn names_are_decoded_before_they_are_split() {
    // In Shift JIS, the second byte of this letter is a backslash.
    let zip = zip_of(&[("@@/old", ""), ("é", "")]).replace("@@", b"\x95\x5c");
    assert_refused(&zip, Options::default(), "--encoding");
    let folder = unpacked(&zip, Options { encoding: encoding_rs::SHIFT_JIS, ..Options::default() }).unwrap();
    assert!(folder.path().join("out/表/old").is_file() && folder.path().join("out/é").is_file());
}

#[test]
fn damage_is_an_error() {
    let zip = zip_of(&[("text", "some text")]);
    assert_refused(&zip[..zip.len() / 2], Options::default(), "damaged");
    for index in 0..zip.len() {
        let mut damaged = zip.clone();
        damaged[index] ^= 0x55;
        let content = unpacked(&damaged, Options::default()).map(|folder| fs::read(folder.path().join("out/text")));
        assert!(!matches!(content, Ok(Ok(content)) if content != b"some text"), "byte {index}");
    }
}
