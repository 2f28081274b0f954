//! One function: its calling convention and its variables.
//!
//! A vector is passed as its lanes. A struct or union is passed as a pointer to a copy that the callee may change, and
//! returned through a pointer that comes before the other parameters.

use rustc_hash::{FxHashMap, FxHashSet};

use super::remaining::Remaining;
use super::{InUnit, Instance, Linker};
use crate::diagnostic::Diagnostic;
use crate::ir::{self, AddressSpace, Builder, Definition, Jump, Label, Op, Remark, Type, Value, Values};
use crate::opencl::limits::MAX_REGION_DEPTH;
use crate::opencl::tree::{Body, ExprId, Function, Initializer, LabelId, Program, Statement, Storage, VariableId};
use crate::opencl::types::{TypeId, Types};
use crate::passes;
use crate::source::Span;

/// Room for this many variables spares most functions the growing of their table.
const USUAL_VARIABLES: usize = 28;

pub(super) struct Lowering<'l, 'p> {
    pub linker: &'l mut Linker<'p>,
    pub unit: usize,
    /// Without its expressions.
    pub program: &'p Program<'p>,
    pub tree: &'l mut Remaining,
    /// Whether a statement's expressions may be freed once it is lowered.
    pub frees_expressions: bool,
    /// The index of the last expression, in the order of the source, that has been lowered.
    pub last_expression: usize,
    pub types: &'p Types<'p>,
    pub builder: Builder<'l>,
    pub is_unstructured: bool,
    pub result_pointer: Option<Value>,
    /// The values that `ExprKind::Bound` can name, innermost last.
    pub bound: Vec<(ExprId, Values)>,
    pub break_jump: Jump,
    pub continue_jump: Jump,
    /// The scope that an exception breaks from.
    pub handler: Option<Label>,
    pub may_throw: bool,
    /// The addresses of the variables declared so far, in order.
    pub declared: Vec<Value>,
    /// The variables of the open blocks whose lives [`Lowering::begin`] has begun.
    pub begun: Vec<ir::VariableId>,
    /// Those that the source takes a pointer to.
    pub pointed_to: FxHashSet<Value>,
    /// Whether the debugger can stop in this function.
    pub has_marks: bool,
    addresses: FxHashMap<VariableId, Value>,
    labels: FxHashMap<LabelId, Label>,
}

/// The IR types of the values that stand for a scalar or vector, and none for anything else.
pub(super) fn lane_types(types: &Types, ty: TypeId) -> Vec<Type> {
    types.lanes(ty).map(|lanes| vec![lanes.ty; lanes.count]).unwrap_or_default()
}

pub(super) fn result_types(types: &Types, function: &Function) -> Vec<Type> {
    let mut results = lane_types(types, function.result);
    results.extend(function.may_throw.then_some(Type::Bool));
    results
}

pub(super) fn lower(linker: &mut Linker, tree: &mut Remaining, instance: Instance) -> ir::Function {
    let unit = instance.function.unit;
    let program = &linker.units[unit];
    let (types, source) = (&program.types, &program[instance.function.id]);
    let returns_aggregate = types.is_aggregate(source.result);
    let mut parameters = Vec::from_iter(returns_aggregate.then_some(Type::Pointer(AddressSpace::Private)));
    for parameter in &source.parameters {
        parameters.extend(types.is_aggregate(parameter.ty.ty).then_some(Type::Pointer(instance.aggregate_space)));
        parameters.extend(lane_types(types, parameter.ty.ty));
    }
    let mut function = ir::Function::new(source.name, &parameters, &result_types(types, source), source.span);
    function.inline = source.inline;
    let Some(body) = &source.body else { return function };

    let may_be_lowered_twice = source.is_kernel && source.parameters.iter().any(|it| types.is_aggregate(it.ty.ty));
    let own_expressions = body.expressions.as_ref().filter(|_| !may_be_lowered_twice);
    let arguments = function.body.parameters.clone();
    let builder = Builder::for_front_end(&mut function, linker.module.size_type());
    let mut lowering = Lowering {
        linker,
        unit,
        program,
        tree,
        frees_expressions: own_expressions.is_some(),
        last_expression: 0,
        types,
        builder,
        is_unstructured: body.is_unstructured,
        result_pointer: returns_aggregate.then(|| arguments[0]),
        bound: Vec::new(),
        break_jump: Jump::Unreachable,
        continue_jump: Jump::Unreachable,
        handler: None,
        may_throw: source.may_throw,
        declared: Vec::new(),
        begun: Vec::new(),
        pointed_to: FxHashSet::default(),
        has_marks: false,
        addresses: FxHashMap::with_capacity_and_hasher(USUAL_VARIABLES, Default::default()),
        labels: FxHashMap::default(),
    };
    lowering.receive_arguments(body, &arguments[usize::from(returns_aggregate)..]);
    lowering.statements(&body.statements);
    lowering.run_off_the_end();
    if let Some(own) = own_expressions {
        lowering.tree.finish_function(own);
    }
    let label_count = lowering.label_count();
    lowering.builder.finish();
    if lowering.has_marks {
        let first_slot = lowering.linker.units[..unit].iter().map(|earlier| earlier.variables.len() as u32).sum();
        let addresses = lowering.addresses;
        tell_addresses(&mut function, &addresses, first_slot);
    }
    if function.body.depth() + label_count > MAX_REGION_DEPTH {
        let message = format!(
            "the blocks and labels of '{}' nest too deeply: the limit is {MAX_REGION_DEPTH} levels",
            source.name
        );
        linker.errors.push(Diagnostic::error(source.span, message).with_hint("move a part of it to another function"));
    } else if body.is_unstructured {
        ir::traced("remove_gotos", &mut function, passes::remove_gotos);
    }
    function
}

/// Tells the debugger where the variables are, which stays the same throughout a call. A global that only dead code names
/// is left out, or this would be a use that an ordinary build lacks.
fn tell_addresses(function: &mut ir::Function, addresses: &FxHashMap<VariableId, Value>, first_slot: u32) {
    let (mut is_used, mut instructions) = (vec![false; function.value_count()], Vec::new());
    function.body.visit_uses(&mut |value| is_used[value.index()] = true);
    for (id, &address) in addresses {
        if is_used[address.index()] || !matches!(function.definition(address), Definition::Global(_)) {
            let holds = Op::Remark { remark: Remark::Holds(first_slot + id.0), is_kept: false };
            instructions.push(ir::Instruction::new(holds, &[address], &[], Span::NONE));
        }
    }
    instructions.append(&mut function.body.instructions);
    function.body.instructions = instructions;
}

impl Lowering<'_, '_> {
    pub fn type_of(&self, id: ExprId) -> TypeId {
        self.tree[id].type_id()
    }

    fn receive_arguments(&mut self, body: &Body, mut arguments: &[Value]) {
        for &id in &body.parameters {
            let variable = &self.program[id];
            let (values, rest) = arguments.split_at(self.types.lanes(variable.ty.ty).map_or(1, |lanes| lanes.count));
            arguments = rest;
            let is_own_copy = self.builder.ty(values[0]) == Type::Pointer(AddressSpace::Private);
            if self.types.is_aggregate(variable.ty.ty) && (is_own_copy || variable.non_read_uses == 0) {
                self.addresses.insert(id, values[0]);
            } else {
                self.declare(id);
                let place = self.variable_place(id);
                self.store(&place, variable.ty.ty, values);
            }
        }
    }

    /// Whether each work-item needs its own copy. A constant array that is only read goes in `constant` memory instead.
    pub fn is_automatic(&self, id: VariableId) -> bool {
        let variable = &self.program[id];
        variable.storage == Storage::Automatic && (variable.data.is_none() || variable.non_read_uses != 0)
    }

    /// Begins a variable's lifetime here, unless it has already begun or a `goto` could jump over this point.
    pub fn declare(&mut self, id: VariableId) {
        self.builder.span = self.program[id].span;
        if !self.is_unstructured && self.is_automatic(id) && !self.addresses.contains_key(&id) {
            let address = self.address_of(id);
            self.builder.emit(Op::Declare, &[address], &[]);
            self.declared.push(address);
        }
    }

    /// Tells the checker that the life of a variable with no `Op::Declare` begins here, and lasts to its block's end.
    pub fn begin(&mut self, address: Value) {
        if let Definition::Variable(id) = self.builder.function.definition(address) {
            self.builder.remark(Remark::Begin(id), &[]);
            self.declared.push(address);
            self.begun.push(id);
        }
    }

    /// In a function with `goto`, begins the lives of a block's variables at the block's start, as C does.
    #[inline(never)]
    pub fn enter_block(&mut self, statements: &[Statement]) {
        for statement in statements {
            if let Statement::Declare(id, _) = *statement
                && self.is_unstructured
                && self.is_automatic(id)
            {
                let address = self.address_of(id);
                self.begin(address);
            }
        }
    }

    /// Ends the lives of the variables from `declared[first]` on. Only a pointer can reach one afterwards.
    #[inline(never)]
    pub fn expire_from(&mut self, first: usize) {
        for index in first..self.declared.len() {
            if self.pointed_to.contains(&self.declared[index]) {
                self.expire(self.declared[index]);
            }
        }
    }

    pub fn expire(&mut self, address: Value) {
        if let Definition::Variable(id) = self.builder.function.definition(address) {
            self.builder.remark(Remark::Expire(id), &[]);
        }
    }

    fn run_off_the_end(&mut self) {
        self.builder.span = self.builder.function.span;
        let mut types = self.builder.function.results.clone();
        types.truncate(types.len() - usize::from(self.may_throw));
        let values: Values =
            types.into_iter().map(|ty| self.builder.remarked(Remark::NoReturnValue, &[], ty)).collect();
        self.return_normally(values);
    }

    /// Creates the variable on first use. An automatic one with no `Op::Declare` lasts for the whole call.
    pub fn address_of(&mut self, id: VariableId) -> Value {
        if let Some(&address) = self.addresses.get(&id) {
            return address;
        }
        let variable = &self.program[id];
        let address = if self.is_automatic(id) {
            let (size, align) = (self.types.size(variable.ty.ty), self.program.alignment_of(id));
            let name = variable.name.to_owned();
            self.builder.function.new_variable(ir::Variable { name, size, align, span: variable.span })
        } else {
            let global = self.linker.global(InUnit { unit: self.unit, id }, self.builder.span);
            self.builder.global_address(global, self.linker.module.global(global).space)
        };
        self.addresses.insert(id, address);
        address
    }

    #[inline(never)]
    pub fn initialize(&mut self, id: VariableId, initializer: &Initializer) {
        let variable = &self.program[id];
        let whole = self.variable_memory(id);
        if initializer.has_gaps {
            let zero = Op::Zero { bytes: self.types.size(variable.ty.ty), align: whole.access.align };
            self.builder.emit(zero, &[whole.pointer], &[]);
        }
        for &(offset, value) in &initializer.values {
            let values = self.value(value);
            self.builder.span = variable.span;
            let part = self.part_of(whole, offset);
            self.store(&part.into(), self.type_of(value), &values);
        }
    }

    pub fn temporary(&mut self, ty: TypeId) -> Value {
        self.builder.variable("", self.types.size(ty), self.types.align(ty))
    }

    pub fn label_count(&self) -> usize {
        self.labels.len()
    }

    pub fn label(&mut self, id: LabelId) -> Label {
        *self.labels.entry(id).or_insert_with(|| self.builder.function.new_label())
    }
}
