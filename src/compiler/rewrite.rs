//! Builds a derived file, and records where each piece of it came from.

use std::ops::Range;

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

    /// `text` stands for `origin`.
    pub fn replace(&mut self, text: &str, origin: Span) {
        self.push(text, origin, false);
    }

    /// Adds these bytes of another derived text, which keep their origins.
    pub fn extend_from(&mut self, other: &Self, bytes: Range<usize>) {
        let mut at = bytes.start;
        while at < bytes.end {
            let next = other.pieces.partition_point(|piece| piece.at as usize <= at);
            let end = other.pieces.get(next).map_or(bytes.end, |piece| bytes.end.min(piece.at as usize));
            self.push(&other.text[at..end], other.origin_of(at..end), other.pieces[next - 1].is_copy);
            at = end;
        }
    }

    /// Where these bytes came from, as far as the piece that they start in goes.
    pub fn origin_of(&self, bytes: Range<usize>) -> Span {
        let earlier = &self.pieces[..self.pieces.partition_point(|piece| piece.at as usize <= bytes.start)];
        match earlier.last() {
            Some(&Piece { at, origin, is_copy: true }) => {
                let [start, end] =
                    [bytes.start, bytes.end].map(|offset| origin.end.min(origin.start + offset as u32 - at));
                Span { start, end, ..origin }
            }
            piece => piece.map_or(Span::NONE, |piece| piece.origin),
        }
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
