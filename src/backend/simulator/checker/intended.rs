//! A comment by which the source says that a race is intended. It stands on the line of either access, or alone on the
//! line above.

use crate::{Finding, FindingKind, INTENDED_RACE};
use clscope_compiler::source::{SourceMap, Span};

pub fn is_intended(finding: &Finding, sources: &SourceMap) -> bool {
    let mut sites = std::iter::once(&finding.site).chain(&finding.related);
    finding.kind == FindingKind::DataRace && sites.any(|site| is_marked(site.span, sources))
}

/// An access in a macro may be marked where the macro is defined.
fn is_marked(access: Span, sources: &SourceMap) -> bool {
    let in_macros = sources.macro_chain(access).into_iter().map(|(_, span)| span);
    std::iter::once(access).chain(in_macros).any(|span| {
        let span = sources.origin(span);
        let Some((before, after)) = sources.line_around(span) else { return false };
        let end_above = span.start.saturating_sub(before.len() as u32 + 1);
        let above = Span { start: end_above, end: end_above, expansion: 0 };
        let above = sources.line_around(above).filter(|_| sources.line(span).is_some_and(|(_, line)| line > 1));
        code_before_marker(&[before, after].concat()).is_some()
            || above.and_then(|(line, _)| code_before_marker(line)).is_some_and(|code| code.trim().is_empty())
    })
}

/// If a comment on the line has the marker, what precedes that comment.
fn code_before_marker(line: &str) -> Option<&str> {
    let before = &line[..line.to_ascii_lowercase().find(INTENDED_RACE)?];
    let block = before.rfind("/*").filter(|&start| !before[start..].contains("*/"));
    before.find("//").or(block).map(|start| &before[..start])
}
