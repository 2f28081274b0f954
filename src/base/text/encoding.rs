//! The bytes of a file to text, whichever editor saved them.

use std::borrow::Cow;

use thiserror::Error;

/// The file is not text.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[error("this is {format}, not text{}{advice}", if advice.is_empty() { "" } else { ": " })]
pub struct BinaryFile {
    /// With its article: "a SPIR-V module".
    pub format: &'static str,
    advice: &'static str,
}

const COMPILED: &str = "give the source that it was compiled from";
const PACKED: &str = "unpack it and give the files inside";
const DOCUMENT: &str = "copy the text out of it, or save it as plain text";

/// Magic numbers, as offset, bytes, format and advice.
const FORMATS: [(usize, &[u8], &str, &str); 23] = [
    (0, b"\x03\x02\x23\x07", "a SPIR-V module", COMPILED),
    (0, b"\x07\x23\x02\x03", "a SPIR-V module", COMPILED),
    (0, b"\x7fELF", "an ELF binary", COMPILED),
    (0, b"BC\xc0\xde", "LLVM bitcode", COMPILED),
    (0, b"\xde\xc0\x17\x0b", "LLVM bitcode", COMPILED),
    (0, b"\0asm", "a WebAssembly module", COMPILED),
    (0, b"MZ\x90\0", "a Windows executable", COMPILED),
    (0, b"\xcf\xfa\xed\xfe", "a Mach-O binary", COMPILED),
    (0, b"__CLANG_OFFLOAD_BUNDLE__", "a clang offload bundle", COMPILED),
    (0, b"\x89PNG", "a PNG image", ""),
    (0, b"\xff\xd8\xff", "a JPEG image", ""),
    (0, b"GIF87a", "a GIF image", ""),
    (0, b"GIF89a", "a GIF image", ""),
    (8, b"WEBPVP8", "a WebP image", ""),
    (0, b"%PDF-", "a PDF document", DOCUMENT),
    (0, b"{\\rtf", "a Rich Text document", DOCUMENT),
    (0, b"\xd0\xcf\x11\xe0", "a Microsoft Office document", DOCUMENT),
    (0, b"PK\x03\x04", "a ZIP archive or an Office document", PACKED),
    (0, b"\x1f\x8b", "a gzip archive", PACKED),
    (0, b"\xfd7zXZ", "an xz archive", PACKED),
    (0, b"\x28\xb5\x2f\xfd", "a Zstandard archive", PACKED),
    (0, b"7z\xbc\xaf", "a 7-Zip archive", PACKED),
    (257, b"ustar\0", "a tar archive", PACKED),
];

/// Windows-1252 from 0x80 to 0x9F. Elsewhere it agrees with Latin-1.
const WINDOWS_1252: &str = "€\u{fffd}‚ƒ„…†‡ˆ‰Š‹Œ\u{fffd}Ž\u{fffd}\u{fffd}‘’“”•–—˜™š›œ\u{fffd}žŸ";

/// How much of a file the guesses about it look at.
const SAMPLE_BYTES: usize = 4096;

/// Decodes UTF-8, UTF-16 or UTF-32, with or without a byte order mark, and whatever is none of them as Windows-1252.
///
/// The mark is dropped, and so are the NULs and Ctrl-Z that some tools end a file with. Line endings are kept.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, BinaryFile> {
    let has_magic = |offset: usize, magic: &[u8]| bytes.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    if let Some(&(_, _, format, advice)) = FORMATS.iter().find(|(offset, magic, ..)| has_magic(*offset, magic)) {
        return Err(BinaryFile { format, advice });
    }
    let text = match wide_encoding(bytes) {
        Some(encoding) => Cow::Owned(trim(&encoding.decode(bytes)).to_owned()),
        None => match str::from_utf8(bytes) {
            Ok(text) => Cow::Borrowed(trim(text)),
            Err(_) => Cow::Owned(trim(&decode_legacy(bytes)).to_owned()),
        },
    };
    let is_all_zeros = text.is_empty() && bytes.len() > 4;
    if is_all_zeros || looks_binary(&text) { Err(BinaryFile { format: "a binary file", advice: "" }) } else { Ok(text) }
}

fn trim(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\x1a'])
}

/// Text has a stray control character at most; random bytes have one in ten.
fn looks_binary(text: &str) -> bool {
    let sample = &text.as_bytes()[..text.len().min(SAMPLE_BYTES)];
    let controls = sample.iter().filter(|byte| matches!(byte, 0..=8 | 14..=25 | 28..=31)).count();
    controls > 1 && controls * 50 > sample.len()
}

#[derive(Clone, Copy)]
struct Wide {
    unit_bytes: usize,
    big_endian: bool,
}

impl Wide {
    fn units(self, bytes: &[u8]) -> impl Iterator<Item = u32> {
        let push = |unit: u32, byte: &u8| unit << 8 | u32::from(*byte);
        bytes
            .chunks_exact(self.unit_bytes)
            .map(move |unit| if self.big_endian { unit.iter().fold(0, push) } else { unit.iter().rfold(0, push) })
    }

    fn decode(self, bytes: &[u8]) -> String {
        let or_replacement = |c: Option<char>| c.unwrap_or(char::REPLACEMENT_CHARACTER);
        match self.unit_bytes {
            2 => {
                char::decode_utf16(self.units(bytes).map(|unit| unit as u16)).map(|c| or_replacement(c.ok())).collect()
            }
            _ => self.units(bytes).map(|unit| or_replacement(char::from_u32(unit))).collect(),
        }
    }
}

/// Without a mark, a wide encoding shows in that much of any source or data file is ASCII.
fn wide_encoding(bytes: &[u8]) -> Option<Wide> {
    let sample = &bytes[..bytes.len().min(SAMPLE_BYTES)];
    let candidates =
        [(4, false), (4, true), (2, false), (2, true)].map(|(unit_bytes, big_endian)| Wide { unit_bytes, big_endian });
    let marked = candidates.into_iter().find(|wide| wide.units(sample).next() == Some(0xfeff));
    if marked.is_some() || !sample.contains(&0) {
        return marked;
    }
    candidates.into_iter().find(|wide| {
        let ascii = wide.units(sample).filter(|unit| matches!(unit, 9..=13 | 32..=126)).count();
        ascii > 1 && ascii * wide.unit_bytes * 3 > sample.len()
    })
}

/// Keeps what is valid UTF-8, since files get edited in more than one encoding.
fn decode_legacy(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| {
            let special = (0x80..0xa0).contains(&byte).then(|| WINDOWS_1252.chars().nth(usize::from(byte - 0x80)));
            special.flatten().unwrap_or(char::from(byte))
        }));
    }
    // In Shift-JIS, GBK and Big5 a character's second byte may be that of a backslash. At the end of a `//` comment it
    // would swallow the next line.
    let mut repaired = String::with_capacity(text.len());
    for line in text.split_inclusive(['\r', '\n']) {
        match line.trim_ascii_end().strip_suffix('\\') {
            Some(before) if before.ends_with(|c: char| !c.is_ascii() && c != '\u{a0}') => {
                repaired.extend([before, "\u{fffd}", &line[before.len() + 1..]]);
            }
            _ => repaired.push_str(line),
        }
    }
    repaired
}
