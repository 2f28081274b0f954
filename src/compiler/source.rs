//! Source files, and positions in them.

/// A range of bytes in the files of a [`SourceMap`], which share one space of offsets.
///
/// The range is always text that the user sees at the place of use: for a token from a macro's body it is the macro's
/// invocation, and `expansion` leads to the definitions that it came through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    /// 0 outside macros.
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

#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
    /// The offset of its first byte.
    pub base: u32,
}

#[derive(Debug, Default)]
pub struct SourceMap {
    files: Vec<SourceFile>,
}

impl SourceMap {
    pub fn add(&mut self, name: &str, text: String) -> &SourceFile {
        let base = self.files.last().map_or(1, |last| last.base + last.text.len() as u32 + 1);
        self.files.push(SourceFile { name: name.to_owned(), text, base });
        &self.files[self.files.len() - 1]
    }

    pub fn files(&self) -> &[SourceFile] {
        &self.files
    }

    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        let file = self.files.iter().rfind(|file| file.base <= span.start)?;
        let before = file.text.get(..(span.start - file.base) as usize)?;
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Some(Location {
            file: &file.name,
            line: before.matches('\n').count() as u32 + 1,
            column: before[line_start..].encode_utf16().count() as u32 + 1,
        })
    }
}
