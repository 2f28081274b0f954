//! C++'s tokens, made from the preprocessor's: `::` and `<<<` are joined, and `>>` is split, since it may close two
//! lists of template arguments.

use crate::ir::UnrollHint;
use crate::preprocess::{self, Pragma, Punct, Symbols, TokenKind};
use crate::source::Span;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// The spelling, of punctuation too.
    pub text: &'a str,
    pub span: Span,
    /// Whether it is the first half of `>>`.
    pub is_half_of_shift: bool,
    /// What a pragma just before it asks of a loop.
    pub unroll: UnrollHint,
    /// The greatest alignment that `#pragma pack` allows a member here.
    pub pack: Option<u8>,
}

/// The last token, and no other, is [`TokenKind::End`].
pub fn tokens<'a>(preprocessed: &[preprocess::Token], symbols: &'a Symbols) -> Vec<Token<'a>> {
    let splits = preprocessed.iter().filter(|token| token.is(Punct::Shr)).count();
    let mut tokens: Vec<Token> = Vec::with_capacity(preprocessed.len() + splits);
    let (mut unroll, mut pack) = (UnrollHint::None, None);
    for source in preprocessed {
        if let TokenKind::Pragma(pragma) = source.kind {
            match pragma {
                Pragma::Unroll => unroll = UnrollHint::Full,
                Pragma::UnrollBy(count) => unroll = UnrollHint::By(count),
                Pragma::Pack(most) => pack = most,
                Pragma::Extension { .. } | Pragma::FpContract { .. } => {}
            }
            continue;
        }
        let (kind, text, unroll) = (source.kind, source.spelling(symbols), std::mem::take(&mut unroll));
        let token = Token { kind, text, span: source.span, is_half_of_shift: false, unroll, pack };
        let punct = |punct: Punct| Token { kind: TokenKind::Punct(punct), text: punct.spelling(), ..token };
        let joined = |first: &Token<'_>, text| Token { text, span: first.span.to(token.span), ..token };
        match (&mut tokens[..], text) {
            ([.., last], ":") if last.text == ":" && !source.spaced => *last = joined(last, "::"),
            ([.., before, last], "<") if last.text == "<<" && before.text != "operator" => *last = joined(last, "<<<"),
            (_, ">>") => {
                tokens.extend([Token { is_half_of_shift: true, ..punct(Punct::Greater) }, punct(Punct::Greater)])
            }
            _ => tokens.push(operator_named(text).map_or(token, punct)),
        }
    }
    tokens
}

/// Ends the blocks that half-typed code leaves open, so that the parser keeps the function that is being written.
pub fn close_braces(tokens: &mut Vec<Token>) {
    let depth = |open: usize, token: &Token| {
        (open + usize::from(token.text == "{")).saturating_sub(usize::from(token.text == "}"))
    };
    let (open, end) = (tokens.iter().fold(0, depth), tokens[tokens.len() - 1]);
    let closers = [Punct::Semicolon, Punct::RBrace].map(|punct| Token {
        kind: TokenKind::Punct(punct),
        text: punct.spelling(),
        ..end
    });
    tokens.splice(tokens.len() - 1.., closers.into_iter().cycle().take(2 * open).chain([end]));
}

fn operator_named(word: &str) -> Option<Punct> {
    Some(match word {
        "and" => Punct::AmpAmp,
        "or" => Punct::PipePipe,
        "not" => Punct::Bang,
        "xor" => Punct::Caret,
        "bitand" => Punct::Amp,
        "bitor" => Punct::Pipe,
        "compl" => Punct::Tilde,
        "not_eq" => Punct::BangEq,
        _ => return None,
    })
}
