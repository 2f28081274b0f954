//! Operators that look like calls: `as_type`, `sizeof`, `_Alignof`, `vec_step`, and clang's `__builtin_*`.

use super::{Checker, Purpose};
use crate::builtins::{Element, is_builtin};
use crate::ir::eval;
use crate::opencl::tree::{Callee, ExprId, ExprKind};
use crate::opencl::types::{Arithmetic, TypeId, numeric_type_named};
use crate::source::Span;

impl Checker<'_> {
    /// `None` if there is no such function, or it takes other arguments.
    pub(super) fn intrinsic(&mut self, name: &str, arguments: Vec<ExprId>, span: Span) -> Option<ExprId> {
        if let Some(ty) = name.strip_prefix("as_").and_then(|ty| self.reinterpreted_type(ty)) {
            return Some(match arguments[..] {
                [value] => self.reinterpret(value, ty, span),
                _ => self.invalid(span, format!("'{name}' takes one argument")),
            });
        }
        if name.starts_with("__builtin_amdgcn_")
            && self.dialect.target.macros.iter().any(|(own, _)| own == "__AMDGCN__")
        {
            return Some(self.amd_instruction(arguments, span));
        }
        let wide = if self.dialect.has_double { Element::Double } else { Element::Float };
        Some(match (name.strip_prefix("__builtin_")?, &arguments[..]) {
            ("inff" | "huge_valf", []) => self.float_constant(Element::Float, f64::INFINITY, span),
            ("inf" | "huge_val", []) => self.float_constant(wide, f64::INFINITY, span),
            ("nanf", [_]) => self.float_constant(Element::Float, f64::NAN, span),
            ("nan", [_]) => self.float_constant(wide, f64::NAN, span),
            ("expect", &[value, _]) => self.coerce(value, TypeId::of(Element::Long), Purpose::Pass),
            ("constant_p", &[value]) => self.constant(TypeId::INT, self.evaluate(value).is_some().into(), span),
            ("choose_expr", &[condition, a, b]) => {
                if self.integer_constant(condition, "the condition") == Some(0) {
                    b
                } else {
                    a
                }
            }
            ("assume", [_]) => self.add(ExprKind::Statements(vec![].into(), None), TypeId::VOID, span),
            ("unreachable", []) => {
                let call = self.add(ExprKind::Statements(vec![].into(), None), TypeId::VOID, span);
                self.record_noreturn(call)
            }
            ("trap", []) => {
                let call = self.add(ExprKind::call(Callee::Opaque("__builtin_trap"), vec![]), TypeId::VOID, span);
                self.record_noreturn(call)
            }
            ("bswap16", &[value]) => self.swap_bytes(value, Element::UShort, span),
            ("bswap32", &[value]) => self.swap_bytes(value, Element::UInt, span),
            ("bswap64", &[value]) => self.swap_bytes(value, Element::ULong, span),
            ("shufflevector", &[a, b, ref lanes @ ..]) => self.shuffle_vector(a, b, lanes, span)?,
            (name, _) => self.c_library_function(name, arguments, wide, span)?,
        })
    }

    /// `__builtin_amdgcn_*`, which kernels use when AMD's macros are defined. These can be inspected but not run.
    /// Nearly all return a `uint`, or the floating type that they take.
    fn amd_instruction(&mut self, arguments: Vec<ExprId>, span: Span) -> ExprId {
        let float = arguments
            .first()
            .and_then(|&first| self.types().arithmetic(self.type_of(first)))
            .filter(|own| own.is_float());
        let call = ExprKind::call(Callee::Opaque("an instruction of AMD's, __builtin_amdgcn_*"), arguments);
        self.add(call, TypeId::of(float.unwrap_or(Element::UInt)), span)
    }

    fn reinterpreted_type(&mut self, name: &str) -> Option<TypeId> {
        let size = self.types().size_element();
        let (element, lanes) = match name {
            "size_t" | "uintptr_t" => (size, 1),
            "ptrdiff_t" | "intptr_t" => (size.signed(), 1),
            _ => numeric_type_named(name)?,
        };
        let is_missing = element == Element::Double && !self.dialect.has_double;
        (!is_missing).then(|| self.numeric_type(element, lanes))
    }

    fn float_constant(&mut self, element: Element, value: f64, span: Span) -> ExprId {
        let ty = TypeId::of(element);
        let constant = self.constant(ty, eval::float_bits(self.types().lane_type(ty), value), span);
        self.note_double_constant(constant, || value as f32);
        constant
    }

    /// `__builtin_sqrtf`, `__builtin_popcountl` and the like, as OpenCL's function on the type that the suffix names.
    fn c_library_function(&mut self, name: &str, arguments: Vec<ExprId>, wide: Element, span: Span) -> Option<ExprId> {
        let is_on_integers = |stem: &&str| matches!(*stem, "clz" | "ctz" | "popcount" | "abs");
        let (stem, element) = match Some(name.trim_end_matches('l')).filter(is_on_integers) {
            Some(stem) => (stem, if stem == name { Element::Int } else { Element::Long }),
            None if name == "rotateleft32" => ("rotate", Element::UInt),
            None if name == "rotateleft64" => ("rotate", Element::ULong),
            None if is_builtin(name) => (name, wide),
            None => (name.strip_suffix('f')?, Element::Float),
        };
        let overloads = self.import_builtins(stem, self.dialect.version.max(200));
        let takes_element = |parameters: &[TypeId]| parameters.first() == Some(&TypeId::of(element));
        let overload =
            overloads.iter().find(|own| own.parameters.len() == arguments.len() && takes_element(&own.parameters))?;
        let call = self.apply(overload, arguments, span);
        Some(if element.is_signed_integer() { self.convert(call, Element::Int) } else { call })
    }

    fn swap_bytes(&mut self, value: ExprId, element: Element, span: Span) -> ExprId {
        let (value, count) = (self.coerce(value, TypeId::of(element), Purpose::Pass), (element.width() / 8) as u8);
        let bytes = self.numeric_type(Element::UChar, count);
        let bytes = self.reinterpret(value, bytes, span);
        let reversed = self.pick(bytes, &Vec::from_iter((0..count).rev()), span);
        self.reinterpret(reversed, TypeId::of(element), span)
    }

    fn shuffle_vector(&mut self, a: ExprId, b: ExprId, lanes: &[ExprId], span: Span) -> Option<ExprId> {
        let (element, length) = self.types().vector(self.type_of(a))?;
        if !self.types().same(self.type_of(a), self.type_of(b)) || !matches!(lanes.len(), 2..=4 | 8 | 16) {
            return None;
        }
        let sources = [a, b].map(|source| self.add(ExprKind::Bound(source), self.type_of(a), span));
        let mut parts = Vec::new();
        for &lane in lanes {
            // -1 leaves the lane undefined.
            let lane = u8::try_from(self.integer_constant(lane, "a lane")?.max(0)).ok()?;
            parts.push(self.pick(*sources.get(usize::from(lane / length))?, &[lane % length], span));
        }
        let ty = self.numeric_type(element, lanes.len() as u8);
        let vector = self.add(ExprKind::Vector(parts.into()), ty, span);
        Some([b, a].into_iter().fold(vector, |body, source| self.add(ExprKind::Let(source, body), ty, span)))
    }

    /// `__builtin_convertvector`.
    pub fn convert_vector(&mut self, operand: ExprId, to: TypeId, span: Span) -> ExprId {
        let value = self.rvalue(operand);
        match (self.types().vector(self.type_of(value)), self.types().vector(to)) {
            (Some((_, own)), Some((element, lanes))) if own == lanes => self.convert(value, element),
            _ => self.invalid(span, "__builtin_convertvector takes a vector and a vector type of the same length"),
        }
    }

    /// `sizeof` or `_Alignof`, as `measure` says.
    pub fn size_or_alignment(&mut self, ty: TypeId, span: Span, measure: impl FnOnce(&Self) -> u32) -> ExprId {
        match ty {
            TypeId::ERROR => self.error_expression(span),
            _ if self.types().is_complete(ty) => self.size_constant(measure(self), span),
            _ => self.invalid(span, format!("cannot measure the incomplete type {}", self.types().describe(ty))),
        }
    }

    pub fn vector_step(&mut self, ty: TypeId, span: Span) -> ExprId {
        match self.types().numeric(ty) {
            Some((_, lanes)) => self.constant(TypeId::INT, lanes.next_power_of_two().into(), span),
            None if ty == TypeId::ERROR => self.error_expression(span),
            None => {
                self.invalid(span, format!("vec_step requires a scalar or vector, not {}", self.types().describe(ty)))
            }
        }
    }

    /// An object of this type at address 0, whose members' addresses are their offsets.
    pub fn object_at_zero(&mut self, ty: TypeId, span: Span) -> ExprId {
        let pointer = self.program.types.pointer_to(ty.into());
        let null = self.constant(pointer, 0, span);
        self.dereference(null, span)
    }

    /// Models an `asm` statement as one opaque call for each output. The first call takes the inputs.
    pub fn assembly(&mut self, outputs: Vec<ExprId>, inputs: Vec<ExprId>, span: Span) -> Vec<ExprId> {
        let inputs: Vec<ExprId> = inputs.into_iter().map(|input| self.rvalue(input)).collect();
        let call = |inputs| ExprKind::call(Callee::Opaque("inline assembly"), inputs);
        let mut inputs = Some(inputs);
        let mut steps = Vec::new();
        for output in
            outputs.into_iter().filter(|&output| self.types().lanes(self.type_of(output)).is_some()).collect::<Vec<_>>()
        {
            let value = self.add(call(inputs.take().unwrap_or_default()), self.type_of(output), span);
            steps.push(self.assign(output, value, span));
        }
        steps.extend(inputs.map(|inputs| self.add(call(inputs), TypeId::VOID, span)));
        steps
    }
}
