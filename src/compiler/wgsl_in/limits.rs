//! Refuses, before naga sees it, a shader that would overflow naga's stack or take it minutes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Result;
use super::tokens::tokens;
use crate::diagnostic::Diagnostic;
use crate::source::SourceFile;

/// The operators, brackets and `else`s that may enclose one token. naga recurses once for each.
const MAX_DEPTH: usize = 256;
const MAX_TOKENS: usize = 1 << 22;
/// naga's time grows with the square of a function's length.
const MAX_FUNCTION_TOKENS: usize = 1 << 17;
/// naga has a table of every variable for each function.
const MAX_FUNCTIONS_AND_VARIABLES: usize = 16_384;
/// The longest chain of declarations in which each uses one that is declared later. naga recurses once for each.
const MAX_DEPENDENCY_DEPTH: usize = 1024;

/// Where a limit is passed, and the message.
type Excess = (Range<usize>, String);

/// A declaration at module scope.
struct Declaration {
    name: Range<usize>,
    /// The text after its name.
    rest: Range<usize>,
}

pub fn check(file: &SourceFile) -> Result<()> {
    let (source, error) = (&*file.text, |(at, message): Excess| Diagnostic::error(file.span(at), message));
    if let Some(at) = first_too_deep(source) {
        let message = format!("this is nested or chained too deeply: the limit is {MAX_DEPTH} levels");
        return Err(error((at, message)).with_hint("split it up with `let` or functions").into());
    }
    Ok(declarations(source).and_then(|found| check_dependencies(source, &found)).map_err(error)?)
}

/// Finds the declarations at module scope, and checks the limits on counts along the way.
fn declarations(source: &str) -> std::result::Result<Vec<Declaration>, Excess> {
    let mut found: Vec<Declaration> = Vec::new();
    let (mut braces, mut function_tokens, mut functions_and_variables) = (0_usize, 0, 0);
    let (mut awaits_name, mut in_template, mut in_function) = (false, false, false);
    for (count, at) in tokens(source).enumerate() {
        match &source[at.clone()] {
            "{" => braces += 1,
            "}" => braces = braces.saturating_sub(1),
            word @ ("fn" | "var" | "const" | "override" | "struct" | "alias") if braces == 0 => {
                functions_and_variables += usize::from(matches!(word, "fn" | "var"));
                (awaits_name, in_function, function_tokens) = (true, word == "fn", 0);
            }
            word @ ("<" | ">") if awaits_name => in_template = word == "<",
            _ if awaits_name && !in_template => {
                awaits_name = false;
                found.last_mut().into_iter().for_each(|last| last.rest.end = at.start);
                found.push(Declaration { name: at.clone(), rest: at.end..source.len() });
            }
            _ => {}
        }
        function_tokens += usize::from(in_function);
        let counts = [
            (count + 1, MAX_TOKENS, "tokens in the shader"),
            (function_tokens, MAX_FUNCTION_TOKENS, "tokens in this function"),
            (functions_and_variables, MAX_FUNCTIONS_AND_VARIABLES, "functions and module variables"),
        ];
        if let Some((_, most, what)) = counts.iter().find(|(count, most, _)| count > most) {
            let at = found.last().map_or(at, |last| last.name.clone());
            return Err((at, format!("there are too many {what}: the limit is {most}")));
        }
    }
    Ok(found)
}

/// Walks the declarations as naga will, taking any word that is a declaration's name for a use of it.
fn check_dependencies(source: &str, declarations: &[Declaration]) -> std::result::Result<(), Excess> {
    if declarations.len() <= MAX_DEPENDENCY_DEPTH {
        return Ok(());
    }
    let name = |declaration: &Declaration| &source[declaration.name.clone()];
    let mut unvisited: FxHashMap<_, _> = declarations.iter().map(|it| (name(it), it)).collect();
    let words = |declaration: &Declaration| {
        let text = &source[declaration.rest.clone()];
        tokens(text).map(|at| &text[at])
    };
    for root in declarations {
        let mut path = Vec::from_iter(unvisited.remove(name(root)).map(words));
        while let Some(uses) = path.last_mut() {
            match uses.find_map(|word| unvisited.remove(word)) {
                Some(_) if path.len() == MAX_DEPENDENCY_DEPTH => {
                    let message = "this depends on too long a chain of later declarations";
                    return Err((root.name.clone(), format!("{message}: the limit is {MAX_DEPENDENCY_DEPTH}")));
                }
                Some(used) => path.push(words(used)),
                None => _ = path.pop(),
            }
        }
    }
    Ok(())
}

/// The operators so far in one list item or statement.
#[derive(Clone, Copy, Default)]
struct Chain {
    /// Operators such as `+`, and `else`s. Each nests all that came before it one level deeper.
    loose: usize,
    /// Operators such as `*` and `.`, since the last loose one.
    tight: usize,
}

/// The first token that is too deep in the syntax tree. It bounds the depth by counting, without building the tree.
fn first_too_deep(source: &str) -> Option<Range<usize>> {
    let mut enclosing: Vec<(Chain, usize)> = Vec::new();
    let (mut chain, mut outer_depth, mut previous) = (Chain::default(), 0, "");
    tokens(source).find(|at| {
        let word = &source[at.clone()];
        match word {
            "(" | "[" | "{" => {
                chain.tight += usize::from(word == "[");
                enclosing.push((chain, outer_depth));
                outer_depth += 1 + std::mem::take(&mut chain).depth();
            }
            ")" | "]" | "}" => (chain, outer_depth) = enclosing.pop().unwrap_or_default(),
            "," | ";" => chain = Chain::default(),
            "else" => chain = Chain { loose: chain.loose + 1, tight: 0 },
            _ if previous == "}" => chain = Chain::default(),
            "&" | "|" if word == previous => {}
            "+" | "-" | "&" | "|" | "^" => chain = Chain { loose: chain.loose + 1, tight: 0 },
            "*" | "/" | "%" | "." | "!" | "~" => chain.tight += 1,
            _ => {}
        }
        previous = word;
        outer_depth + chain.depth() > MAX_DEPTH
    })
}

impl Chain {
    fn depth(self) -> usize {
        self.loose + self.tight
    }
}
