//! Places, the expressions that name memory: `*`, `[]`, `.`, `->`, vector components and string literals. Also `&`, and
//! the rules for assigning to a place.

use super::Checker;
use crate::builtins::Element;
use crate::diagnostic::Diagnostic;
use crate::ir::AddressSpace;
use crate::opencl::tree::{Callee, Components, Data, ExprId, ExprKind, Initializer, Storage, Variable};
use crate::opencl::types::{Qualified, TypeId, TypeKind};
use crate::source::Span;

/// A lane that no vector has.
const NO_LANE: u8 = 16;

/// The lanes that a name such as `xy`, `s0f` or `hi` picks from a vector of this length.
pub(super) fn components(name: &str, lanes: u8) -> Result<Vec<u8>, &'static str> {
    let half = lanes.div_ceil(2);
    let letters =
        |set: &str| name.chars().map(|letter| set.find(letter).map(|lane| lane as u8)).collect::<Option<Vec<_>>>();
    let picked = match name {
        "lo" => return Ok((0..half).collect()),
        "hi" => return Ok((half..2 * half).collect()),
        "even" => return Ok((0..half).map(|lane| 2 * lane).collect()),
        "odd" => return Ok((0..half).map(|lane| 2 * lane + 1).collect()),
        _ => match name.strip_prefix(['s', 'S']) {
            Some(digits) => digits.chars().map(|digit| digit.to_digit(16).map(|lane| lane as u8)).collect(),
            None => letters("xyzw").or_else(|| letters("rgba")),
        },
    };
    match picked {
        None => Err("components are named x, y, z and w, or s0 to sf"),
        Some(picked) if picked.iter().any(|&lane| lane >= lanes) => Err("that is past the end of the vector"),
        Some(picked) if matches!(picked.len(), 1..=4 | 8 | 16) => Ok(picked),
        Some(_) => Err("the number of components must be 1, 2, 3, 4, 8 or 16"),
    }
}

impl Checker<'_> {
    pub fn dereference(&mut self, operand: ExprId, span: Span) -> ExprId {
        let pointer = self.rvalue(operand);
        match self.types().pointee(self.type_of(pointer)) {
            Some(pointee) => self.add(ExprKind::Dereference(pointer), pointee, span),
            None if self.is_error(pointer) => pointer,
            None => self.invalid(span, format!("indirection requires a pointer, not {}", self.describe(pointer))),
        }
    }

    pub fn address_of(&mut self, place: ExprId, span: Span) -> ExprId {
        let ty = self.program[place].ty();
        match (&self.program[place].kind, self.types().kind(ty.ty)) {
            (_, TypeKind::Error) => place,
            (ExprKind::Swizzle(..) | ExprKind::Component(..), _) => {
                let error = Diagnostic::error(span, "cannot take the address of a vector's component");
                self.reject(
                    error.with_hint("cast the vector's address to a pointer to its elements, or use a variable"),
                )
            }
            (_, TypeKind::Basic(Element::Image(..) | Element::Sampler)) => {
                self.invalid(span, format!("cannot take the address of {}", self.describe(place)))
            }
            _ if !self.program.is_place(place) => {
                self.invalid(span, format!("cannot take the address of an rvalue of type {}", self.describe(place)))
            }
            _ => {
                let pointer = self.program.types.pointer_to(ty);
                self.add(ExprKind::Address(place), pointer, span)
            }
        }
    }

    pub fn subscript(&mut self, base: ExprId, index: ExprId, span: Span) -> ExprId {
        let is_reversed = self.types().integer(self.type_of(base)).is_some();
        let (base, index) = if is_reversed { (index, base) } else { (base, index) };
        let (ty, index) = (self.program[base].ty(), self.rvalue(index));
        match self.types().kind(ty.ty) {
            _ if self.is_error(base) || self.is_error(index) => self.error_expression(span),
            TypeKind::Basic(_) | TypeKind::Atomic(_) | TypeKind::Record(_) | TypeKind::Error => {
                let subject = self.describe(if is_reversed { index } else { base });
                self.invalid(span, format!("subscripted value is not an array, pointer or vector, but {subject}"))
            }
            _ if self.types().integer(self.type_of(index)).is_none() => {
                self.invalid(self.span(index), format!("a subscript must be an integer, not {}", self.describe(index)))
            }
            TypeKind::Array(element, _) => {
                let index = self.index(index);
                self.add(ExprKind::Element(base, index), ty.with_type(element), span)
            }
            TypeKind::Vector(element, lanes) => match self.program.constant(index) {
                Some(lane) if lane < lanes.into() => self.pick(base, &[lane as u8], span),
                _ => {
                    // Cutting a 64-bit index down could bring it back within the vector.
                    let is_wide = self.types().size(self.type_of(index)) == 8;
                    let index = if is_wide { index } else { self.convert(index, Element::Int) };
                    self.add(ExprKind::Component(base, index), ty.with_type(TypeId::of(element)), span)
                }
            },
            TypeKind::Pointer(pointee) => {
                let pointer = self.rvalue(base);
                let address = self.offset(pointer, index, false, span);
                self.add(ExprKind::Dereference(address), pointee, span)
            }
        }
    }

    /// Warns of an access at a constant index outside an array. It is silent within macros, which often guard the
    /// access, and for arrays of 0 or 1 elements, which are often flexible array members.
    pub(super) fn check_bounds(&mut self, place: ExprId) {
        if let ExprKind::Element(array, index) = self.program[place].kind
            && let TypeKind::Array(_, Some(length @ 2..)) = self.types().kind(self.type_of(array))
            && self.program.constant(index).is_some_and(|bits| bits >= length.into())
            && self.dead_branches == 0
            && self.span(index).expansion == 0
            && let Some(index) = self.integer_value(index)
        {
            self.warn(self.span(place), format!("array index {index} is outside {}", self.describe(array)));
        }
    }

    /// `base->name`.
    pub fn arrow(&mut self, base: ExprId, name: &str, at: Span) -> ExprId {
        let pointer = self.rvalue(base);
        if self.types().pointee(self.type_of(pointer)).is_none() && !self.is_error(pointer) {
            let error =
                Diagnostic::error(at, format!("member reference type {} is not a pointer", self.describe(base)));
            return self.reject(error.with_hint("use '.' instead of '->'"));
        }
        let whole = self.dereference(pointer, self.span(base));
        self.member(whole, name, at)
    }

    /// `base.name`.
    pub fn member(&mut self, base: ExprId, name: &str, at: Span) -> ExprId {
        let span = self.span(base).to(at);
        match self.types().kind(self.type_of(base)) {
            TypeKind::Error => base,
            TypeKind::Vector(_, lanes) => match components(name, lanes) {
                Ok(picked) => self.pick(base, &picked, span),
                Err(why) => self.invalid(at, format!("{} has no component '{name}': {why}", self.describe(base))),
            },
            _ => {
                let Some(path) = self.types().path_to_member(self.type_of(base), name) else {
                    return self.reject(self.no_member(self.type_of(base), name, at));
                };
                let whole = self.materialize(base);
                let mut ty = self.program[whole].ty();
                for (_, field) in &path {
                    ty.ty = field.ty.ty;
                    ty.qualifiers.is_const |= field.ty.qualifiers.is_const;
                    ty.qualifiers.is_volatile |= field.ty.qualifiers.is_volatile;
                }
                self.add(ExprKind::Member(whole, path.iter().map(|(_, field)| field.offset).sum()), ty, span)
            }
        }
    }

    /// Gives a struct value an address. A place or a call's result has one, and anything else is copied to a temporary.
    fn materialize(&mut self, id: ExprId) -> ExprId {
        if self.program.is_place(id) || matches!(self.program[id].kind.callee(), Some(Callee::Function(_))) {
            return id;
        }
        self.temporary(self.type_of(id).into(), Initializer { values: vec![(0, id)], has_gaps: false }, self.span(id))
    }

    pub(super) fn temporary(&mut self, ty: Qualified, initializer: Initializer, span: Span) -> ExprId {
        let ty = ty.in_space(AddressSpace::Private);
        let variable = self.program.add_variable(Variable::new("", ty, Storage::Automatic, span));
        self.add(ExprKind::CompoundLiteral(variable, Box::new(initializer)), ty, span)
    }

    /// Some lanes of a vector. A swizzle of a swizzle becomes one.
    pub(super) fn pick(&mut self, mut vector: ExprId, lanes: &[u8], span: Span) -> ExprId {
        let ty = self.program[vector].ty();
        let Some((element, count)) = self.types().vector(ty.ty) else { return self.error_expression(span) };
        let mut picked: Components = [NO_LANE; 16];
        picked.iter_mut().zip(lanes).filter(|(_, lane)| **lane < count).for_each(|(slot, &lane)| *slot = lane);
        if let ExprKind::Swizzle(inner, ref outer) = self.program[vector].kind {
            picked = picked.map(|lane| outer.get(usize::from(lane)).copied().unwrap_or(NO_LANE));
            vector = inner;
        }
        let result = self.numeric_type(element, lanes.len() as u8);
        self.add(ExprKind::Swizzle(vector, picked.into()), ty.with_type(result), span)
    }

    /// A string literal, without its final zero.
    pub fn string(&mut self, bytes: Vec<u8>, span: Span) -> ExprId {
        let array = self.array_of(TypeId::CHAR, Some(bytes.len() as i128 + 1), span);
        let mut variable =
            Variable::new("", Qualified::from(array).in_space(AddressSpace::Constant), Storage::Static, span);
        variable.data = Some(Box::new(Data { bytes, pointers: Vec::new() }));
        let id = self.program.add_variable(variable);
        self.variable(id, span)
    }

    /// Whether a place can be assigned to. If not, reports an error.
    pub(super) fn is_assignable(&mut self, place: ExprId, at: Span) -> bool {
        let (ty, whole) = (self.program[place].ty(), self.program.whole_object(place));
        let mut error = match self.types().kind(ty.ty) {
            TypeKind::Error => return false,
            _ if !self.program.is_place(whole) => Diagnostic::error(at, "expression is not assignable"),
            _ if ty.space() == AddressSpace::Constant => Diagnostic::error(at, "cannot write to '__constant' memory")
                .with_hint("a buffer that a kernel writes must be '__global'"),
            _ if ty.qualifiers.is_const => Diagnostic::error(
                at,
                format!("cannot assign to a value of const-qualified type '{}'", self.types().spell(ty)),
            ),
            TypeKind::Array(..) | TypeKind::Basic(Element::Image(..) | Element::Sampler) => {
                Diagnostic::error(at, format!("type {} is not assignable", self.describe(place)))
            }
            TypeKind::Record(id) if self.types().record(id).has_const_member => {
                Diagnostic::error(at, format!("cannot assign to {}, which has a const member", self.describe(place)))
            }
            _ if self.repeats_a_lane(place) => Diagnostic::error(at, "cannot assign to a component more than once"),
            _ => return self.is_accessible(place),
        };
        if let Some(variable) = self.root_variable(place).filter(|variable| !variable.name.is_empty()) {
            error = error.with_note(variable.span, format!("'{}' is declared here", variable.name));
        }
        self.report(error);
        false
    }

    fn repeats_a_lane(&self, place: ExprId) -> bool {
        let ExprKind::Swizzle(_, lanes) = &self.program[place].kind else { return false };
        lanes.iter().enumerate().any(|(at, lane)| *lane != NO_LANE && lanes[..at].contains(lane))
    }

    /// The variable that a place is within, or that holds the pointer to it.
    fn root_variable(&self, mut id: ExprId) -> Option<&Variable<'_>> {
        loop {
            id = match self.program[self.program.whole_object(id)].kind {
                ExprKind::Variable(variable) => return Some(&self.program[variable]),
                ExprKind::Dereference(inner) | ExprKind::Load(inner) | ExprKind::Binary(_, inner, _) => inner,
                _ => return None,
            };
        }
    }
}
