//! Source files, and positions in them.
//!
//! A [`SourceMap`] lays its files end to end in one space of offsets, so a [`Span`] needs no file id. The map also
//! records each use of a macro, so that a diagnostic can show the definitions that a token came through.
//!
//! A *derived* file is text that the compiler put together from other files, such as linked WGSL. The map follows a span
//! in it back to what the user wrote, so nobody is shown a position in a derived file.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::transfer::{Decode, Encode};

/// Columns count UTF-16 units. A line can be as long as the file, so the count is cached at every multiple of this.
const BLOCK_BYTES: usize = 128;

/// A range of bytes in the files of a [`SourceMap`], which share one space of offsets.
///
/// The range is always text that the user sees at the place of use: for a token from a macro's body it is the macro's
/// invocation, and `expansion` leads to the definitions that it came through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Encode, Decode)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    /// Identifies the token of a macro's body, in one use of the macro, that this text came from. 0 outside macros.
    pub expansion: u32,
}

impl Span {
    /// For code that the user did not write. No file has offset 0.
    pub const NONE: Span = Span { start: 0, end: 0, expansion: 0 };

    pub fn is_none(self) -> bool {
        self.start == 0
    }

    /// From the start of `self` to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: self.end.max(last.end), ..self }
    }
}

/// Lines and columns count from 1, and columns count UTF-16 units, as editors on the web do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, Encode, Decode)]
pub struct SourceFile {
    pub name: String,
    pub text: Arc<str>,
    /// The offset of the file's first byte among all the files.
    pub base: u32,
    /// The `#include` that first read it, or [`Span::NONE`].
    pub included_from: Span,
    /// Built on first use, since most files are never pointed at.
    #[borsh(skip)]
    line_starts: OnceLock<Vec<u32>>,
    /// By block of [`BLOCK_BYTES`], the UTF-16 units before it.
    #[borsh(skip)]
    block_units: OnceLock<Vec<u32>>,
    /// In order of offset.
    renumberings: Vec<Renumbering>,
    /// Empty unless the file is derived. In order of offset, from 0.
    pieces: Vec<Piece>,
}

/// A stretch of a derived file, which lasts until the next one.
#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct Piece {
    /// Its offset in the derived file's text.
    pub at: u32,
    pub origin: Span,
    /// Whether it is the text of `origin`, byte for byte. If not, it stands for that text as a whole.
    pub is_copy: bool,
}

/// The effect of a `#line` directive.
#[derive(Clone, Debug, Encode, Decode)]
struct Renumbering {
    /// The index of the directive's last line.
    after: usize,
    line: u32,
    file: Option<Arc<str>>,
}

/// One use of a macro. Its tokens' [`Span::expansion`] count up from `first`, one for each token of the definition.
#[derive(Clone, Copy, Debug, Encode, Decode)]
struct Expansion {
    first: u32,
    /// The index in `definitions` of the macro's name, which the tokens of its body follow.
    definition: u32,
    /// The [`Span::expansion`] of the name that invoked it.
    parent: u32,
    /// Where that name starts.
    at: u32,
}

#[derive(Clone, Debug, Default, Encode, Decode)]
pub struct SourceMap {
    files: Vec<SourceFile>,
    /// The start and end of each macro's name, each followed by those of the tokens in its body.
    definitions: Vec<(u32, u32)>,
    expansions: Vec<Expansion>,
    /// The last [`Span::expansion`] that has been given out.
    expanded_tokens: u32,
}

impl SourceFile {
    /// The span of these bytes of the text.
    pub fn span(&self, bytes: Range<usize>) -> Span {
        Span { start: self.base + bytes.start as u32, end: self.base + bytes.end as u32, expansion: 0 }
    }

    /// The text that `offset` of a derived file came from: one byte of a copy, or all that was replaced.
    fn origin_of_byte(&self, offset: u32) -> Option<Span> {
        let at = offset - self.base;
        let piece = self.pieces[..self.pieces.partition_point(|piece| piece.at <= at)].last()?;
        let start = piece.origin.start + (at - piece.at);
        Some(if piece.is_copy { Span { start, end: start + 1, ..piece.origin } } else { piece.origin })
    }

    /// Lines end with LF, CRLF or CR.
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let (bytes, mut starts) = (self.text.as_bytes(), vec![0]);
            for next in 1..bytes.len() + 1 {
                let byte = bytes[next - 1];
                if byte <= b'\r' && (byte == b'\n' || (byte == b'\r' && bytes.get(next) != Some(&b'\n'))) {
                    starts.push(next as u32);
                }
            }
            starts
        })
    }

    fn units_between(&self, start: usize, end: usize) -> u32 {
        match &self.text.as_bytes()[start..end] {
            short if short.len() <= BLOCK_BYTES => utf16_units(short),
            _ => self.units_before(end) - self.units_before(start),
        }
    }

    /// The UTF-16 units before byte `at`.
    fn units_before(&self, at: usize) -> u32 {
        let bytes = self.text.as_bytes();
        let starts = self.block_units.get_or_init(|| {
            let mut starts = vec![0];
            bytes.chunks(BLOCK_BYTES).for_each(|block| starts.push(starts[starts.len() - 1] + utf16_units(block)));
            starts
        });
        starts[at / BLOCK_BYTES] + utf16_units(&bytes[at - at % BLOCK_BYTES..at])
    }

    fn line_index(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset - self.base) - 1
    }

    /// The name and line number that `#line` gives to the line at `index`.
    fn presumed(&self, index: usize) -> (&str, u32) {
        let earlier = &self.renumberings[..self.renumberings.partition_point(|directive| directive.after < index)];
        let Some(directive) = earlier.last() else { return (&self.name, index as u32 + 1) };
        let lines_between = (index - directive.after - 1) as u32;
        (directive.file.as_deref().unwrap_or(&self.name), directive.line.saturating_add(lines_between))
    }
}

/// Each character counts at its first byte, so `utf8` may start or end within one.
fn utf16_units(utf8: &[u8]) -> u32 {
    if utf8.is_ascii() {
        return utf8.len() as u32;
    }
    let units = |byte: &u8| match byte {
        0x80..=0xbf => 0, // Continues a character.
        0xf0.. => 2,      // Starts one that needs a surrogate pair.
        _ => 1,
    };
    utf8.iter().map(units).sum()
}

impl SourceMap {
    pub fn add(&mut self, name: &str, text: impl Into<Arc<str>>) -> &SourceFile {
        self.add_header(name, text.into(), Span::NONE)
    }

    pub(super) fn add_header(&mut self, name: &str, text: Arc<str>, included_from: Span) -> &SourceFile {
        let base = self.files.last().map_or(1, |last| last.base + last.text.len() as u32 + 1);
        self.files.push(SourceFile {
            name: name.to_owned(),
            text,
            base,
            included_from,
            line_starts: OnceLock::new(),
            block_units: OnceLock::new(),
            renumberings: Vec::new(),
            pieces: Vec::new(),
        });
        &self.files[self.files.len() - 1]
    }

    /// Gives the new file's index.
    pub(super) fn add_derived(&mut self, name: &str, text: Arc<str>, pieces: Vec<Piece>) -> usize {
        let index = self.files.len();
        self.add_header(name, text, Span::NONE);
        self.files[index].pieces = pieces;
        index
    }

    /// `span`, in a file that the user wrote. If its two ends came from places that are apart, the start counts.
    pub fn origin(&self, mut span: Span) -> Span {
        while let Some(file) = self.file_at(span.start)
            && let Some(first) = file.origin_of_byte(span.start)
        {
            let last = if span.end > span.start { file.origin_of_byte(span.end - 1) } else { None };
            let end = match last {
                Some(last) if self.file_index(last.start) == self.file_index(first.start) => last.end.max(first.end),
                Some(_) => first.end,
                None => first.start,
            };
            span = Span { start: first.start, end, expansion: span.expansion.max(first.expansion) };
        }
        span
    }

    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    fn file_index(&self, offset: u32) -> Option<usize> {
        self.files.partition_point(|file| file.base <= offset).checked_sub(1)
    }

    pub fn file_at(&self, offset: u32) -> Option<&SourceFile> {
        Some(&self.files[self.file_index(offset)?])
    }

    /// Where `span` starts in the text that the user gave, whatever `#line` says, so that an editor can mark it.
    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        let span = self.origin(span);
        let file = self.file_at(span.start)?;
        let (index, at) = (file.line_index(span.start), (span.start - file.base) as usize);
        let column = || file.units_between(file.line_starts()[index] as usize, at) + 1;
        file.text.is_char_boundary(at).then(|| Location { file: &file.name, line: index as u32 + 1, column: column() })
    }

    /// The file and line of [`SourceMap::locate`].
    pub fn line(&self, span: Span) -> Option<(&str, u32)> {
        let span = self.origin(span);
        self.file_at(span.start).map(|file| (file.name.as_str(), file.line_index(span.start) as u32 + 1))
    }

    /// The `#include`s that lead to `span`, innermost first.
    pub fn include_chain(&self, span: Span) -> impl Iterator<Item = Span> {
        let includer =
            |span: &Span| Some(self.origin(self.file_at(span.start)?.included_from)).filter(|from| !from.is_none());
        std::iter::successors(includer(&self.origin(span)), includer)
    }

    /// The place just past `span`.
    pub fn locate_end(&self, span: Span) -> Option<Location<'_>> {
        let span = self.origin(span);
        self.locate(Span { start: span.start + self.text(span).len() as u32, ..span })
    }

    /// The text that `span` covers in the file where it starts.
    pub fn text(&self, span: Span) -> &str {
        let span = self.origin(span);
        let text = self.file_at(span.start).and_then(|file| {
            let end = (span.end.max(span.start) - file.base) as usize;
            file.text.get((span.start - file.base) as usize..end.min(file.text.len()))
        });
        text.unwrap_or_default()
    }

    /// The line where `span` starts, without its ending, split at that place.
    pub fn line_around(&self, span: Span) -> Option<(&str, &str)> {
        let span = self.origin(span);
        let file = self.file_at(span.start)?;
        let (starts, index) = (file.line_starts(), file.line_index(span.start));
        let end = starts.get(index + 1).map_or(file.text.len(), |&next| next as usize);
        let line = &file.text[starts[index] as usize..end];
        let (before, after) = line.split_at_checked((span.start - file.base - starts[index]) as usize)?;
        Some((before, after.trim_end_matches(['\r', '\n'])))
    }

    /// The macros that `span` came through, outermost first: each one's name, and the place in its definition.
    /// Predefined macros have no such place, and are left out.
    pub fn macro_chain(&self, span: Span) -> Vec<(&str, Span)> {
        let defined_at = |index: u32| {
            let (start, end) = self.definitions[index as usize];
            Span { start, end, expansion: 0 }
        };
        let mut chain = Vec::new();
        let mut id = self.origin(span).expansion;
        while let Some(index) = self.expansions.partition_point(|expansion| expansion.first <= id).checked_sub(1) {
            let Expansion { first, definition, parent, .. } = self.expansions[index];
            chain.push((self.text(defined_at(definition)), defined_at(definition + 1 + id - first)));
            id = parent;
        }
        chain.reverse();
        chain
    }

    /// The definition of each macro that has been used, from its name to the end of its body.
    pub fn used_macros(&self) -> impl Iterator<Item = Span> {
        let ends = self.expansions.iter().skip(1).map(|next| next.first).chain([self.expanded_tokens + 1]);
        self.expansions.iter().zip(ends).map(|(&Expansion { first, definition, .. }, end)| {
            let [name, last] = [definition, definition + end - first].map(|index| self.definitions[index as usize]);
            Span { start: name.0, end: last.1, expansion: 0 }
        })
    }

    /// Each use of a macro that the source defines: an empty span where its name starts, and that name in the definition.
    pub fn macro_uses(&self) -> impl Iterator<Item = (Span, Span)> {
        self.expansions.iter().map(|&Expansion { definition, parent, at, .. }| {
            let (start, end) = self.definitions[definition as usize];
            (Span { start: at, end: at, expansion: parent }, Span { start, end, expansion: 0 })
        })
    }

    /// Records where a macro's name and then each token of its body are, for [`SourceMap::add_expansion`].
    pub(super) fn add_definition(&mut self, spans: impl Iterator<Item = Span>) -> u32 {
        let definition = self.definitions.len() as u32;
        self.definitions.extend(spans.map(|span| (span.start, span.end)));
        definition
    }

    /// Records a use of a macro, whose body has `length` tokens, by the name at `name`. Returns the [`Span::expansion`]
    /// for the body's first token.
    pub(super) fn add_expansion(&mut self, definition: u32, length: u32, name: Span) -> u32 {
        let first = self.expanded_tokens + 1;
        self.expanded_tokens += length;
        self.expansions.push(Expansion { first, definition, parent: name.expansion, at: name.start });
        first
    }

    /// Records a `#line` directive at offset `at`, which gives the next line a new number and perhaps a new file name.
    pub(super) fn renumber(&mut self, at: u32, line: u32, name: Option<Arc<str>>) {
        let Some(index) = self.file_index(at) else { return };
        let file = &mut self.files[index];
        let after = file.line_index(at);
        // A header that is included again repeats its directives.
        if file.renumberings.last().is_none_or(|last| last.after < after) {
            let name = name.or_else(|| file.renumberings.last()?.file.clone());
            file.renumberings.push(Renumbering { after, line, file: name });
        }
    }

    /// `__FILE__` and `__LINE__` at offset `at`.
    pub(super) fn presumed(&self, at: u32) -> Option<(&str, u32)> {
        self.file_at(at).map(|file| file.presumed(file.line_index(at)))
    }
}
