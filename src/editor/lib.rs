//! Answers an editor's questions about OpenCL C, CUDA and WGSL. Nothing here knows a protocol or a file system.
//!
//! The compiler's `survey` says what each name means. The modules below use only those before them:
//!
//! | Module | Job |
//! |---|---|
//! | `words` | A file as it was typed: its words, comments and directives |
//! | `structure` | The brackets of the preprocessed tokens, and from them each declaration's extent and scope |
//! | `reference` | The languages' own names, with their documentation |
//! | `unit`, `macros` | One index of a main file and its headers, the same for every language |
//! | `infer` | What a word means where the compiler never saw it, as under an `#if` that is false |
//! | `workspace` | Keeps units while their files stay the same |
//! | `describe`, `hover`, `navigate`, `rename`, `complete`, `signature` | The answers |

mod complete;
mod describe;
mod hover;
mod infer;
mod macros;
mod navigate;
mod questions;
mod reference;
mod rename;
mod signature;
mod structure;
mod unit;
mod words;
mod workspace;

use clscope::compiler::Includes;

pub use self::questions::*;
pub use self::workspace::{Cache, Program};
use self::workspace::{Cursor, Workspace};

/// Answers from the first of `programs`. References and renaming reach the others too. `files` has every file, main files
/// included. It fails only if the first program cannot be read or has bad options.
pub fn answer(
    question: &Question,
    programs: &[Program],
    files: &dyn Includes,
    cache: &Cache,
) -> Result<Answer, String> {
    let workspace = Workspace { programs, files, cache };
    let unit = workspace.unit(programs.first().ok_or("there is no program to ask about")?)?;
    let file = question.file.as_deref().map_or(Some(0), |name| unit.file_named(name));
    let cursor = file.map(|file| {
        let offset = unit.files[file].offset_of(question.line.unwrap_or(1), question.column.unwrap_or(1));
        Cursor { workspace, unit: &unit, file, offset }
    });
    let cursor = cursor.as_ref();
    Ok(match question.ask {
        Ask::Hover => Answer::Hover(cursor.and_then(Cursor::hover)),
        Ask::Definition => Answer::Definition(cursor.map(Cursor::definition).unwrap_or_default()),
        Ask::References => Answer::References(cursor.map(Cursor::references).unwrap_or_default()),
        Ask::Rename => Answer::Rename(rename::rename(cursor, question.new_name.as_deref())),
        Ask::Completions => Answer::Completions(cursor.and_then(Cursor::completions)),
        Ask::Signatures => Answer::Signatures(cursor.and_then(Cursor::signatures)),
        Ask::Symbols => Answer::Symbols(file.map(|file| unit.symbols(file)).unwrap_or_default()),
        Ask::Overview => Answer::Overview(unit.overview()),
    })
}
