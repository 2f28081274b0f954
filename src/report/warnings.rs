//! What a report says when it is incomplete or doubtful, beside the compiler's own diagnostics.

use super::KernelReport;
use crate::compiler::Compilation;
use crate::compiler::analysis::call_order;
use crate::compiler::diagnostic::{Diagnostic, Severity};
use crate::compiler::passes::{MAX_ANALYZED_SIZE, MAX_INLINED_DEPTH};
use crate::compiler::source::Span;
use crate::device::Profile;
use crate::device::kernel::{Built, shape};
use clscope_base::sort::sort_by_key;

/// How many kernels a message lists.
const MAX_LISTED: usize = 12;
/// Once the kernels of one report have taken this many instructions to analyse, the rest are not analysed.
pub const MAX_ANALYZED_IN_FILE: usize = 2_000_000;
/// What a kernel's report lacks if it is not analysed.
const UNANALYZED: &str = "the report has no register estimate and no advice on barriers, and leaves out the local memory \
                          that translation to WGSL adds for them";

/// Only a warning, since clang accepts recursion and some drivers run it. A launch here refuses it.
pub fn recursion(compilation: &Compilation) -> Option<Diagnostic> {
    let module = compilation.module.as_ref().filter(|_| !compilation.options.inhibit_warnings)?;
    let error = call_order(module, module.kernels.iter().map(|kernel| kernel.function)).recursion?;
    Some(Diagnostic { severity: Severity::Warning, ..error })
}

/// Why there is no kernel to report on, if there is none.
pub fn no_such_kernel(wanted: Option<&str>, names: &[String]) -> Option<String> {
    if names.is_empty() {
        return Some("this code object has no kernel".to_owned());
    }
    let wanted = wanted.filter(|wanted| !names.iter().any(|name| name == wanted))?;
    let mut listed: Vec<_> = names.iter().map(String::as_str).collect();
    if listed.len() > MAX_LISTED {
        sort_by_key(&mut listed, |name| strsim::levenshtein(name, wanted));
        listed.truncate(MAX_LISTED);
    }
    let which = if listed.len() < names.len() { "nearest names" } else { "kernels" };
    Some(format!("there is no kernel named '{wanted}'; the {which} are: {}", listed.join(", ")))
}

pub fn registers_ignored(profile: &Profile) -> Diagnostic {
    let message = format!("the register counts are ignored, since the registers of {} are unknown", profile.id);
    Diagnostic::warning(Span::NONE, message)
}

pub fn not_in_log(name: &str, span: Span) -> Diagnostic {
    Diagnostic::warning(span, format!("the log has no entry for '{name}', so its registers are estimated"))
}

pub fn no_architecture() -> Diagnostic {
    Diagnostic::warning(Span::NONE, "the compiler's output names no architecture, so there is no occupancy")
        .with_hint("choose the GPU that it was compiled for as the device")
}

/// clang's remarks name no GPU, so they can be read for the wrong one. The sign is that the occupancy which they print
/// is not the one that we compute. With local memory the two may differ anyway, since remarks give no work-group size.
pub fn other_occupancy(built: &Built, kernel: &KernelReport, profile: &Profile) -> Option<Diagnostic> {
    let (printed, occupancy) = (built.llvm_waves_per_simd?, kernel.occupancy.as_ref()?);
    let expected = occupancy.llvm_waves_per_simd?;
    let is_odd = printed > occupancy.max_waves_per_simd || printed != expected && kernel.local_memory.r#static == 0;
    let message = format!(
        "the compiler printed an occupancy of {printed} waves for '{}', and would print {expected} on {} with a local \
         size of {}",
        kernel.name,
        profile.id,
        shape(&kernel.launch.local)
    );
    let hint = "choose the device, sub-group size and local size that it was compiled for";
    is_odd.then(|| Diagnostic::warning(Span::NONE, message).with_hint(hint))
}

pub fn not_estimated(name: &str, span: Span) -> Diagnostic {
    let limits = format!("{MAX_ANALYZED_SIZE} instructions or {MAX_INLINED_DEPTH} nested blocks");
    Diagnostic::warning(
        span,
        format!(
            "the registers of '{name}' are not estimated: it recurses, or once inlined is past the limit of {limits}"
        ),
    )
}

pub fn too_large(name: &str, span: Span) -> Diagnostic {
    let message = format!("'{name}' is not analysed: it is past the limit of {MAX_ANALYZED_SIZE} instructions");
    Diagnostic::warning(span, message).with_hint(UNANALYZED)
}

pub fn past_file_limit(first: Span, count: usize) -> Diagnostic {
    let message = format!(
        "{count} of the kernels, from this one on, are not analysed: the limit is {MAX_ANALYZED_IN_FILE} instructions \
         in a report"
    );
    Diagnostic::warning(first, message).with_hint(format!("{UNANALYZED}; choose one kernel to get them"))
}
