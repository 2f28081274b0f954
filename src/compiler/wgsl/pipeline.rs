//! Pipeline creation: gives the overrides their values for one entry point, and finds the errors that those cause.

use rustc_hash::{FxHashMap, FxHashSet};

use super::eval::{Operand, check_operands, convert_scalar, evaluate, show};
use super::limits::MAX_ARRAY_COUNT;
use super::tree::{BinaryOp, EntryPoint, ExprId, ExprKind, Module, OverrideId, Phase};
use super::types::{Count, Scalar, Type, TypeId};
use super::value::Value;
use super::words::Extension;
use crate::diagnostic::{Diagnostic, Missing};

#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    pub workgroup_size: [u32; 3],
    pub subgroup_size: Option<u32>,
    /// By id. `None` for one that the entry point does not use.
    pub overrides: Vec<Option<Value>>,
    /// Of the override-expressions.
    values: FxHashMap<ExprId, Value>,
}

impl Pipeline {
    /// The value of a const- or override-expression that the entry point evaluates.
    pub fn value<'a>(&'a self, module: &'a Module, id: ExprId) -> Option<&'a Value> {
        module.constant(id).or_else(|| self.values.get(&id))
    }

    pub fn count(&self, count: Count) -> Option<u32> {
        let value = match count {
            Count::Fixed(count) => return Some(count),
            Count::Runtime => None,
            Count::Override(id) => self.overrides[id.0 as usize].as_ref(),
            Count::Expression(id) => self.values.get(&id),
        };
        Some(value?.int().max(0) as u32)
    }

    /// As [`super::types::Types::size`], with the counts that overrides decide.
    pub fn size(&self, module: &Module, ty: TypeId) -> u32 {
        match module.types[ty] {
            Type::Array(element, count) => module.types.stride(element).saturating_mul(self.count(count).unwrap_or(1)),
            Type::Buffer(count) if let Some(bytes) = self.count(count) => bytes,
            _ => module.types.size(ty),
        }
    }
}

/// The count of an array or buffer, if overrides decide it.
fn override_count(module: &Module, ty: TypeId) -> Option<Count> {
    let ty = module.types.view(ty).map_or(ty, |view| view.store);
    let (Type::Array(_, count) | Type::Buffer(count)) = module.types[ty] else { return None };
    matches!(count, Count::Override(_) | Count::Expression(_)).then_some(count)
}

impl Module {
    /// `number` as a value of the override, if its type can hold that.
    pub fn override_value(&self, id: OverrideId, number: f64) -> Option<Value> {
        match self.types.scalar(self[id].ty)? {
            scalar if !scalar.is_integer() => convert_scalar(&Value::Float(number), Scalar::AbstractFloat, scalar).ok(),
            _ if number.fract() != 0.0 => None,
            scalar => convert_scalar(&Value::Int(number as i128), Scalar::AbstractInt, scalar).ok(),
        }
    }

    /// The expressions that `entry` has outside overrides' defaults, each before its operands.
    fn pipeline_expressions(&self, entry: &EntryPoint) -> (Vec<ExprId>, Vec<Count>) {
        let reach = self.reach(entry.function);
        let mut all: Vec<_> = entry.workgroup_size.iter().copied().chain(entry.subgroup_size).collect();
        all.extend(reach.variables.iter().filter_map(|&variable| self[variable].initializer));
        let counts: Vec<_> = reach.variables.iter().filter_map(|&it| override_count(self, self[it].ty)).collect();
        all.extend(counts.iter().filter_map(|count| if let Count::Expression(id) = count { Some(id) } else { None }));
        for function in reach.functions {
            all.extend(self[function].expressions.clone().rev().map(ExprId));
        }
        (all, counts)
    }

    /// In the order of their ids.
    pub fn overrides_used(&self, entry: &EntryPoint) -> Vec<OverrideId> {
        let (mut pending, counts) = self.pipeline_expressions(entry);
        let (mut is_used, mut seen) = (vec![false; self.overrides.len()], FxHashSet::default());
        let mut found = |id: OverrideId, pending: &mut Vec<ExprId>| {
            is_used[id.0 as usize] = true;
            pending.extend(self[id].default);
        };
        for count in counts {
            if let Count::Override(id) = count {
                found(id, &mut pending);
            }
        }
        while let Some(id) = pending.pop() {
            match self[id].kind {
                ExprKind::Override(used) if seen.insert(id.0) => found(used, &mut pending),
                ref kind if self[id].phase == Phase::Override && seen.insert(id.0) => pending.extend(kind.operands()),
                _ => {}
            }
        }
        (0..is_used.len() as u32).filter(|&id| is_used[id as usize]).map(OverrideId).collect()
    }

    /// `given` has the values that the host sets, by id.
    pub fn specialize(&self, entry: &EntryPoint, given: &[Option<Value>]) -> Result<Pipeline, Vec<Diagnostic>> {
        let pipeline = Pipeline { overrides: vec![None; self.overrides.len()], ..Pipeline::default() };
        let mut maker = Maker { module: self, pipeline, visited: FxHashSet::default(), errors: Vec::new() };
        for id in self.overrides_used(entry) {
            // As in Tint, a default's errors count even if it is not taken.
            let default = self[id].default.map(|default| maker.visit(default));
            maker.pipeline.overrides[id.0 as usize] = match (given.get(id.0 as usize), default) {
                (Some(Some(value)), _) => Some(value.clone()),
                (_, Some(default)) => default,
                _ => {
                    let name = &self[id].name;
                    let error = Diagnostic::error(self[id].span, format!("the override '{name}' has no value"))
                        .with_hint(format!("give it one with -D {name}=VALUE"));
                    maker.errors.push(error.with_missing(Missing::Macro(name.as_str().into())));
                    None
                }
            };
        }
        if !self.overrides.is_empty() {
            self.pipeline_expressions(entry).0.into_iter().for_each(|id| _ = maker.visit(id));
            maker.check_counts(entry);
        }
        maker.set_sizes(entry);
        if maker.errors.is_empty() { Ok(maker.pipeline) } else { Err(maker.errors) }
    }
}

struct Maker<'a> {
    module: &'a Module,
    pipeline: Pipeline,
    visited: FxHashSet<u32>,
    errors: Vec<Diagnostic>,
}

impl Maker<'_> {
    /// Evaluates what it can of an expression, once.
    fn visit(&mut self, id: ExprId) -> Option<Value> {
        let (module, expr) = (self.module, &self.module[id]);
        if expr.phase == Phase::Const || !self.visited.insert(id.0) {
            return self.pipeline.value(module, id).cloned();
        }
        let value = match expr.kind {
            ExprKind::Override(id) => self.pipeline.overrides[id.0 as usize].clone(),
            ExprKind::Binary(op, left, right)
                if op.short_circuits()
                    && expr.phase == Phase::Override
                    && self.visit(left) == Some(Value::Int((op == BinaryOp::LogicalOr).into())) =>
            {
                self.pass_over(right);
                self.visit(left)
            }
            _ => {
                expr.kind.operands().into_iter().for_each(|operand| _ = self.visit(operand));
                self.operate(id)
            }
        }?;
        self.pipeline.values.insert(id, value.clone());
        Some(value)
    }

    /// Marks an operand that is never evaluated, so that it causes no error.
    fn pass_over(&mut self, id: ExprId) {
        self.visited.insert(id.0);
        self.module[id].kind.operands().into_iter().for_each(|operand| self.pass_over(operand));
    }

    #[inline(never)]
    fn operate(&mut self, id: ExprId) -> Option<Value> {
        let (module, pipeline, expr) = (self.module, &self.pipeline, &self.module[id]);
        let operand = |id: ExprId| Some(Operand { ty: module[id].ty, value: pipeline.value(module, id)? });
        let outcome = check_operands(module, expr, &|id| pipeline.value(module, id), &|count| pipeline.count(count));
        let outcome = match outcome {
            Ok(()) if expr.phase == Phase::Override => evaluate(
                &module.types,
                expr,
                &expr.kind.operands().into_iter().map(operand).collect::<Option<Vec<_>>>()?,
            ),
            outcome => Err(outcome.err()?),
        };
        outcome.map_err(|message| self.fail(expr.span, &message)).ok()
    }

    fn fail(&mut self, span: crate::source::Span, message: &str) {
        if self.errors.last().is_none_or(|last| last.span != span) {
            self.errors.push(Diagnostic::error(span, format!("with these values of the overrides, {message}")));
        }
    }

    fn check_counts(&mut self, entry: &EntryPoint) {
        let module = self.module;
        for variable in module.reach(entry.function).variables {
            let variable = &module[variable];
            let Some(count) = override_count(module, variable.ty).and_then(|it| self.pipeline.count(it)) else {
                continue;
            };
            let name = &variable.name;
            if let Type::Buffer(_) = module.types[variable.ty] {
                let unit = module.buffer_unit();
                if count == 0 || count % unit != 0 {
                    self.fail(variable.span, &format!("the size of '{name}' is not a positive multiple of {unit}"));
                }
            } else if !(1..=MAX_ARRAY_COUNT).contains(&count) {
                self.fail(variable.span, &format!("the length of '{name}' is not from 1 to {MAX_ARRAY_COUNT}"));
            }
        }
    }

    fn set_sizes(&mut self, entry: &EntryPoint) {
        let mut size = [1; 3];
        for (size, &id) in size.iter_mut().zip(&entry.workgroup_size) {
            match self.visit(id) {
                Some(value) if value.int() < 1 => {
                    self.fail(
                        self.module[id].span,
                        &format!("this is {}, and a size must be at least 1", show(&value)),
                    );
                }
                value => *size = value.map_or(1, |value| value.int() as u32),
            }
        }
        self.pipeline.workgroup_size = size;
        if let Some(id) = entry.subgroup_size
            && let Some(value) = self.visit(id)
        {
            let lanes = value.int().max(0) as u32;
            self.pipeline.subgroup_size = Some(lanes);
            if !lanes.is_power_of_two() || size[0] % lanes != 0 {
                let message =
                    format!("@subgroup_size must be a power of two that divides the workgroup's width, {}", size[0]);
                self.errors.push(Diagnostic::error(self.module[id].span, message));
            }
        }
    }
}

impl Module {
    pub fn is_enabled(&self, extension: Extension) -> bool {
        self.enables.iter().any(|(enabled, _)| *enabled == extension)
    }

    /// What the size of a `buffer` must be a multiple of.
    pub(super) fn buffer_unit(&self) -> u32 {
        if self.is_enabled(Extension::F16) { 2 } else { 4 }
    }
}
