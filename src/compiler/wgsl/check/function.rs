//! Functions: their signatures, and what their callers need to know of them.

use super::Checker;
use super::aliasing::{Root, Roots};
use super::attributes::find;
use super::interface::IO_ATTRIBUTES;
use super::statement::Enclosing;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::wgsl::limits::MAX_PARAMETERS;
use crate::wgsl::syntax::{self, Attribute, AttributeKind, Field, Name};
use crate::wgsl::tree::{Behavior, Function, FunctionId, Local, LocalKind};
use crate::wgsl::types::{Facts, Io, Type, TypeId};
use crate::wgsl::words::{AddressSpace, Feature, Stage};

#[derive(Default)]
pub struct Body {
    pub function: Function,
    pub effects: Effects,
    /// By local, what a pointer points into.
    pub roots: Vec<Option<Root>>,
    /// The loops and switches around this statement.
    pub enclosing: Vec<Enclosing>,
    pub depth: u32,
    /// Whether a statement with an error was left out.
    pub lacks_statements: bool,
}

/// What a function does, itself or through its calls.
#[derive(Default)]
pub struct Effects {
    pub reads: Roots,
    pub writes: Roots,
    /// By stage, the first thing in it that the stage cannot run.
    pub barred: [Option<(Span, &'static str)>; 3],
    /// By parameter, the bytes that views need of the buffer that it points to.
    pub viewed_bytes: Vec<i128>,
    pub must_use: bool,
    pub is_entry_point: bool,
}

impl<'a> Checker<'a> {
    pub(super) fn function(
        &mut self,
        name: Name,
        attributes: &'a [Attribute<'a>],
        declared: &'a syntax::Function<'a>,
    ) -> Option<FunctionId> {
        use AttributeKind::{Compute, Diagnostic, Fragment, MustUse, SubgroupSize, Vertex, WorkgroupSize};
        let errors = self.report.errors;
        self.allow(
            attributes,
            &[Compute, Vertex, Fragment, WorkgroupSize, SubgroupSize, MustUse, Diagnostic],
            "a function",
        );
        let id = FunctionId(self.module.functions.len() as u32);
        let entry = self.entry_point(id, name, attributes);
        self.body.function = Function { name: name.text.into(), span: name.span, ..Function::default() };
        if declared.parameters.len() > MAX_PARAMETERS {
            return self.fail(name.span, &format!("there are too many parameters: the limit is {MAX_PARAMETERS}"));
        }
        declared.parameters.iter().for_each(|parameter| self.parameter(parameter, entry.is_some()));
        let result = declared.result.as_ref().map(|result| self.signature_part(result, entry.is_some(), true));
        let (result, result_io) = result.unwrap_or((TypeId::VOID, Io::default()));
        self.body.function.result = result;
        let must_use = find(attributes, MustUse);
        if let Some(attribute) = must_use.filter(|_| result == TypeId::VOID) {
            self.report.error(attribute.span, "@must_use needs a function that has a result");
        }
        (self.body.effects.must_use, self.body.effects.is_entry_point) = (must_use.is_some(), entry.is_some());
        let signature_is_sound = self.report.errors == errors && !self.has_failed_local() && result != TypeId::ERROR;

        let filters = self.apply_filters(attributes, false);
        let is_whole = declared.body.as_ref().is_some_and(|body| self.function_body(body));
        self.filters = filters;

        let is_sound = is_whole && self.report.errors == errors && !self.has_failed_local();
        let Body { function, effects, .. } = std::mem::take(&mut self.body);
        self.module.functions.push(function);
        self.effects.push(effects);
        let stage = entry.as_ref().map(|entry| entry.stage);
        self.uniformity.add_function(&self.module, is_sound.then_some(id), stage, self.report);
        if let Some(entry) = entry.filter(|_| signature_is_sound) {
            self.check_interface(&entry, declared.result.as_ref().map(|it| (it.ty.span, result_io)));
            self.module.entry_points.push(entry);
        }
        Some(id)
    }

    fn has_failed_local(&self) -> bool {
        self.body.function.locals.iter().any(|local| local.ty == TypeId::ERROR)
    }

    fn parameter(&mut self, field: &'a Field<'a>, is_entry_point: bool) {
        let (ty, io) = self.signature_part(field, is_entry_point, false);
        let (name, span) = (field.name.text.into(), field.name.span);
        let root = matches!(self.get(ty), Type::Pointer(_)).then_some(Root::Parameter(self.body.roots.len() as u32));
        self.body.roots.push(root);
        self.body.effects.viewed_bytes.push(0);
        self.body.function.parameters.push(io);
        let local = Local { name, span, kind: LocalKind::Parameter, ty, type_span: field.ty.span, initializer: None };
        self.body.function.locals.push(local);
    }

    /// The type and attributes of a parameter or the result.
    fn signature_part(&mut self, field: &'a Field<'a>, is_entry_point: bool, is_result: bool) -> (TypeId, Io) {
        let what = if is_result { "a result" } else { "a parameter" };
        if is_entry_point {
            self.allow(&field.attributes, &IO_ATTRIBUTES, what);
        } else {
            self.allow(&field.attributes, &[], &format!("{what} of a function that is not an entry point"));
        }
        let span = field.ty.span;
        let ty = self.ty(&field.ty).filter(|&ty| match self.get(ty) {
            Type::Pointer(view) if !is_result => {
                if view.space > AddressSpace::Private {
                    self.uses(Feature::UnrestrictedPointerParameters, span);
                    self.report.firefox(span, "takes pointer parameters only to function and private memory");
                }
                true
            }
            Type::Texture(_) | Type::Sampler { .. } | Type::BindingArray(..) if !is_result => true,
            _ => self.refuse(ty, Facts::NOT_A_VALUE, what, span).is_some(),
        });
        ty.map_or((TypeId::ERROR, Io::default()), |ty| (ty, self.io(field, ty)))
    }

    /// Gives whether the typed body has all of the statements.
    fn function_body(&mut self, body: &'a syntax::Block<'a>) -> bool {
        let first = self.module.expressions.len() as u32;
        let block = self.block(body);
        if self.body.function.result != TypeId::VOID {
            self.note_final_loop_for_firefox(&block);
        }
        let function = &mut self.body.function;
        if block.behavior.has(Behavior::NEXT) && function.result != TypeId::VOID {
            let end = Span { start: body.span.end - 1, ..body.span };
            let error =
                Diagnostic::error(end, format!("'{}' can reach its end without returning a value", function.name));
            self.report.add(error);
        }
        (function.body, function.expressions) = (block, first..self.module.expressions.len() as u32);
        clscope_base::sort::sort(&mut function.callees);
        clscope_base::sort::sort(&mut function.variables);
        function.callees.dedup();
        function.variables.dedup();
        !self.body.lacks_statements
    }

    /// Notes that only `stages` can run `what`.
    pub(super) fn only_in(&mut self, stages: &[Stage], what: &'static str, span: Span) {
        for stage in Stage::ALL.iter().filter(|stage| !stages.contains(stage)) {
            self.body.effects.barred[*stage as usize].get_or_insert((span, what));
        }
    }
}
