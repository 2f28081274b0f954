//! Expressions, each lowered to one value per lane.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::function::{Lowering, lane_types};
use super::place::Purpose;
use crate::ir::{BinaryOp, Comparison, Jump, Op, Type, UnaryOp, Value, Values};
use crate::opencl::tree::{Components, ExprId, ExprKind, Operator};
use crate::opencl::types::Lanes;

/// An operand of a floating-point sum. A product keeps its factors apart, so that it can become a fused multiply-add.
enum Term {
    Values(Values),
    Product(Values, Values),
}

impl Lowering<'_, '_> {
    pub fn lanes_of(&self, id: ExprId) -> Lanes {
        let ty = self.type_of(id);
        self.types.lanes(ty).unwrap_or_else(|| Lanes { ty: self.types.lane_type(ty), count: 1 })
    }

    /// The value of a scalar or pointer, or the address of an aggregate.
    pub fn scalar(&mut self, id: ExprId) -> Value {
        self.value(id)[0]
    }

    /// No values for `void`. Each case that needs locals has a function of its own, to keep this frame small.
    pub fn value(&mut self, id: ExprId) -> Values {
        self.last_expression = self.last_expression.max(id.0 as usize);
        match self.tree[id].kind {
            ExprKind::Constant(bits) => smallvec![self.builder.constant(self.lanes_of(id).ty, bits)],
            ExprKind::Load(place) => self.load_place(place),
            ExprKind::Address(place) => smallvec![self.memory(place, Purpose::Address).pointer],
            ExprKind::Assign(place, value) => self.assign(place, value),
            ExprKind::Update { place, value, gives_old_value } => self.update(place, value, gives_old_value),
            ExprKind::Let(first, body) => self.bind(first, body),
            ExprKind::Bound(source) => self.bound_value(source),
            ExprKind::Swizzle(vector, ref components) => self.shuffle(id, vector, **components),
            ExprKind::Component(vector, index) => self.component(id, vector, index),
            ExprKind::Retype(operand)
            | ExprKind::Convert(_, operand)
            | ExprKind::Reinterpret(operand)
            | ExprKind::Splat(operand)
            | ExprKind::Unary(_, operand) => self.unary(id, operand),
            ExprKind::Vector(ref parts) => self.values(&Rc::clone(parts)),
            ExprKind::Binary(..) => self.chain(id),
            ExprKind::Conditional(operands) => self.conditional(id, operands),
            ExprKind::Select(operands) => self.select(id, operands),
            ExprKind::Call(ref callee, ref arguments) => self.call(id, &Rc::clone(callee), &Rc::clone(arguments)),
            ExprKind::Statements(ref statements, result) => {
                self.statements(&Rc::clone(statements));
                self.values(result.as_slice())
            }
            ExprKind::Error
            | ExprKind::Variable(_)
            | ExprKind::CompoundLiteral(..)
            | ExprKind::Dereference(_)
            | ExprKind::Member(..)
            | ExprKind::Element(..) => unreachable!("the checker loads from places, and errors are not lowered"),
        }
    }

    /// The lanes of each expression in turn.
    pub fn values(&mut self, expressions: &[ExprId]) -> Values {
        let mut values = Values::new();
        for &expression in expressions {
            values.extend(self.value(expression));
        }
        values
    }

    #[inline(never)]
    fn load_place(&mut self, source: ExprId) -> Values {
        let place = self.place(source);
        self.builder.span = self.tree[source].span;
        self.load(&place, self.type_of(source))
    }

    #[inline(never)]
    fn assign(&mut self, target: ExprId, value: ExprId) -> Values {
        let (values, place) = (self.value(value), self.place(target));
        self.builder.span = self.tree[target].span;
        self.store(&place, self.type_of(target), &values);
        values
    }

    #[inline(never)]
    fn update(&mut self, target: ExprId, value: ExprId, gives_old_value: bool) -> Values {
        let (place, ty, span) = (self.place(target), self.type_of(target), self.tree[target].span);
        self.builder.span = span;
        let old = self.load(&place, ty);
        self.bound.push((target, old.clone()));
        let new = self.value(value);
        self.bound.pop();
        self.builder.span = span;
        self.store(&place, ty, &new);
        if gives_old_value { old } else { new }
    }

    #[inline(never)]
    fn bind(&mut self, first: ExprId, body: ExprId) -> Values {
        let values = self.value(first);
        self.bound.push((first, values));
        let result = self.value(body);
        self.bound.pop();
        result
    }

    #[inline(never)]
    fn bound_value(&self, source: ExprId) -> Values {
        self.bound.iter().rfind(|(bound, _)| *bound == source).map(|(_, values)| values.clone()).unwrap_or_default()
    }

    #[inline(never)]
    fn shuffle(&mut self, id: ExprId, vector: ExprId, components: Components) -> Values {
        let (lanes, result) = (self.value(vector), self.lanes_of(id));
        let picked = components[..result.count].iter().map(|&lane| lanes.get(usize::from(lane)).copied());
        picked.map(|value| value.unwrap_or_else(|| self.builder.function.undefined(result.ty))).collect()
    }

    #[inline(never)]
    fn component(&mut self, id: ExprId, vector: ExprId, index: ExprId) -> Values {
        let (lanes, index) = (self.value(vector), self.scalar(index));
        self.builder.span = self.tree[id].span;
        self.bound_vector(lanes.len(), index);
        smallvec![self.pick(&lanes, index)]
    }

    #[inline(never)]
    fn unary(&mut self, id: ExprId, operand: ExprId) -> Values {
        let values = self.value(operand);
        self.apply_unary(id, values)
    }

    #[inline(never)]
    fn apply_unary(&mut self, id: ExprId, mut values: Values) -> Values {
        let (expr, result) = (&self.tree[id], self.lanes_of(id));
        self.builder.span = expr.span;
        match expr.kind {
            ExprKind::Convert(conversion, _) => {
                values.iter_mut().for_each(|lane| *lane = self.builder.convert(conversion, *lane, result.ty));
            }
            ExprKind::Unary(op, _) => values.iter_mut().for_each(|lane| *lane = self.builder.unary(op, *lane)),
            ExprKind::Splat(_) => values.resize(result.count, values[0]),
            ExprKind::Reinterpret(_) => {
                // A vector of three components has the size of one of four.
                let padding = self.builder.constant(self.builder.ty(values[0]), 0);
                values.resize(values.len().next_power_of_two(), padding);
                values = self.builder.reinterpret(&values, result.ty);
                values.truncate(result.count);
            }
            _ if self.types.is_void(expr.type_id()) => values.clear(),
            _ => {}
        }
        values
    }

    /// Lowers `a op b op c …` from the left in a loop, so that its length does not matter.
    #[inline(never)]
    fn chain(&mut self, last: ExprId) -> Values {
        let mut links: SmallVec<[(ExprId, Operator, ExprId); 4]> = SmallVec::new();
        let mut first = last;
        while let ExprKind::Binary(operator, left, right) = self.tree[first].kind {
            links.push((first, operator, right));
            first = left;
        }
        let mut values = self.value(first);
        while let Some((id, operator, right)) = links.pop() {
            values = match (operator, links.last()) {
                (Operator::Arithmetic(BinaryOp::FMul), Some(&(sum, Operator::Contractible(op), addend))) => {
                    links.pop();
                    let product = Term::Product(values, self.value(right));
                    self.sum(sum, op, product, addend)
                }
                (Operator::Contractible(op), _) => self.sum(id, op, Term::Values(values), right),
                (Operator::And | Operator::Or, _) => {
                    self.short_circuit(id, operator == Operator::And, values[0], right)
                }
                _ => {
                    let right = self.value(right);
                    self.apply_binary(id, operator, values, right)
                }
            };
        }
        values
    }

    fn sum(&mut self, id: ExprId, op: BinaryOp, left: Term, right: ExprId) -> Values {
        let right = match (&left, &self.tree[right].kind) {
            (Term::Values(_), &ExprKind::Binary(Operator::Arithmetic(BinaryOp::FMul), a, b)) => {
                Term::Product(self.value(a), self.value(b))
            }
            _ => Term::Values(self.value(right)),
        };
        self.apply_sum(id, op, left, right)
    }

    #[inline(never)]
    fn apply_sum(&mut self, id: ExprId, op: BinaryOp, left: Term, right: Term) -> Values {
        self.builder.span = self.tree[id].span;
        let mut signed = |lanes: Values| -> Values {
            let negate = |lane| if op == BinaryOp::FSub { self.builder.unary(UnaryOp::FNeg, lane) } else { lane };
            lanes.into_iter().map(negate).collect()
        };
        let (a, b, c) = match (left, right) {
            (Term::Product(a, b), Term::Values(c)) => (a, b, signed(c)),
            (Term::Values(c), Term::Product(a, b)) => (signed(a), b, c),
            (Term::Values(a), Term::Values(b)) => return self.apply_binary(id, Operator::Arithmetic(op), a, b),
            (Term::Product(..), Term::Product(..)) => unreachable!("only one operand of a sum stays a product"),
        };
        let ty = self.lanes_of(id).ty;
        (0..a.len()).map(|lane| self.builder.value(Op::MultiplyAdd, &[a[lane], b[lane], c[lane]], ty)).collect()
    }

    #[inline(never)]
    fn apply_binary(&mut self, id: ExprId, operator: Operator, mut left: Values, right: Values) -> Values {
        self.builder.span = self.tree[id].span;
        let (result, builder) = (self.lanes_of(id).ty, &mut self.builder);
        if operator == Operator::Comma {
            return right;
        }
        for (a, b) in left.iter_mut().zip(right) {
            *a = match operator {
                Operator::Compare { comparison, swapped } => {
                    let (first, second) = if swapped { (b, *a) } else { (*a, b) };
                    let holds = builder.compare(comparison, first, second);
                    builder.resize(holds, result, true)
                }
                Operator::Offset { stride } => builder.offset(*a, b, stride),
                Operator::PointerDifference => builder.value(Op::PointerDifference, &[*a, b], result),
                // Folding would hide a division by zero from the checker.
                Operator::Arithmetic(op) if op.divides_integers() && builder.function.as_constant(b) == Some(0) => {
                    builder.emit(Op::Binary(op), &[*a, b], &[builder.ty(*a)])[0]
                }
                Operator::Arithmetic(op) | Operator::Contractible(op) => builder.binary(op, *a, b),
                Operator::And | Operator::Or | Operator::Comma => unreachable!("these are not evaluated lane by lane"),
            };
        }
        left
    }

    #[inline(never)]
    fn short_circuit(&mut self, id: ExprId, is_and: bool, left: Value, right: ExprId) -> Values {
        let label = self.builder.function.new_label();
        self.builder.begin_block();
        let right = self.scalar(right);
        let evaluated = self.builder.end_block(Jump::Break(label), &[right]);
        self.builder.begin_block();
        let settled = self.builder.bool(!is_and);
        let skipped = self.builder.end_block(Jump::Break(label), &[settled]);
        let blocks = if is_and { vec![evaluated, skipped] } else { vec![skipped, evaluated] };
        self.builder.span = self.tree[id].span;
        self.builder.region(Op::If(label), &[left], blocks, &[Type::Bool])
    }

    #[inline(never)]
    fn conditional(&mut self, id: ExprId, [condition, if_true, if_false]: [ExprId; 3]) -> Values {
        let (ty, span) = (self.type_of(id), self.tree[id].span);
        let condition = self.scalar(condition);
        // The arms may be in different address spaces, or in temporaries that end with the arm.
        let copy = self.types.is_aggregate(ty).then(|| self.temporary(ty));
        let label = self.builder.function.new_label();
        let mut blocks = Vec::with_capacity(2);
        for arm in [if_true, if_false] {
            self.builder.begin_block();
            let mut values = self.value(arm);
            if let Some(copy) = copy {
                self.store(&self.memory_at(copy, ty).into(), ty, &std::mem::take(&mut values));
            }
            blocks.push(self.builder.end_block(Jump::Break(label), &values));
        }
        self.builder.span = span;
        let results = self.builder.region(Op::If(label), &[condition], blocks, &lane_types(self.types, ty));
        copy.map_or(results, |copy| smallvec![copy])
    }

    #[inline(never)]
    fn select(&mut self, id: ExprId, [condition, if_true, if_false]: [ExprId; 3]) -> Values {
        let (mut lanes, if_true, if_false) = (self.value(condition), self.value(if_true), self.value(if_false));
        self.builder.span = self.tree[id].span;
        let zero = self.builder.constant(self.lanes_of(condition).ty, 0);
        for (position, lane) in lanes.iter_mut().enumerate() {
            let top_bit = self.builder.compare(Comparison::SLt, *lane, zero);
            *lane = self.builder.select(top_bit, if_true[position], if_false[position]);
        }
        lanes
    }
}
