//! Names in a zip that are in no encoding that was declared. The format says that they are CP437, but old tools write
//! whichever code page the computer has.

use bstr::ByteSlice;

use super::kinds::{is_document, name_of, split};
use super::source_file::SourceFile;

/// The characters of the bytes from 128 on. `encoding_rs` lacks this code page.
const CP437: &str = "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐\
    └┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\u{a0}";
/// Where the encoding `x-user-defined` puts the byte 128.
const FIRST_UNDEFINED: u32 = 0xf780;

/// `name` was decoded as `x-user-defined`, which keeps every byte.
pub fn as_cp437(name: &str) -> String {
    let read = |kept: char| CP437.chars().nth(u32::from(kept).checked_sub(FIRST_UNDEFINED)? as usize);
    name.chars().map(|kept| read(kept).unwrap_or(kept)).collect()
}

/// Whether `source` may use the file at `path` by another reading of its name, and so would fail to find it.
pub fn may_be_missed_by(path: &str, is_code: bool, source: &SourceFile) -> bool {
    let name = name_of(path);
    let (stem, extension) = split(name);
    if name.is_ascii() || is_document(path) || source.path == path || source.bytes.contains_str(stem) {
        return false;
    }
    let ending = format!(".{extension}");
    let names_one_like_it = source.bytes.lines().any(|line| !line.is_ascii() && line.contains_str(&ending));
    names_one_like_it || (is_code && source.mentions().iter().any(|word| !word.is_ascii()))
}
