//! Reads WESL's `import a::{b, c as d};` and naga_oil's `#import a::{b, c as d}` into the names that they bring into scope.

use std::ops::Range;

use super::words::Words;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// The most parts that a path may have.
pub const MAX_PATH_PARTS: usize = 64;

#[derive(Clone)]
pub struct Import {
    /// What the importing file calls it.
    pub name: String,
    pub path: Vec<String>,
    pub span: Span,
}

/// `range` holds the words between the keyword and the semicolon.
pub fn parse(words: &Words, range: Range<usize>) -> Result<Vec<Import>, Box<Diagnostic>> {
    let (mut imports, mut path) = (Vec::new(), Vec::<String>::new());
    // How much of `path` the items of each open list share.
    let mut shared = vec![0];
    let word = |at: usize| if at < range.end { words.at(at) } else { "" };
    let is_part = |at: usize| at < range.end && (words.is_name(at) || word(at).starts_with('"'));
    let error = |at: usize, message: &str| {
        let at = at.min(range.end - 1);
        Err(Box::new(Diagnostic::error(words.span(at..at + 1), message)))
    };
    let mut at = range.start;
    loop {
        if word(at) == "{" {
            shared.push(path.len());
            at += 1;
            continue;
        }
        if !is_part(at) {
            return error(at, "expected a name to import");
        } else if path.len() == MAX_PATH_PARTS {
            return error(at, &format!("the path is too long: the limit is {MAX_PATH_PARTS} parts"));
        }
        path.push(word(at).to_owned());
        if word(at + 1) == "::" {
            at += 2;
            continue;
        }
        // naga_oil still takes its first syntax, `#import module item, item`.
        if word(at + 1) != "as" && is_part(at + 1) && shared.len() == 1 && words.before(range.start - 1) == "#" {
            shared[0] = path.len();
            at += 1;
            continue;
        }
        let span = words.span(at..at + 1);
        at += if word(at + 1) == "as" && is_part(at + 2) { 2 } else { 0 };
        imports.push(Import { name: word(at).to_owned(), path: path.clone(), span });
        at += 1;
        if !matches!(word(at), "," | "}" | "") {
            return error(at, "expected ',' or the end of the import");
        }
        while matches!(word(at), "," | "}") {
            shared.pop_if(|_| word(at) == "}");
            at += 1;
        }
        if at >= range.end {
            return if shared.len() == 1 { Ok(imports) } else { error(at, "the braces of this import do not match") };
        }
        path.truncate(shared.last().copied().unwrap_or_default());
    }
}
