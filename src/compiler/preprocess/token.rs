//! Tokens, as the preprocessor hands them to the parser.

use super::symbol::{Symbol, Symbols};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// The spelling of an identifier, a literal (with its quotes, escapes and suffix) or a stray character.
    pub text: Symbol,
    pub span: Span,
    /// Whether white space comes before it.
    pub spaced: bool,
    /// Whether it must never be expanded, because it names a macro and came from that macro's own expansion
    /// (C99 6.10.3.4).
    pub(super) never_expands: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// Keywords are identifiers too.
    Identifier,
    /// A preprocessing number (C99 6.4.8), which may be neither a valid integer nor a valid float.
    Number,
    Character,
    /// Adjacent strings are not joined.
    String,
    Punct(Punct),
    Pragma(Pragma),
    /// A character that begins no token. It is reported and dropped, so the parser never sees one.
    Stray,
    /// The end of the input.
    End,
}

/// The pragmas that change what a program means. All others are dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pragma {
    /// `unroll` with no count, or `clang loop unroll(full)`.
    Unroll,
    /// `unroll N` or `clang loop unroll_count(N)`, capped at `u16::MAX`. `nounroll` is a count of 1.
    UnrollBy(u16),
    /// `OPENCL EXTENSION name : enable` or `disable`. The token's `text` is the name, which may be `all`.
    Extension { enable: bool },
    /// `OPENCL FP_CONTRACT`, where `DEFAULT` is on.
    FpContract { on: bool },
    /// `pack`, with the greatest alignment that a member may have from here on. `push` and `pop` are already applied.
    Pack(Option<u8>),
}

impl Token {
    pub fn new(kind: TokenKind, text: Symbol, span: Span) -> Self {
        Self { kind, text, span, spaced: false, never_expands: false }
    }

    pub fn is(&self, punct: Punct) -> bool {
        matches!(self.kind, TokenKind::Punct(own) if own == punct)
    }

    pub fn is_pragma(&self) -> bool {
        matches!(self.kind, TokenKind::Pragma(_))
    }

    pub fn spelling<'a>(&self, symbols: &'a Symbols) -> &'a str {
        match self.kind {
            TokenKind::Punct(punct) => punct.spelling(),
            _ => symbols.text(self.text),
        }
    }
}

macro_rules! punctuators {
    ($($name:ident $spelling:literal)*) => {
        /// A punctuator. A digraph such as `<:` has the same value as its usual spelling, `[`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Punct { $(#[doc = concat!("`", $spelling, "`")] $name),* }

        impl Punct {
            pub fn spelling(self) -> &'static str {
                match self { $(Punct::$name => $spelling),* }
            }

            pub(super) fn from_spelling(spelling: &str) -> Option<Punct> {
                [$(Punct::$name),*].into_iter().find(|punct| punct.spelling() == spelling)
            }
        }
    };
}

punctuators! {
    LParen "(" RParen ")" LBracket "[" RBracket "]" LBrace "{" RBrace "}"
    Dot "." Arrow "->" Ellipsis "..." Comma "," Semicolon ";" Colon ":" Question "?"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" PlusPlus "++" MinusMinus "--"
    Amp "&" Pipe "|" Caret "^" Tilde "~" Shl "<<" Shr ">>"
    Bang "!" AmpAmp "&&" PipePipe "||"
    Less "<" Greater ">" LessEq "<=" GreaterEq ">=" EqEq "==" BangEq "!="
    Eq "=" PlusEq "+=" MinusEq "-=" StarEq "*=" SlashEq "/=" PercentEq "%="
    AmpEq "&=" PipeEq "|=" CaretEq "^=" ShlEq "<<=" ShrEq ">>="
    Hash "#" HashHash "##"
}

impl Punct {
    /// The operator that a compound assignment applies, such as `+` for `+=`.
    pub fn compound_operator(self) -> Option<Punct> {
        use Punct::*;
        Some(match self {
            PlusEq => Plus,
            MinusEq => Minus,
            StarEq => Star,
            SlashEq => Slash,
            PercentEq => Percent,
            AmpEq => Amp,
            PipeEq => Pipe,
            CaretEq => Caret,
            ShlEq => Shl,
            ShrEq => Shr,
            _ => return None,
        })
    }
}
