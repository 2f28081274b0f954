//! Appends instructions to a function.

use super::*;

/// The length at which a front end's first long block is cut. A function this long is too large to analyse.
const FIRST_CUT: usize = (1 << 19) - 1024;
/// Once a block has been cut, that at which any is.
const LATER_CUTS: usize = 1 << 16;

/// Builds a function's body in order. Operations on constants are folded as they are added.
///
/// After [`Builder::exit`], the rest of the current block is unreachable. Instructions that are added to it are dropped,
/// unless a `goto` target follows and makes the block reachable again.
pub struct Builder<'f> {
    pub function: &'f mut Function,
    /// The type of `size_t`.
    pub size_type: Type,
    /// The span of the instructions added from now on.
    pub span: Span,
    /// The instructions of the open blocks, outermost first. Each finished block gets a list of its exact length.
    stack: Vec<Instruction>,
    current: OpenBlock,
    enclosing: Vec<OpenBlock>,
    /// A block that reaches this length is cut.
    cut_at: usize,
}

#[derive(Default)]
struct OpenBlock {
    /// Where its instructions start in the stack.
    start: usize,
    /// What came before each cut. Each part ends with a scope that has no block yet.
    parts: Vec<Vec<Instruction>>,
    exit: Option<Exit>,
    /// Where the instructions that an exit made unreachable start in the stack.
    dead_from: usize,
}

impl<'f> Builder<'f> {
    pub fn new(function: &'f mut Function, size_type: Type) -> Self {
        let span = function.span;
        let (stack, current, enclosing) = Default::default();
        Self { function, size_type, span, stack, current, enclosing, cut_at: usize::MAX }
    }

    /// Like [`Builder::new`], but a very long block ends in a scope that holds the rest of it, which may end likewise.
    /// One list of millions of instructions would not fit in the memory that tokens and trees have left free.
    pub fn for_front_end(function: &'f mut Function, size_type: Type) -> Self {
        Self { cut_at: FIRST_CUT, stack: Vec::with_capacity(256), ..Self::new(function, size_type) }
    }

    /// Makes what was built the function's body. If control reaches its end, it returns undefined values.
    pub fn finish(mut self) {
        let values: Values = self.function.results.clone().into_iter().map(|ty| self.function.undefined(ty)).collect();
        let block = self.end_block(Jump::Return, &values);
        self.function.body.instructions = block.instructions;
        self.function.body.exit = block.exit;
    }

    /// Returns what was built in the current block, for a pass to splice in.
    pub fn take_instructions(&mut self) -> Vec<Instruction> {
        self.current.exit = None;
        self.stack.split_off(self.current.start)
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.constant(ty, value as u64)
    }

    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(ty, eval::float_bits(ty, value))
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Type::Bool, value.into())
    }

    pub fn global_address(&mut self, id: GlobalId, space: AddressSpace) -> Value {
        self.function.intern(Type::Pointer(space), Definition::Global(id))
    }

    /// Adds a variable, declares it here and returns its address. A temporary has an empty name.
    pub fn variable(&mut self, name: &str, size: u32, align: u32) -> Value {
        let address = self.function.new_variable(Variable { name: name.to_owned(), size, align, span: self.span });
        self.emit(Op::Declare, &[address], &[]);
        address
    }

    pub fn push(&mut self, instruction: Instruction) {
        if self.stack.len() - self.current.start >= self.cut_at && self.is_reachable() {
            let scope = self.new_scope(Vec::new());
            self.stack.push(scope);
            self.current.parts.push(self.stack.split_off(self.current.start));
            self.cut_at = self.cut_at.min(LATER_CUTS);
        }
        self.stack.push(instruction);
    }

    /// Adds any operation but a region.
    pub fn emit(&mut self, op: Op, operands: &[Value], result_types: &[Type]) -> Values {
        let results = self.function.new_values(result_types);
        self.push(Instruction::new(op, operands, &results, self.span));
        results
    }

    /// Adds an operation with one result, or folds it if its operands are constants.
    pub fn value(&mut self, op: Op, operands: &[Value], ty: Type) -> Value {
        match eval::fold(self.function, &op, operands, ty) {
            Some(bits) => self.constant(ty, bits),
            None => {
                let result = self.function.new_value(ty);
                self.push(Instruction::new(op, operands, &[result], self.span));
                result
            }
        }
    }

    pub fn unary(&mut self, op: UnaryOp, x: Value) -> Value {
        self.value(Op::Unary(op), &[x], self.ty(x))
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.value(Op::Binary(op), &[a, b], self.ty(a))
    }

    /// `a op bits`, with `bits` as a constant of `a`'s type.
    pub fn binary_constant(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.binary(op, a, b)
    }

    pub fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Value {
        self.value(Op::Compare(comparison), &[a, b], Type::Bool)
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        match self.function.as_constant(condition) {
            Some(0) => if_false,
            Some(_) => if_true,
            None => self.value(Op::Select, &[condition, if_true, if_false], self.ty(if_true)),
        }
    }

    /// Does nothing if `x` has the type already.
    pub fn convert(&mut self, conversion: Conversion, x: Value, to: Type) -> Value {
        if self.ty(x) == to { x } else { self.value(Op::Convert(conversion), &[x], to) }
    }

    /// Truncates or extends an integer or a `bool`.
    pub fn resize(&mut self, x: Value, to: Type, signed: bool) -> Value {
        let conversion = match (self.ty(x).bits() > to.bits(), signed) {
            (true, _) => Conversion::Truncate,
            (false, true) => Conversion::SignExtend,
            (false, false) => Conversion::ZeroExtend,
        };
        self.convert(conversion, x, to)
    }

    /// Reads the bits of `lanes`, little-endian, as lanes of type `to`. Both are numbers, and the total sizes agree.
    pub fn reinterpret(&mut self, lanes: &[Value], to: Type) -> Values {
        let as_integer = |ty: Type| Type::integer(ty.bits()).unwrap_or(ty);
        let (from, to_integer) = (as_integer(self.ty(lanes[0])), as_integer(to));
        let integers: Values = lanes.iter().map(|&lane| self.convert(Conversion::Bitcast, lane, from)).collect();
        let resized: Values = if from.bits() >= to.bits() {
            integers.into_iter().flat_map(|whole| self.split_integer(whole, to_integer)).collect()
        } else {
            let groups = integers.chunks((to.bits() / from.bits()) as usize);
            groups.map(|parts| self.join_integers(parts, to_integer)).collect()
        };
        resized.into_iter().map(|lane| self.convert(Conversion::Bitcast, lane, to)).collect()
    }

    /// The parts of an integer, lowest first.
    fn split_integer(&mut self, whole: Value, part_type: Type) -> Values {
        let mut parts = Values::new();
        for shift in (0..self.ty(whole).bits()).step_by(part_type.bits() as usize) {
            let shifted = if shift == 0 { whole } else { self.binary_constant(BinaryOp::LShr, whole, shift.into()) };
            parts.push(self.resize(shifted, part_type, false));
        }
        parts
    }

    /// The inverse of [`Self::split_integer`].
    fn join_integers(&mut self, parts: &[Value], whole_type: Type) -> Value {
        let part_bits = u64::from(self.ty(parts[0]).bits());
        let mut whole = self.resize(parts[0], whole_type, false);
        for (position, &part) in (1..).zip(&parts[1..]) {
            let wide = self.resize(part, whole_type, false);
            let shifted = self.binary_constant(BinaryOp::Shl, wide, position * part_bits);
            whole = self.binary(BinaryOp::Or, whole, shifted);
        }
        whole
    }

    /// `pointer + index * stride` bytes, for a signed `i32` or `i64` index.
    pub fn offset(&mut self, pointer: Value, index: Value, stride: u32) -> Value {
        if self.function.as_constant(index) == Some(0) {
            return pointer;
        }
        self.value(Op::Offset { stride }, &[pointer, index], self.ty(pointer))
    }

    pub fn offset_bytes(&mut self, pointer: Value, bytes: u32) -> Value {
        let index = self.constant(Type::I32, bytes.into());
        self.offset(pointer, index, 1)
    }

    pub fn load(&mut self, pointer: Value, ty: Type, lanes: usize, access: MemoryAccess) -> Values {
        self.emit(Op::Load(access), &[pointer], &[ty; 16][..lanes])
    }

    pub fn store(&mut self, pointer: Value, lanes: &[Value], access: MemoryAccess) {
        let mut store = Instruction::new(Op::Store(access), &[pointer], &[], self.span);
        for &lane in lanes {
            store.operands.push(lane);
        }
        self.push(store);
    }

    /// Tells the checker that `index` must be below `length`.
    pub fn bound(&mut self, of: Bounded, index: Value, length: Value) {
        self.remark(Remark::Bound(of), &[index, length]);
    }

    pub fn remark(&mut self, remark: Remark, operands: &[Value]) {
        self.emit(Op::Remark { remark, is_kept: false }, operands, &[]);
    }

    /// Adds a remark that has a result.
    pub fn remarked(&mut self, remark: Remark, operands: &[Value], ty: Type) -> Value {
        self.emit(Op::Remark { remark, is_kept: false }, operands, &[ty])[0]
    }

    pub fn work_item(&mut self, query: WorkItemQuery, dimension: u8, ty: Type) -> Value {
        self.value(Op::WorkItem(query, dimension), &[], ty)
    }

    /// Whether control can reach the end of the current block.
    pub fn is_reachable(&self) -> bool {
        self.current.exit.is_none()
    }

    /// Finishes the current block, unless an earlier exit did.
    pub fn exit(&mut self, jump: Jump, values: &[Value]) {
        if self.is_reachable() {
            self.current.exit = Some(Exit::new(jump, values));
            self.current.dead_from = self.stack.len();
        }
    }

    /// Adds the place where `Jump::Goto(label)` goes.
    pub fn goto_target(&mut self, label: Label) {
        self.emit(Op::Target(label), &[], &[]);
        self.reopen();
    }

    /// Starts a nested block, which [`Builder::end_block`] returns.
    pub fn begin_block(&mut self) {
        let inner = OpenBlock { start: self.stack.len(), ..OpenBlock::default() };
        self.enclosing.push(std::mem::replace(&mut self.current, inner));
    }

    /// Ends the nested block, with this exit unless it has one.
    pub fn end_block(&mut self, jump: Jump, values: &[Value]) -> Block {
        let mut open = std::mem::replace(&mut self.current, self.enclosing.pop().unwrap_or_default());
        if open.exit.is_some() {
            self.stack.truncate(open.dead_from);
        }
        let mut block =
            Block::new(self.stack.split_off(open.start), open.exit.unwrap_or_else(|| Exit::new(jump, values)));
        while let Some(mut part) = open.parts.pop() {
            part.last_mut().expect("a part ends with its scope").blocks = [block].into();
            block = Block::new(part, Exit::default());
        }
        block
    }

    /// Adds a region made of finished blocks.
    pub fn region(&mut self, op: Op, operands: &[Value], blocks: Vec<Block>, result_types: &[Type]) -> Values {
        let results = self.function.new_values(result_types);
        let is_target = |instruction: &Instruction| matches!(instruction.op, Op::Target(_));
        let entered_by_goto = !self.is_reachable() && blocks.iter().any(|block| block.any(&is_target));
        self.push(Instruction::region(op, operands, &results, blocks, self.span));
        if entered_by_goto {
            self.reopen();
        }
        results
    }

    /// Adds an `if` whose arms give values of the same types, and returns the chosen ones.
    pub fn if_else(
        &mut self,
        condition: Value,
        if_true: impl FnOnce(&mut Self) -> Values,
        if_false: impl FnOnce(&mut Self) -> Values,
    ) -> Values {
        let label = self.function.new_label();
        self.begin_block();
        let values = if_true(self);
        let types: Vec<Type> = values.iter().map(|&value| self.ty(value)).collect();
        let first = self.end_block(Jump::Break(label), &values);
        self.begin_block();
        let values = if_false(self);
        let second = self.end_block(Jump::Break(label), &values);
        self.region(Op::If(label), &[condition], vec![first, second], &types)
    }

    /// Adds an `if` with no `else` and no results.
    pub fn if_then(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        let if_true = |builder: &mut Self| {
            body(builder);
            Values::new()
        };
        self.if_else(condition, if_true, |_| Values::new());
    }

    /// Reopens a finished block because a `goto` can land in it. Its exit moves into a scope of its own.
    fn reopen(&mut self) {
        if let Some(exit) = self.current.exit.take() {
            let scope = self.new_scope(vec![Block::new(Vec::new(), exit)]);
            self.stack.insert(self.current.dead_from, scope);
        }
    }

    /// A scope that nothing breaks from.
    fn new_scope(&mut self, blocks: Vec<Block>) -> Instruction {
        Instruction::region(Op::Scope(self.function.new_label()), &[], &[], blocks, self.span)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::passes::{Facts, simplify};

    /// Squares its argument five times in each arm of an `if`, and five times more.
    fn squares(cut_at: usize) -> Module {
        let mut function = Function::new("squares", &[Type::Bool, Type::F32], &[Type::F32], Span::NONE);
        let [condition, x] = function.body.parameters[..] else { unreachable!() };
        let mut builder = Builder { cut_at, ..Builder::new(&mut function, Type::I32) };
        let square = |builder: &mut Builder, x| (0..5).fold(x, |x, _| builder.binary(BinaryOp::FMul, x, x));
        let arm = |builder: &mut Builder| values_of(&[square(builder, x)]);
        let chosen = builder.if_else(condition, arm, arm)[0];
        let result = square(&mut builder, chosen);
        builder.exit(Jump::Return, &[result]);
        builder.finish();
        Module { functions: vec![function], ..Module::new(4) }
    }

    #[test]
    fn blocks_that_were_cut_are_valid_and_simplify_to_the_whole_ones() {
        let [cut, whole] = [2, usize::MAX].map(squares);
        assert_eq!(cut.functions[0].body.depth(), 3);
        assert!(verify(&cut).is_ok());
        let [cut, whole] = [cut, whole].map(|mut module| {
            simplify(&mut module.functions[0], &Module::new(4), Facts::default());
            module.to_string()
        });
        assert_eq!(cut, whole);
    }
}
