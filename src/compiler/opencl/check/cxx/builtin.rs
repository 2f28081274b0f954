//! What needs no declaration: `sizeof`, `printf`, and the ways in which the toolkit's headers reach
//! OpenCL's built-in functions and the toolkit's own intrinsics.

use std::rc::Rc;

use super::format::Direction;
use super::scope::Wanted;
use super::template::lone_path;
use super::{Arg, Checked, Cxx, Entity, InstanceId, Operand, Subject, Ty, Value, error};
use crate::builtins::Element;
use crate::diagnostic::Diagnostic;
use crate::ir::{self, AddressSpace, Conversion};
use crate::opencl::cxx::syntax::{Argument, Expr, ExprKind as Syntax, Flag, Name, Scalar};
use crate::opencl::tree::{Callee, ExprId, ExprKind};
use crate::opencl::types::TypeId;
use crate::source::Span;

/// Before the name of one of OpenCL's built-in functions.
const OPENCL_PREFIX: &str = "__ocl_";

/// Before the name of a function that the toolkit lowers.
const INTRINSIC_PREFIX: &str = "__clscope_";

fn needs_device(builtin: &str) -> bool {
    ["get_", "group", "barrier", "atom", "fence", "printf"].iter().any(|word| builtin.contains(word))
}

impl<'a> Cxx<'a> {
    /// `sizeof` or `alignof`.
    #[inline(never)]
    pub(super) fn measure(&mut self, operand: &'a Argument<'a>, is_size: bool, span: Span) -> Checked<Value> {
        let (ty, _) = self.unevaluated(|cxx| cxx.measured_type(operand))?;
        if is_size && let Some(size) = self.variable_size(ty, span)? {
            return Ok(size);
        }
        let lowered = self.lower_complete(self.referent(ty).unwrap_or(ty), span)?;
        let types = self.c.types();
        self.constant(self.size_type(), if is_size { types.size(lowered) } else { types.align(lowered) }.into(), span)
    }

    /// With the value, if it is one. The parser may have taken a lone name for the wrong kind of thing.
    pub(super) fn measured_type(&mut self, operand: &'a Argument<'a>) -> Checked<(Ty, Option<Value>)> {
        let path = match operand {
            Argument::Value(Expr { kind, .. })
                if let Syntax::Parenthesized(inner) = &**kind
                    && let Syntax::Name(path) = &*inner.kind =>
            {
                Some(path)
            }
            _ => lone_path(operand),
        };
        let value = match (path, operand) {
            (Some(path), _) => {
                let found = self.find_path(path, Wanted::Anything)?;
                if let [entity @ (Entity::Alias(..) | Entity::Bound(Arg::Type(_) | Arg::Template(_)))] = &found[..] {
                    return Ok((self.type_of_entity(entity.clone(), &path.last)?, None));
                }
                self.named(path, found).and_then(|operand| self.as_value(operand))?
            }
            (_, Argument::Value(expression)) => self.value(expression)?,
            (_, Argument::Type(ty)) => return Ok((self.resolve(ty)?, None)),
            (_, Argument::Expansion(inner, _)) => return self.measured_type(inner),
        };
        self.c.record_read(value.id);
        Ok((value.ty, Some(value)))
    }

    pub(super) fn offset_of(&mut self, member: &'a Expr<'a>) -> Checked<Value> {
        let address = self.value(member).and_then(|member| self.address(member))?;
        let offset = self.c.pointer_to_integer(address);
        self.confirm(Value::prvalue(offset, self.size_type()))
    }

    /// A call of a function that nothing declares. `None` if it is not built in.
    #[inline(never)]
    pub(super) fn builtin(
        &mut self,
        name: Name<'a>,
        arguments: Vec<Operand<'a>>,
        span: Span,
    ) -> Checked<Option<Value>> {
        let (text, mut values) = (name.text, Vec::new());
        if text != "printf" && !text.starts_with(OPENCL_PREFIX) && !text.starts_with("__builtin_") {
            return Ok(None);
        }
        match (text, &arguments[..], self.frame.variadic) {
            ("__builtin_addressof", &[Operand::Value(object)], _) => {
                return Ok(Some(Value::prvalue(self.address(object)?, self.pointer_to(object.ty))));
            }
            ("__builtin_va_arguments", _, Some(slots)) => return self.use_object(slots, span).map(Some),
            ("__builtin_va_arguments", ..) => return Err(error(span, "'va_start' needs a function that takes '...'")),
            _ if self.is_host_pass() && self.will_run() && needs_device(text) => return Err(self.device_only(span)),
            _ => {}
        }
        for argument in arguments {
            values.push(self.as_value(argument).and_then(|value| self.read(value))?);
        }
        let ids: Vec<_> = values.iter().map(|value| value.id).collect();
        let call = match text.strip_prefix(OPENCL_PREFIX) {
            Some(own) => {
                let overloads = self.c.import_builtins(own, 300);
                let chosen = self
                    .c
                    .resolve(overloads.iter(), &ids)
                    .map_err(|tied| self.c.unresolved(own, name.span, &ids, &[], &tied))?;
                Some(self.c.apply(chosen, ids, span))
            }
            None if text == "printf" => Some(self.printf(&values, span)),
            None => self.c.intrinsic(text, ids, span),
        };
        let Some(call) = self.confirm(call)? else { return Ok(None) };
        let scalar = self.c.types().arithmetic(self.c.type_of(call)).and_then(Scalar::of);
        if scalar.is_none() && !self.c.types().is_void(self.c.type_of(call)) {
            return Err(error(span, format!("'{text}' gives a value that C++ has no type for")));
        }
        Ok(Some(Value::prvalue(call, scalar.map_or(Ty::VOID, Ty::of))))
    }

    /// The format must be a constant. Any other string that is not one is passed by its address.
    fn printf(&mut self, values: &[Value], span: Span) -> ExprId {
        if let Some((format, rest)) = values.split_first().filter(|_| self.will_run()) {
            self.check_format(format.id, rest, Direction::Print);
        }
        let mut arguments = Vec::new();
        for value in values {
            let is_text = self.pointee(value.ty).is_some_and(|pointee| pointee.plain() == Ty::of(Scalar::Char));
            let constant = if is_text { self.constant_text(value.id) } else { None };
            if is_text && constant.is_none() && arguments.is_empty() {
                let ids = values.iter().map(|value| value.id);
                let scalars = ids.filter(|&id| self.c.types().lanes(self.c.type_of(id)).is_some());
                let callee = Callee::Opaque("printf with a format that is chosen at run time");
                return self.c.add(ExprKind::call(callee, scalars.collect()), TypeId::INT, span);
            }
            arguments.push(constant.unwrap_or(value.id));
        }
        self.c.printf(arguments, 1, span)
    }

    /// A pointer to text as it was before it became generic, if the text is constant.
    fn constant_text(&mut self, pointer: ExprId) -> Option<ExprId> {
        let span = self.c.span(pointer);
        match self.c.program[pointer].kind {
            ExprKind::Retype(inner) | ExprKind::Convert(Conversion::AddressSpace, inner)
                if self.c.constant_string(pointer).is_none() =>
            {
                self.constant_text(inner)
            }
            ExprKind::Conditional([condition, a, b]) => {
                let (a, b) = (self.constant_text(a)?, self.constant_text(b)?);
                Some(self.c.add(ExprKind::Conditional([condition, a, b]), self.c.type_of(a), span))
            }
            _ => {
                let literal = self.c.string(self.c.constant_string(pointer)?, span);
                Some(self.c.rvalue(literal))
            }
        }
    }

    /// The error for host code that reaches, through the toolkit, something that only a device can do.
    #[cold]
    fn device_only(&self, span: Span) -> Box<Diagnostic> {
        let mut links = std::iter::successors(self.frame.origin.as_deref(), |link| link.outer.as_deref());
        match links.find(|link| !self.is_toolkit(link.span)).map(|link| (link.subject, link.span)) {
            Some((Subject::Function(id), call)) if self.is_toolkit(span) => {
                error(call, format!("'{}' is a device function, which host code cannot call", self.function_name(id)))
            }
            _ => error(span, "this is a device function, which host code cannot call"),
        }
    }

    /// How to lower a call of `id`, if it is one of the toolkit's intrinsics or of the host library's primitives.
    pub(super) fn intrinsic(&mut self, id: InstanceId, span: Span) -> Checked<Option<Callee>> {
        let name = self[id].name();
        let is_primitive = self[id].declared.has(Flag::Library) && name.text.starts_with("__");
        let is_intrinsic = name.text.starts_with(INTRINSIC_PREFIX) && self.is_toolkit(name.span);
        if !is_primitive && !is_intrinsic || self[id].declared.is_defined() || self[id].object.is_some() {
            return Ok(None);
        }
        let result = self.result_type(id, span)?;
        if is_primitive {
            let results = self.lower(result, span).map(|ty| self.c.types().lanes(ty).map(|lanes| lanes.ty))?;
            let op = ir::Op::Opaque(name.text.into());
            return Ok(Some(Callee::Emitted(Rc::new(move |builder, operands| {
                builder.emit(op.clone(), operands, results.as_slice())
            }))));
        }
        if self.is_host_pass() && self.will_run() {
            return Err(self.device_only(span));
        }
        let element = |ty| self.representation(self.pointee(ty).unwrap_or(ty)).map_or(Element::Void, Scalar::element);
        let (parameters, gives_pointer) =
            (Vec::from_iter(self[id].parameters.iter().copied().map(element)), self.pointee(result).is_some());
        // A pointer comes back as a number.
        let result = element(if gives_pointer { self.size_type() } else { result });
        let (emit, name) = (self.toolkit.intrinsic, name.text.to_owned());
        Ok(Some(Callee::Emitted(Rc::new(move |builder, operands| {
            let mut values = emit(builder, &name, &parameters, result, operands);
            for value in values.iter_mut().filter(|_| gives_pointer) {
                *value =
                    builder.convert(Conversion::IntegerToPointer, *value, ir::Type::Pointer(AddressSpace::Generic));
            }
            values
        }))))
    }
}
