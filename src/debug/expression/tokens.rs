//! Splits an expression into tokens, with the program's macros replaced.

use super::Evaluated;
use super::functions::query_named;
use crate::source::{Source, is_word_letter};

/// With its macros replaced. It bounds every recursion over an expression.
const MAX_TOKENS: usize = 1000;
/// The most macros that one expression may use, counting each time that it does.
const MAX_REPLACEMENTS: usize = 1000;

const PAIRS: [&str; 12] = ["->", "::", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--"];

pub fn tokens(text: &str, source: &Source) -> Evaluated<Vec<String>> {
    // Each token is kept with the macros that it came through, which it must not use again.
    let mut pending: Vec<(&str, Vec<&str>)> = split(text)?.into_iter().rev().map(|token| (token, Vec::new())).collect();
    let (mut tokens, mut replacements) = (Vec::new(), 0);
    while let Some((token, mut active)) = pending.pop() {
        if tokens.len() + pending.len() >= MAX_TOKENS || replacements > MAX_REPLACEMENTS {
            return Err(format!("the expression is too long: the limit is {MAX_TOKENS} tokens"));
        }
        let is_macro = !active.contains(&token) && query_named(source.language, token).is_none();
        let definition = match source.macros.get(token).filter(|_| is_macro).map(Vec::as_slice) {
            Some([only]) if !only.starts_with('(') || pending.last().is_some_and(|next| next.0 == "(") => only,
            Some([_, _, ..]) => return Err(format!("the macro `{token}` has more than one definition")),
            _ => {
                tokens.push(token.to_owned());
                continue;
            }
        };
        let (parameters, body) =
            definition.strip_prefix('(').and_then(|it| it.split_once(')')).unwrap_or(("", definition));
        let parameters: Vec<_> = parameters.split(',').map(|it| it.trim_matches(|it| !is_word_letter(it))).collect();
        let arguments = if definition.starts_with('(') { take_arguments(&mut pending)? } else { vec![Vec::new()] };
        if arguments.len() != parameters.len() {
            return Err(format!("the macro `{token}` takes {} arguments", parameters.len()));
        }
        active.push(token);
        replacements += 1;
        for word in split(body)?.into_iter().rev() {
            match parameters.iter().position(|parameter| *parameter == word) {
                Some(index) => pending.extend(arguments[index].iter().rev().cloned()),
                None => pending.push((word, active.clone())),
            }
        }
    }
    Ok(tokens)
}

/// Takes the tokens from a `(` to its `)`. The next token is the last of `pending`.
fn take_arguments<'t, T>(pending: &mut Vec<(&'t str, T)>) -> Evaluated<Vec<Vec<(&'t str, T)>>> {
    let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
    pending.pop();
    while let Some(token) = pending.pop() {
        if depth == 0 && matches!(token.0, "," | ")") {
            arguments.push(std::mem::take(&mut current));
            if token.0 == ")" {
                return Ok(arguments);
            }
        } else {
            depth += i32::from(token.0 == "(") - i32::from(token.0 == ")");
            current.push(token);
        }
    }
    Err("a `(` has no `)`".to_owned())
}

fn split(mut text: &str) -> Evaluated<Vec<&str>> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start_matches(|letter: char| letter.is_whitespace() || letter == '\\');
        let Some(first) = text.chars().next() else { return Ok(tokens) };
        if let Some(comment) = text.strip_prefix("/*") {
            text = comment.split_once("*/").map_or("", |(_, after)| after);
            continue;
        }
        let length = match first {
            _ if text.strip_prefix('.').unwrap_or(text).starts_with(|it: char| it.is_ascii_digit()) => {
                number_length(text)
            }
            _ if is_word_letter(first) => text.find(|letter| !is_word_letter(letter)).unwrap_or(text.len()),
            '\'' => {
                let skipped = if text.starts_with("'\\") { 3 } else { 1 };
                let end = text.get(skipped..).and_then(|rest| rest.find('\''));
                end.ok_or("this character has no closing quote")? + skipped + 1
            }
            _ if PAIRS.iter().any(|pair| text.starts_with(pair)) => 2,
            _ => first.len_utf8(),
        };
        let (token, rest) = text.split_at(length);
        tokens.push(token);
        text = rest;
    }
}

fn number_length(text: &str) -> usize {
    let exponents: &[u8] = if text.starts_with("0x") || text.starts_with("0X") { b"pP" } else { b"eE" };
    let bytes = text.as_bytes();
    let belongs = |&at: &usize| match bytes[at] {
        b'+' | b'-' => exponents.contains(&bytes[at - 1]),
        byte => byte.is_ascii_alphanumeric() || byte == b'.',
    };
    (0..bytes.len()).take_while(belongs).count()
}
