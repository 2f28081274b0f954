//! Expressions that do not begin with an operand: constants, names, calls, and the keywords that give a value.

use super::{Checked, Walker};
use crate::builtins::Element;
use crate::literal;
use crate::opencl::check::Fact;
use crate::opencl::syntax::{Kind, Node};
use crate::opencl::tree::{ExprId, ExprKind};
use crate::opencl::types::{Qualified, TypeId};

impl Walker<'_, '_> {
    pub(super) fn operand(&mut self, node: &Node) -> Checked<ExprId> {
        match node.kind {
            Kind::Name => Ok(self.check.identifier(self.name(node))),
            Kind::Number | Kind::Character | Kind::String | Kind::Boolean(_) | Kind::FunctionName => {
                Ok(self.literal(node))
            }
            Kind::Parenthesized | Kind::Extension => {
                let inner = self.expression_at(node, 0)?;
                self.finish(node).map(|()| inner)
            }
            Kind::Prefix(operator) => self.prefix(operator, node),
            Kind::Call => self.call(node),
            Kind::Cast => self.cast(node),
            Kind::Arguments => self.comma_expression(node),
            Kind::CompoundLiteral => self.compound_literal(node),
            Kind::StatementExpression => self.statement_expression(node),
            Kind::Sizeof | Kind::Alignof | Kind::VecStep => self.measurement(node),
            Kind::GenericSelection => self.generic_selection(node),
            _ => self.type_builtin(node).and_then(|value| self.finish(node).map(|()| value)),
        }
    }

    #[inline(never)]
    fn literal(&mut self, node: &Node) -> ExprId {
        let (text, span) = (self.text(node), self.first_span(node));
        let value = match node.kind {
            Kind::Number => literal::number(text, self.check.dialect.unsuffixed_float),
            Kind::Character => literal::character(text).map(|value| (Element::Int, value as u64)),
            Kind::Boolean(value) => Ok((Element::Bool, value.into())),
            Kind::String => {
                let bytes = self.string_bytes(node);
                return self.check.string(bytes, self.span(node));
            }
            _ => {
                let function = self.check.flow.as_ref().map_or("", |flow| self.check.program[flow.function].name);
                return self.check.string(function.into(), span);
            }
        };
        match value {
            Ok((Element::Half, _)) if !self.check.dialect.has_half => {
                self.check.invalid(span, "a 'half' constant requires cl_khr_fp16")
            }
            Ok((element, bits)) => {
                let constant = self.check.constant(TypeId::of(element), bits, span);
                // Read again, since rounding the double would round twice.
                let as_float = || literal::number(text, Element::Float).map_or(0, |(_, bits)| bits as u32);
                self.check.note_double_constant(constant, || f32::from_bits(as_float()));
                constant
            }
            Err(message) => self.check.invalid(span, message),
        }
    }

    /// Adjacent string literals, joined.
    pub(super) fn string_bytes(&mut self, node: &Node) -> Vec<u8> {
        let mut bytes = Vec::new();
        for token in self.tree.tokens(node).iter().filter(|token| !token.is_pragma()) {
            match literal::bytes(self.check.text(token.text)) {
                Ok(more) => bytes.extend(more),
                Err(message) => self.check.error(token.span, message),
            }
        }
        bytes
    }

    #[inline(never)]
    fn call(&mut self, node: &Node) -> Checked<ExprId> {
        let callee = &self.parts(node)[0];
        let name = self.name(self.parts(callee).first().unwrap_or(callee));
        self.check.scopes.note_use(name);
        let arguments = self.part(node, 1).and_then(|list| self.arguments(list))?;
        Ok(self.check.call(name, arguments, name.span.to(self.tree.last_span(node))))
    }

    #[inline(never)]
    fn compound_literal(&mut self, node: &Node) -> Checked<ExprId> {
        let (ty, init) = (self.type_name_at(node, 0)?, self.initializer_at(node, 1)?);
        Ok(self.check.compound_literal(ty, &init, self.span(node)))
    }

    #[inline(never)]
    fn statement_expression(&mut self, node: &Node) -> Checked<ExprId> {
        let block = self.part(node, 0)?;
        self.check.flow().begin_statement_expression();
        let (first, mut statements) = (self.check.program.expressions.len(), Vec::new());
        let result = self.scoped(block, &mut statements);
        let expression = self.check.end_statement_expression(statements, first, self.span_between(node, block));
        result.and_then(|()| self.finish(node)).map(|()| expression)
    }

    /// The type name that is a child of `parent`.
    pub(super) fn type_name_at(&mut self, parent: &Node, index: usize) -> Checked<Qualified> {
        self.part(parent, index).and_then(|node| self.type_name(node))
    }

    /// The type of the operand of `sizeof`, `typeof` and the like. Gives the expression too, if it is not a type name.
    pub(super) fn unevaluated_operand(&mut self, node: &Node) -> Checked<(Qualified, Option<ExprId>)> {
        if self.part(node, 0)?.kind == Kind::TypeName {
            return Ok((self.type_name_at(node, 0)?, None));
        }
        let expression = self.operand_at(node, 0, true)?;
        Ok((self.check.program[expression].ty(), Some(expression)))
    }

    /// `sizeof`, `_Alignof` or `vec_step`.
    #[inline(never)]
    fn measurement(&mut self, node: &Node) -> Checked<ExprId> {
        let (Qualified { ty, .. }, expression) = self.unevaluated_operand(node)?;
        self.finish(node)?;
        if let Some(expression) = expression {
            self.check.record_read(expression);
        }
        let span = self.span(node);
        Ok(match (node.kind, expression.map(|id| &self.check.program[id].kind)) {
            (Kind::VecStep, _) => self.check.vector_step(ty, span),
            (Kind::Sizeof, _) => self.check.size_or_alignment(ty, span, |check| check.types().size(ty)),
            (_, Some(&ExprKind::Variable(id))) => {
                self.check.size_or_alignment(ty, span, |check| check.program.alignment_of(id))
            }
            _ => self.check.size_or_alignment(ty, span, |check| check.types().align(ty)),
        })
    }

    #[inline(never)]
    fn generic_selection(&mut self, node: &Node) -> Checked<ExprId> {
        let control = self.operand_at(node, 0, true)?;
        let control = self.check.rvalue(control);
        let (mut chosen, mut default, mut for_float) = (None, None, None);
        for association in &self.parts(node)[1..] {
            let key = self.part(association, 0)?;
            let ty = if key.kind == Kind::Default { None } else { Some(self.type_name(key)?) };
            let value = self.operand_at(association, 1, true)?;
            match ty {
                None => default = Some(value),
                Some(ty) if !ty.qualifiers.is_const && self.check.types().same(ty.ty, self.check.type_of(control)) => {
                    chosen = Some(value)
                }
                Some(ty) if self.check.types().same(ty.ty, TypeId::of(Element::Float)) => for_float = Some(value),
                Some(_) => {}
            }
        }
        let why = "no association of _Generic takes a double";
        let result = chosen.or(default).or_else(|| for_float.filter(|_| self.check.demote(control, why) != control));
        let result = result.or(self.check.is_error(control).then_some(control));
        let result = result.unwrap_or_else(|| {
            self.check.invalid(self.check.span(control), "no association of _Generic has this type")
        });
        self.finish(node).map(|()| result)
    }

    /// One of the `__builtin_` functions that take a type as an argument.
    #[inline(never)]
    fn type_builtin(&mut self, node: &Node) -> Checked<ExprId> {
        if let Kind::AsType | Kind::ConvertVector = node.kind {
            let (value, ty) = (self.expression_at(node, 0)?, self.type_name_at(node, 1)?.ty);
            let span = self.span_between(node, &self.parts(node)[1]);
            return Ok(match node.kind {
                Kind::AsType => self.check.reinterpret(value, ty, span),
                _ => self.check.convert_vector(value, ty, span),
            });
        }
        let ty = self.type_name_at(node, 0)?.ty;
        let (first, second) = (&self.parts(node)[0], self.part(node, 1)?);
        let span = self.span_between(first, second);
        if node.kind == Kind::TypesCompatible {
            let other = self.type_name(second)?.ty;
            return Ok(self.check.constant(TypeId::INT, self.check.types().compatible(ty, other).into(), span));
        }
        // `offsetof` is the address of the member in an object at address 0.
        let (whole, name) = (self.check.object_at_zero(ty, self.first_span(first)), self.leftmost_operand(second));
        self.check.scopes.note(self.name(name), Fact::MemberOf(ty));
        let member = self.check.member(whole, self.text(name), self.first_span(name));
        let member = self.expression_from(second, Some(member))?;
        let address = self.check.address_of(member, span);
        Ok(self.check.cast(address, TypeId::of(self.check.types().size_element()), span))
    }
}
