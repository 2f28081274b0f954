//! What slides, web pages, chats and terminals do to text that is copied from them.

/// From an ASCII character to its full-width form, which Chinese and Japanese keyboards type.
const FULL_WIDTH_OFFSET: u32 = 0xfee0;

/// Whether `c` is any of Unicode's spaces, or has no width.
pub fn is_unusual_space(c: char) -> bool {
    c.is_whitespace() || is_invisible(c)
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// If `c` looks like an ASCII character, the name of `c` and the character that was meant: `“` is a curly quote for `"`.
pub fn imitated_ascii(c: char) -> Option<(&'static str, char)> {
    Some(match c {
        '“' | '”' | '„' | '″' | '«' | '»' => ("curly quote", '"'),
        '‘' | '’' | '‚' | '′' | '´' => ("curly quote", '\''),
        '\u{2010}'..='\u{2015}' => ("typographic dash", '-'),
        '−' => ("typographic minus sign", '-'),
        '×' | '∗' => ("multiplication sign", '*'),
        '÷' | '∕' => ("division sign", '/'),
        '∼' | '˜' => ("typographic tilde", '~'),
        '\u{37e}' => ("Greek question mark", ';'),
        '\u{ff01}'..='\u{ff5e}' => ("full-width character", char::from((c as u32 - FULL_WIDTH_OFFSET) as u8)),
        _ => return None,
    })
}

/// The name and code point of `c`, if pasting probably put it there: "non-breaking space (U+00A0)".
pub fn artefact(c: char) -> Option<String> {
    let name = match c {
        '\x1b' => "terminal's colour code".to_owned(),
        '\u{a0}' | '\u{202f}' => "non-breaking space".to_owned(),
        _ if is_invisible(c) => "zero-width character".to_owned(),
        _ if c.is_whitespace() && !c.is_ascii() => "Unicode space".to_owned(),
        _ => format!("{} {c}", imitated_ascii(c)?.0),
    };
    Some(format!("{name} (U+{:04X})", c as u32))
}

/// A program's output as it was printed: without colours, and with plain spaces, quotes and line endings.
pub fn plain_output(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text.chars().peekable();
    while let Some(c) = rest.next() {
        match c {
            // A colour code runs from the escape character to the next letter.
            '\x1b' => _ = rest.find(|c| c.is_ascii_alphabetic() || *c == '\n'),
            '\r' if rest.peek() == Some(&'\n') => {}
            '\r' => plain.push('\n'),
            _ if c.is_ascii() => plain.push(c),
            _ if is_invisible(c) => {}
            _ if c.is_whitespace() => plain.push(' '),
            _ => plain.push(imitated_ascii(c).map_or(c, |(_, ascii)| ascii)),
        }
    }
    plain
}

/// Why `text` is not JSON: the reader's `error`, and the likely cause if there is one.
pub fn json_fault(text: &str, error: &serde_json::Error) -> String {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
    let cause = match rest.chars().next() {
        _ if text.trim_start().starts_with(|c: char| c.is_ascii_digit()) && text.contains('{') => {
            "the lines begin with line numbers".to_owned()
        }
        _ if error.is_eof() => return error.to_string(),
        Some('`') => "there is a Markdown code fence".to_owned(),
        Some('/' | '#') => "JSON has no comments".to_owned(),
        _ if rest.starts_with("NaN") || rest.starts_with("Inf") => "NaN and Infinity need quotes".to_owned(),
        Some(c) if let Some(name) = artefact(c) => format!("there is a {name}"),
        _ => return error.to_string(),
    };
    format!("{error}; {cause}")
}
