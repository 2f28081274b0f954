//! Checks a syntax tree and builds the typed one, folding constants on the way.
//!
//! Declarations are checked after those that they use. A function that gives `None` has reported why, or has met
//! something whose error is already reported, so one mistake makes one error.

mod access;
mod aliasing;
mod attributes;
mod builtin;
mod call;
mod construct;
mod convert;
mod declaration;
mod directives;
mod expression;
mod firefox;
mod function;
mod interface;
mod names;
mod operator;
mod order;
mod overloads;
mod statement;
pub(super) mod survey;
mod texture;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};

use self::attributes::Filters;
use self::function::{Body, Effects};
use self::names::Global;
use super::builtin::Builtin;
use super::report::Report;
use super::syntax::Shader;
use super::tree::{ExprId, Module};
use super::types::{Type, TypeId};
use super::uniformity::Uniformity;
use super::value::Value;
use super::words::Feature;
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::Span;

pub fn check<'a>(shader: &'a Shader<'a>, report: &'a mut Report) -> Module {
    let mut checker = Checker::run(shader, report);
    checker.note_extensions_for_firefox();
    Module { needs_wgpu: !checker.report.wgpu_uses.is_empty(), ..checker.module }
}

struct Checker<'a> {
    shader: &'a Shader<'a>,
    report: &'a mut Report,
    module: Module,
    /// Each module-scope name, with where it is declared.
    globals: FxHashMap<&'a str, (Global, Span)>,
    /// The names that have been reported as not declared.
    unresolved: FxHashSet<&'a str>,
    /// The function that is being checked.
    body: Body,
    /// By function.
    effects: Vec<Effects>,
    uniformity: Uniformity,
    filters: Filters,
    /// Whether this is right of a `&&` or `||` that a constant has decided, where no value is an error.
    is_unevaluated: bool,
    /// Converted arrays by the address of their parts, with the original to keep that address taken, and zeros by 0.
    /// Constants share their parts, so without this a few lines could make one of any size.
    made_values: FxHashMap<(usize, TypeId), (Value, Value)>,
    /// For `frexp` and the like, each argument type so far with the type of its result.
    result_structs: Vec<(Builtin, TypeId, TypeId)>,
    override_ids: FxHashMap<u32, Span>,
    last_unfolded_by_naga: Option<(Builtin, Span)>,
}

impl<'a> Checker<'a> {
    fn run(shader: &'a Shader<'a>, report: &'a mut Report) -> Self {
        let mut checker = Checker {
            shader,
            report,
            module: Module { directives: shader.directives.clone(), ..Module::default() },
            globals: FxHashMap::default(),
            unresolved: FxHashSet::default(),
            body: Body::default(),
            effects: Vec::new(),
            uniformity: Uniformity::default(),
            filters: [Some(Severity::Error); 2],
            is_unevaluated: false,
            made_values: FxHashMap::default(),
            result_structs: Vec::new(),
            override_ids: FxHashMap::default(),
            last_unfolded_by_naga: None,
        };
        checker.directives();
        for declaration in checker.in_order_of_use() {
            if !checker.report.is_full() {
                checker.declaration(declaration);
            }
        }
        checker
    }

    fn fail<T>(&mut self, span: Span, message: &str) -> Option<T> {
        self.report.error(span, message);
        None
    }

    fn fail_with_hint<T>(&mut self, span: Span, message: &str, hint: &str) -> Option<T> {
        self.report.fail(Diagnostic::error(span, message).with_hint(hint))
    }

    fn type_of(&self, id: ExprId) -> TypeId {
        self.module[id].ty
    }

    fn span_of(&self, id: ExprId) -> Span {
        self.module[id].span
    }

    fn get(&self, ty: TypeId) -> Type {
        self.module.types[ty]
    }

    fn id(&mut self, ty: Type) -> TypeId {
        self.module.types.id(ty)
    }

    fn holds(&self, ty: TypeId, what: u16) -> bool {
        self.module.types.holds(ty, what)
    }

    fn name(&self, ty: TypeId) -> String {
        self.module.type_name(ty)
    }

    fn uses(&mut self, feature: Feature, span: Span) {
        if self.module.features.iter().all(|(used, _)| *used != feature) {
            self.module.features.push((feature, span));
        }
    }
}
