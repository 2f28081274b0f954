//! Builds a derived file, and records where each piece of it came from.

use std::ops::Range;

use super::words::Words;
use crate::preprocess::limits::MAX_SOURCE_BYTES;
use crate::source::{Piece, Span};

#[derive(Default)]
pub struct Rewrite {
    pub text: String,
    pub pieces: Vec<Piece>,
    /// What did not fit in [`MAX_SOURCE_BYTES`]. Nothing is added after it.
    pub overflow: Option<Span>,
}

impl Rewrite {
    /// `text` is that of `origin`.
    pub fn copy(&mut self, text: &str, origin: Span) {
        self.push(text, origin, true);
    }

    pub fn copy_bytes(&mut self, words: &Words, bytes: Range<usize>) {
        self.copy(&words.text[bytes.clone()], words.span_of_bytes(bytes));
    }

    /// `text` stands for `origin`.
    pub fn replace(&mut self, text: &str, origin: Span) {
        self.push(text, origin, false);
    }

    /// Copies `bytes`, but for `edits`, which lie within them in order.
    pub fn copy_edited(&mut self, words: &Words, bytes: Range<usize>, edits: &[(Range<usize>, &str)]) {
        let mut done = bytes.start;
        for (replaced, text) in edits {
            self.copy_bytes(words, done..replaced.start);
            self.replace(text, words.span_of_bytes(replaced.clone()));
            done = replaced.end;
        }
        self.copy_bytes(words, done..bytes.end);
    }

    fn push(&mut self, text: &str, origin: Span, is_copy: bool) {
        if self.overflow.is_some() || self.text.len() + text.len() > MAX_SOURCE_BYTES {
            self.overflow = self.overflow.or(Some(origin));
            return;
        }
        match self.pieces.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if is_copy && last.is_copy && last.origin.end == origin.start => last.origin.end = origin.end,
            _ => self.pieces.push(Piece { at: self.text.len() as u32, origin, is_copy }),
        }
        self.text.push_str(text);
    }
}
