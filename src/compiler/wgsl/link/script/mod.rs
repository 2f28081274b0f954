//! Takes a shader out of JavaScript, TypeScript or a web page. A shader is a string with `@compute`, as the script's
//! constants put it together, or the text of a `<script>` whose type names WGSL.

mod calls;
mod evaluate;
mod members;
mod names;
mod tokens;
mod value;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use self::evaluate::{Evaluator, MAX_STEPS};
use self::names::Script;
use self::tokens::Kind;
use self::value::{Part, Text, Value};
use super::{Linker, Values};
use crate::compile::is_page;
use crate::embedded;
use crate::rewrite::Rewrite;
use crate::source::SourceFile;
use clscope_base::sort::sort_by_key;

struct Found {
    name: String,
    bytes: Range<usize>,
    text: Text,
    /// A call such as `.replace(…)` that the script makes on it.
    changed_by: Option<Range<usize>>,
}

/// The opening tag and the bytes of the content of each `<script>`.
fn script_elements(page: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let tag = at + page[at..].find("<script")?;
        let start = tag + page[tag..].find('>')? + 1;
        at = page[start..].find("</script").map_or(page.len(), |length| start + length);
        Some((&page[tag..start], start..at))
    })
}

fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    tag.split_once(&format!(" {name}="))?.1.trim_start_matches(['"', '\'']).split(['"', '\'', ' ', '>']).next()
}

/// The shaders in order of position. `None` if the script is too much work.
fn find_shaders(file: &SourceFile, values: &Values) -> Option<Vec<Found>> {
    let (mut found, mut tokens) = (Vec::new(), Vec::new());
    if is_page(&file.name, &file.text) {
        for (tag, bytes) in script_elements(&file.text) {
            let kind = attribute(tag, "type").unwrap_or("module");
            if kind == "module" || kind.ends_with("script") {
                tokens = tokens::scan(&file.text, bytes, tokens);
            } else if file.text[bytes.clone()].contains("@compute") {
                let text = Text { parts: vec![Part::Literal(bytes.clone(), false)], entry_literals: Vec::new() };
                let name = attribute(tag, "id").unwrap_or("shader").to_owned();
                found.push(Found { name, bytes, text, changed_by: None });
            }
        }
    } else {
        tokens = tokens::scan(&file.text, 0..file.text.len(), tokens);
    }
    let script = Script::new(&file.text, tokens);
    let mut evaluator = Evaluator::new(&script, values);
    find_strings(&mut evaluator, &mut found);
    find_replacements(&script, &mut found);
    sort_by_key(&mut found, |shader| shader.bytes.start);
    (evaluator.steps <= MAX_STEPS).then_some(found)
}

fn find_strings(evaluator: &mut Evaluator, found: &mut Vec<Found>) {
    let (script, mut at) = (evaluator.script, 0);
    while at < script.tokens.len() && evaluator.steps <= MAX_STEPS {
        let is_literal = matches!(script.kind(at), Some(Kind::String | Kind::TemplateStart));
        let starts_value =
            matches!(script.before(at), "=" | "+=" | ":" | "(" | "," | "[" | "?" | "=>" | "return" | "default");
        let mut end = at;
        let mut value = (is_literal || starts_value).then(|| evaluator.expression(&mut end));
        // What the script goes on to do with a string, such as `.replace(…)`, is left out.
        if is_literal && !matches!(value, Some(Value::Text(_))) {
            (value, end) = (Some(evaluator.literal(at)), script.skip(at));
        }
        // A name or a path only repeats a shader that is found where it is written.
        let is_written_here = || (at..end).any(|at| script.kind(at) != Some(Kind::Name) && script.at(at) != ".");
        match value {
            Some(Value::Text(text)) if !text.entry_literals.is_empty() && is_written_here() => {
                found.push(Found {
                    name: name_before(script, at),
                    bytes: evaluator.bytes(at..end),
                    text: (*text).clone(),
                    changed_by: None,
                });
                at = end;
            }
            Some(Value::Text(_)) if is_literal => at = end,
            _ => at += 1,
        }
    }
}

/// Notes each `.replace(…)` and `.replaceAll(…)` that follows a shader's text or its name.
fn find_replacements(script: &Script, found: &mut [Found]) {
    let (mut by_end, mut by_name) = (FxHashMap::default(), FxHashMap::default());
    for at in 2..script.tokens.len() {
        if matches!(script.at(at), "replace" | "replaceAll") && script.before(at) == "." {
            by_end.insert(script.tokens[at - 2].bytes.end, at);
            by_name.insert(script.at(at - 2), at);
        }
    }
    for shader in found {
        let call = by_end.get(&shader.bytes.end).or(by_name.get(shader.name.as_str()));
        shader.changed_by = call.map(|&at| script.tokens[at].bytes.clone());
    }
}

/// The name of the property, constant or function that the expression at `start` belongs to.
fn name_before(script: &Script, start: usize) -> String {
    let key = start.wrapping_sub(2);
    let is_property = script.before(start) == ":" && matches!(script.before(key), "{" | ",");
    if is_property && script.kind(key) == Some(Kind::Name) && !matches!(script.at(key), "code" | "source") {
        return script.at(key).to_owned();
    }
    let mut at = start;
    for _ in 0..256 {
        let Some(previous) = script.tokens.get(at.wrapping_sub(1)) else { break };
        at = match script.at(at - 1) {
            // An earlier statement has another thing's name, so go on from the enclosing bracket.
            ";" | ")" | "]" | "}" => previous.parent.unwrap_or_default(),
            "`" if previous.kind == Kind::TemplateEnd => previous.parent.unwrap_or_default(),
            "const" | "let" | "var" | "function" if script.kind(at) == Some(Kind::Name) => {
                return script.at(at).to_owned();
            }
            _ => at - 1,
        };
    }
    "shader".to_owned()
}

impl Linker<'_> {
    /// Gives the index of the chosen shader's text. By default that is the first which is no part of another.
    pub(super) fn extract(&mut self, values: &Values) -> Option<usize> {
        let file = self.sources.files()[0].clone();
        let Some(found) = find_shaders(&file, values) else {
            self.diagnostics.push(embedded::too_much_work(MAX_STEPS));
            return None;
        };
        let named = found.iter().map(|shader| (shader.name.clone(), file.span(shader.bytes.clone()))).collect();
        let (usual, shaders, diagnostics) = (first_whole(&found), &mut self.shaders, &mut self.diagnostics);
        let shader = &found[embedded::choose(named, usual, self.options, &embedded::WGSL, shaders, diagnostics)?];
        if let Some(call) = &shader.changed_by {
            let warning = embedded::changed_by_script(file.span(call.clone()));
            self.diagnostics.push(warning.with_hint("write the value as ${NAME} in the shader, or give it with -D"));
        }
        let text = self.write(&file, &shader.text)?;
        self.add(text, 0)
    }

    fn write(&mut self, file: &SourceFile, shader: &Text) -> Option<Rewrite> {
        let (mut text, mut missing) = (Rewrite::default(), FxHashSet::default());
        for part in &shader.parts {
            match part {
                _ if text.overflow.is_some() => break,
                Part::Literal(bytes, true) => unescape(file, bytes.clone(), &mut text),
                Part::Literal(bytes, false) => text.copy(&file.text[bytes.clone()], file.span(bytes.clone())),
                Part::Computed(value, bytes) => text.replace(value, file.span(bytes.clone())),
                // A comment may mention what only the running script knows.
                Part::Unknown(..) if ends_in_comment(&text.text) => {}
                Part::Unknown(name, _) if !missing.insert(name) => {}
                Part::Unknown(name, bytes) => self
                    .diagnostics
                    .push(embedded::no_value(name.as_deref().unwrap_or_default(), file.span(bytes.clone()))),
            }
        }
        missing.is_empty().then_some(text)
    }
}

fn ends_in_comment(text: &str) -> bool {
    let end = &text[text.floor_char_boundary(text.len().saturating_sub(256))..];
    end.rsplit('\n').next().is_some_and(|line| line.contains("//"))
}

/// The first shader whose `@compute` is not also in one with more parts.
fn first_whole(found: &[Found]) -> Option<usize> {
    let mut longest = FxHashMap::<usize, usize>::default();
    for Found { text, .. } in found {
        for &literal in &text.entry_literals {
            longest.entry(literal).and_modify(|most| *most = text.parts.len().max(*most)).or_insert(text.parts.len());
        }
    }
    let is_whole = |Found { text, .. }: &Found| text.entry_literals.iter().all(|it| longest[it] == text.parts.len());
    found.iter().position(is_whole)
}

/// Writes the characters that the inside of a literal stands for.
fn unescape(file: &SourceFile, bytes: Range<usize>, text: &mut Rewrite) {
    let mut at = bytes.start;
    while let Some(slash) = file.text[at..bytes.end].find('\\').map(|length| at + length) {
        text.copy(&file.text[at..slash], file.span(at..slash));
        let rest = &file.text[slash + 1..bytes.end];
        let coded = |digits: Range<usize>| char::from_u32(u32::from_str_radix(rest.get(digits)?, 16).ok()?);
        let (character, length) = match rest.chars().next() {
            Some('\r') => (None, 1 + usize::from(rest.starts_with("\r\n"))),
            Some('\n') => (None, 1),
            Some('x') if let Some(c) = coded(1..3) => (Some(c), 3),
            Some('u') if let Some(c) = coded(1..5) => (Some(c), 5),
            Some('u') if let Some(end) = rest.bytes().take(9).position(|it| it == b'}') => (coded(2..end), end + 1),
            Some(letter) if let Some(index) = "nrtvf".find(letter) => ("\n\r\t\u{b}\u{c}".chars().nth(index), 1),
            other => (other, other.map_or(0, char::len_utf8)),
        };
        at = slash + 1 + length;
        text.replace(&String::from_iter(character), file.span(slash..at));
    }
    text.copy(&file.text[at..bytes.end], file.span(at..bytes.end));
}
