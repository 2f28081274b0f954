//! The WGSL front end. A shader is valid here exactly when Tint, Chrome's compiler, says so.
//!
//! | Step | Modules | Gives |
//! |---|---|---|
//! | Read | `lexer`, `parse` | The `syntax` tree, however broken the text is |
//! | Check | `check`, with `eval` for constants and `uniformity` for barriers | The typed [`tree`], or every error |
//! | Give the overrides values | [`pipeline`] | Each override-expression's value, for one entry point |
//! | Lower | [`lower`] | A kernel for each compute entry point |

pub mod builtin;
mod check;
mod eval;
pub(crate) mod lexer;
mod limits;
pub mod link;
pub mod lower;
mod parse;
pub mod pipeline;
mod report;
mod syntax;
pub mod tree;
pub mod types;
mod uniformity;
pub mod value;
pub mod words;

pub(crate) use self::check::survey::survey;
use self::report::Report;
use crate::diagnostic::Diagnostic;
use crate::kernel::DeclaredOverride;
use crate::source::SourceFile;

/// Adds the shader's diagnostics in the order of the source, and gives `None` if any is an error.
pub fn check(file: &SourceFile, wgpu_extensions: bool, diagnostics: &mut Vec<Diagnostic>) -> Option<tree::Module> {
    let mut report = Report { allows_wgpu: wgpu_extensions, ..Report::default() };
    let module = check::check(&parse::parse(file, &mut report), &mut report);
    if report.errors == 0 && !module.needs_wgpu {
        report.diagnostics.append(&mut report.firefox_notes);
    }
    clscope_base::sort::sort_by_key(&mut report.diagnostics, |diagnostic| diagnostic.span.start);
    diagnostics.append(&mut report.diagnostics);
    (report.errors == 0).then_some(module)
}

/// `None` if the shader does not parse. Other errors hide only the overrides that they are in.
pub fn declared_overrides(file: &SourceFile) -> Option<Vec<DeclaredOverride>> {
    let mut report = Report { allows_wgpu: true, ..Report::default() };
    let shader = parse::parse(file, &mut report);
    let overrides = (report.errors == 0).then(|| check::check(&shader, &mut report).overrides)?;
    Some(overrides.into_iter().map(|declared| DeclaredOverride { name: declared.name, id: declared.id }).collect())
}
