//! Turns the bytes of a file into text.
//!
//! The standard library does the decoding. `encoding_rs` would read the byte order mark too, but any use of its decoders
//! links the tables of every legacy encoding, which adds about 95 kB (brotli) to the wasm that an embed downloads.

use std::borrow::Cow;

use thiserror::Error;

/// The file has a NUL character, which no source, log or JSON has.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[error("this is a binary file, or text that is not saved as UTF-8")]
pub struct BinaryFile;

/// Decodes UTF-8, or UTF-16 after a byte order mark. Invalid bytes become U+FFFD, which is harmless in a comment.
///
/// The mark is dropped, as is the NUL or Ctrl-Z with which some tools end a file. Line endings are kept.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, BinaryFile> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    let mut text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            // The strict decoder is several times as quick.
            str::from_utf8(rest).map_or_else(|_| String::from_utf8_lossy(rest), Cow::Borrowed)
        }
    };
    if text.ends_with(['\0', '\x1a']) {
        text.to_mut().pop();
    }
    if text.contains('\0') { Err(BinaryFile) } else { Ok(text) }
}
