//! The predefined names whose value is computed at each use: `__LINE__`, `__has_include` and their like.

use super::Preprocessor;
use super::token::{Token, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Line,
    File,
    Counter,
    HasInclude,
    HasBuiltin,
    HasAttribute,
    /// `__has_feature` and `__has_extension`, which ask about clang's additions to C and not about OpenCL's extensions.
    HasFeature,
}

const BUILTINS: [&str; 4] = ["__builtin_expect", "__builtin_inff", "__builtin_inf", "__builtin_huge_valf"];

const ATTRIBUTES: [&str; 12] = [
    "aligned",
    "always_inline",
    "ext_vector_type",
    "intel_reqd_sub_group_size",
    "noinline",
    "opencl_unroll_hint",
    "overloadable",
    "packed",
    "reqd_work_group_size",
    "unused",
    "vec_type_hint",
    "work_group_size_hint",
];

const FEATURES: [&str; 3] = ["attribute_ext_vector_type", "attribute_overloadable", "c_static_assert"];

impl Preprocessor<'_> {
    pub(super) fn apply_operator(&mut self, operator: Operator, name: Token) {
        let (file, line) = self.sources.presumed(name.span.end).unwrap_or_default();
        let (kind, text) = match operator {
            Operator::Line => (TokenKind::Number, line.to_string()),
            Operator::File => (TokenKind::String, format!("\"{}\"", file.replace('\\', "\\\\").replace('"', "\\\""))),
            Operator::Counter => {
                self.expander.counter += 1;
                (TokenKind::Number, (self.expander.counter - 1).to_string())
            }
            _ => (TokenKind::Number, u8::from(self.has(operator, name)).to_string()),
        };
        if self.count_steps(text.len(), name.span) {
            let text = self.symbols.intern(&text);
            self.expander.pending.push(Token { kind, text, ..name });
        }
    }

    fn has(&mut self, operator: Operator, name: Token) -> bool {
        let Some(operand) = self.operand_of(name) else { return false };
        let known: &[&str] = match operator {
            Operator::HasInclude => return self.nested(name.span, |this| this.has_include(name.span, &operand)),
            Operator::HasBuiltin => &BUILTINS,
            Operator::HasAttribute => &ATTRIBUTES,
            _ => &FEATURES,
        };
        let [word] = &operand[..] else { return false };
        let word = self.spelling(word);
        known.contains(&word.strip_prefix("__").and_then(|inner| inner.strip_suffix("__")).unwrap_or(word))
    }

    /// The tokens, unexpanded, in the parentheses that follow `name`.
    pub(super) fn operand_of(&mut self, name: Token) -> Option<Vec<Token>> {
        if !self.is_before_parenthesis() {
            self.error(name.span, format!("expected '(' after '{}'", self.spelling(&name)));
            return None;
        }
        let start = self.expander.scratch.len();
        let close = self.collect_arguments(name, 0, &mut Default::default());
        let operand = self.expander.scratch.split_off(start);
        close.map(|_| operand)
    }
}
