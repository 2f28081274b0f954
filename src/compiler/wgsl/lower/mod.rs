//! Lowers a checked shader's compute entry points to kernels.
//!
//! | Step | Modules |
//! |---|---|
//! | Give each `override` the value that `-D` has for it | `overrides` |
//! | Describe an entry point and its arguments | `kernel` |
//! | Lower each function that it reaches | `function`, `statement`, `expression`, and one for each kind of operation |
//! | Edit the text for WebGPU | `web_text` |
//!
//! The IR follows WGSL's rules: variables start as zero, and an index out of bounds is clamped, with a remark for the
//! checker. For division by zero and for long shifts, the IR's operations already do what WGSL says.

mod bits;
mod builtin;
mod expression;
mod function;
mod index;
mod kernel;
mod marks;
mod math;
mod memory;
mod operator;
mod overrides;
mod shape;
mod statement;
mod subgroup;
mod texture;
mod web_text;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::overrides::with_defaults;
use super::pipeline::Pipeline;
use super::tree::{self, VariableId};
use super::types::TypeId;
use super::value::Value;
use super::words::Stage;
use crate::Target;
use crate::diagnostic::{Diagnostic, Severity};
use crate::ir::{self, GlobalId};
use crate::kernel::DataType;
use crate::options::BuildOptions;
use crate::source::{SourceFile, Span};
use crate::wgsl_out::WebText;
use clscope_base::sort::sort_by_key;

/// The most that one variable or value outside the buffers may take. WGSL promises 8 KiB to 64 KiB.
const MAX_VARIABLE_BYTES: u32 = 16 << 20;
/// The most bytes in a shader's constant arrays and structs together.
const MAX_TABLE_BYTES: usize = 64 << 20;
/// The most values in a shader's IR.
const MAX_VALUES: usize = 1 << 23;

pub struct Shader {
    pub module: ir::Module,
    /// The overrides that `-D` sets, as WebGPU's pipeline constants.
    pub overrides: Vec<(String, f64)>,
    /// The entry points that cannot be built with those values, each with its error.
    pub left_out: Vec<(String, Diagnostic)>,
    pub web_text: WebText,
}

/// The checked shader, for one entry point.
#[derive(Clone, Copy)]
struct Source<'a> {
    tree: &'a tree::Module,
    pipeline: &'a Pipeline,
}

/// The IR so far. All entry points give an override the same value, so they can share it.
struct Output {
    module: ir::Module,
    functions: FxHashMap<tree::FunctionId, function::Lowered>,
    workgroup_variables: FxHashMap<VariableId, GlobalId>,
    /// The `constant` global for each array or struct value, by the address of the value's parts. The value is kept, so
    /// that no other gets that address.
    tables: FxHashMap<(usize, TypeId), (GlobalId, Value)>,
    /// The index of each `const` of the module, by that address.
    constants: FxHashMap<usize, usize>,
    table_bytes: usize,
    /// The values in the finished functions.
    value_count: usize,
    data_types: FxHashMap<TypeId, Arc<DataType>>,
    /// The type of each `var` that a loop declares without an initialiser.
    zeroed_in_loops: Vec<Span>,
    /// Present in a build for the debugger.
    marks: Option<marks::Marks>,
    /// The first limit that was passed. Lowering then cuts its work short, and the IR is dropped.
    error: Option<Diagnostic>,
}

/// Gives `None` after adding an error to `diagnostics`. WebGPU resolves overrides for one entry point at a time, so one
/// that fails is left out, and the others are kept. It is an error only if all fail.
pub fn lower(
    tree: &tree::Module,
    file: &SourceFile,
    options: &BuildOptions,
    target: &Target,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Shader> {
    let given = overrides::from_options(tree, options, diagnostics)?;
    let mut entries: Vec<_> = tree.entry_points.iter().filter(|it| it.stage == Stage::Compute).collect();
    sort_by_key(&mut entries, |entry| tree[entry.function].span.start);
    let marks = options.debug_info.then(|| marks::Marks::new(tree));
    let mut output = Output { marks, ..Output::new(tree, target) };
    let mut failures = Vec::new();
    for entry in entries {
        match tree.specialize(entry, &given) {
            Ok(pipeline) => {
                let source = Source { tree, pipeline: &pipeline };
                let kernel = source.kernel(&mut output, entry);
                output.module.kernels.push(kernel);
                output.marks.iter_mut().for_each(|marks| marks.complete(source));
            }
            Err(errors) => failures.push((&tree[entry.function].name, errors)),
        }
        if let Some(error) = output.error {
            diagnostics.push(error);
            return None;
        }
    }
    if let Some((_, errors)) = failures.first().filter(|_| output.module.kernels.is_empty()) {
        diagnostics.extend_from_slice(errors);
        return None;
    }
    let mut left_out = Vec::new();
    for (name, errors) in failures {
        let explain = |error: Diagnostic| Diagnostic {
            message: format!("kernel '{name}' is not built: {}", error.message),
            ..error
        };
        let errors: Vec<_> = errors.into_iter().map(explain).collect();
        left_out.extend(errors.first().map(|error| (name.clone(), error.clone())));
        diagnostics.extend(errors.into_iter().map(|error| Diagnostic { severity: Severity::Warning, ..error }));
    }
    output.module.debug = output.marks.map(|marks| marks.info.into());
    let web_text = web_text::edit(tree, file, &output.zeroed_in_loops);
    Some(Shader { module: output.module, overrides: overrides::constants(tree, &given), left_out, web_text })
}

impl Output {
    fn new(tree: &tree::Module, target: &Target) -> Self {
        let address = |constant: &tree::Local| tree.constant(constant.initializer?).map(memory::address_of_parts);
        let constants = tree.constants.iter().enumerate().filter_map(|(index, it)| Some((address(it)?, index)));
        Self {
            module: ir::Module { relaxed_math: true, ..ir::Module::new(target.pointer_bytes) },
            functions: FxHashMap::default(),
            workgroup_variables: FxHashMap::default(),
            tables: FxHashMap::default(),
            constants: constants.collect(),
            table_bytes: 0,
            value_count: 0,
            data_types: FxHashMap::default(),
            zeroed_in_loops: Vec::new(),
            marks: None,
            error: None,
        }
    }

    /// Whether a variable or value of `size` bytes is within the limit.
    fn admits(&mut self, size: u32, span: Span) -> bool {
        if size > MAX_VARIABLE_BYTES && self.error.is_none() {
            let message = format!("this is too large: the limit is {} MiB", MAX_VARIABLE_BYTES >> 20);
            self.error = Some(Diagnostic::error(span, message).with_hint("put it in a storage buffer"));
        }
        self.error.is_none()
    }

    /// Whether lowering may go on, with `values` in the function at hand.
    fn has_room(&mut self, values: usize, span: Span) -> bool {
        if (self.value_count + values > MAX_VALUES || self.table_bytes > MAX_TABLE_BYTES) && self.error.is_none() {
            let message = format!(
                "the shader is too large: the limits are {MAX_VALUES} operations and {} MiB of constants",
                MAX_TABLE_BYTES >> 20
            );
            self.error = Some(Diagnostic::error(span, message));
        }
        self.error.is_none()
    }
}
