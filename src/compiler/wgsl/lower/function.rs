//! Functions: their parameters, variables and calls.
//!
//! A WGSL value becomes a list of IR values:
//!
//! | WGSL value | IR values |
//! |---|---|
//! | A scalar, vector or matrix | Its lanes, column by column |
//! | An array or struct | The address of memory that holds it, and that nothing changes later |
//! | A pointer or reference | The address. For a `buffer` or something of run-time size, also the bytes that it may reach. |

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::shape::PRIVATE_POINTER;
use super::{Output, Source};
use crate::ir::WorkItemQuery::*;
use crate::ir::{self, Builder, Jump, Label, Op, Type, Value, Values, WorkItemQuery, traced};
use crate::passes::restore_visibility;
use crate::source::Span;
use crate::wgsl::tree::{ExprId, Function, FunctionId, Variable, VariableId};
use crate::wgsl::types::{self, TypeId};
use crate::wgsl::words::{AddressSpace, BuiltinValue};
use clscope_base::sort::sort;

/// What a call needs to know of a function that has been lowered.
pub struct Lowered {
    id: ir::FunctionId,
    /// The module's variables that it takes pointers to.
    variables: Vec<VariableId>,
}

pub struct Lowerer<'a, 'f> {
    pub source: Source<'a>,
    pub output: &'f mut Output,
    pub function: &'a Function,
    pub builder: Builder<'f>,
    /// By local: the value of a `let` or a parameter, or the address of a `var`.
    pub locals: Vec<Values>,
    /// The pointer to each of the module's variables that this function uses, except those in `workgroup` memory.
    pub variables: FxHashMap<VariableId, Values>,
    /// Where to put a result that is an array or a struct.
    result_address: Option<Value>,
    /// The region that `break` leaves.
    pub break_to: Option<Label>,
    /// The scope around the innermost loop's body, which `continue` leaves, and whether any has.
    pub continue_to: Option<(Label, bool)>,
    /// The names that the debugger sees.
    pub scope: ir::debug::Scope,
}

/// Lowers a function that is not an entry point, once, after those that it calls. Its IR parameters are the declared
/// ones, then the module's variables that it uses, and then the address for its result if that is an array or a struct.
pub fn lower_helper(source: Source, output: &mut Output, id: FunctionId) {
    if output.functions.contains_key(&id) || output.error.is_some() {
        return;
    }
    let (tree, function) = (source.tree, &source.tree[id]);
    let own = function.variables.iter().filter(|&&variable| tree[variable].space != AddressSpace::Workgroup);
    let of_callees = function.callees.iter().flat_map(|callee| &output.functions[callee].variables);
    let mut variables: Vec<VariableId> = own.chain(of_callees).copied().collect();
    sort(&mut variables);
    variables.dedup();
    let lowered = lower(source, output, function, |this| {
        for index in 0..function.parameters.len() {
            this.locals[index] = this.add_parameters(&source.ir_types(function.locals[index].ty));
        }
        for &variable in &variables {
            let values = this.add_parameters(&source.pointer_types(tree[variable].space, tree[variable].ty));
            this.variables.insert(variable, values);
        }
        if source.is_aggregate(function.result) {
            this.result_address = Some(this.add_parameters(&[PRIVATE_POINTER])[0]);
        } else {
            this.builder.function.results = source.ir_types(function.result);
        }
        this.mark_start(&[]);
    });
    output.functions.insert(id, Lowered { id: lowered, variables });
}

/// `bound` are the kernel's arguments, and `used` all the variables that it reaches.
pub fn lower_entry_point(
    source: Source,
    output: &mut Output,
    id: FunctionId,
    bound: &[VariableId],
    used: &[VariableId],
) -> ir::FunctionId {
    let (tree, function) = (source.tree, &source.tree[id]);
    lower(source, output, function, |this| {
        for &variable in bound {
            let pointer = this.receive(&tree[variable]);
            this.variables.insert(variable, pointer);
        }
        for &variable in used.iter().filter(|&&variable| tree[variable].space == AddressSpace::Private) {
            let Variable { ref name, ty, span, initializer, .. } = tree[variable];
            let address = this.declare(name, ty, span, initializer);
            this.variables.insert(variable, smallvec![address]);
        }
        this.builder.span = function.span;
        for (index, parameter) in function.parameters.iter().enumerate() {
            this.locals[index] = this.input(function.locals[index].ty, parameter.builtin);
        }
        this.mark_start(used);
    })
}

/// `begin` adds the parameters, and whatever comes before the body.
fn lower<'a>(
    source: Source<'a>,
    output: &mut Output,
    function: &'a Function,
    begin: impl FnOnce(&mut Lowerer<'a, '_>),
) -> ir::FunctionId {
    let mut lowered = ir::Function::new(function.name.clone(), &[], &[], function.span);
    let mut lowerer = Lowerer {
        builder: Builder::for_front_end(&mut lowered, output.module.size_type()),
        locals: vec![Values::new(); function.locals.len()],
        source,
        output,
        function,
        variables: FxHashMap::default(),
        result_address: None,
        break_to: None,
        continue_to: None,
        scope: None,
    };
    begin(&mut lowerer);
    lowerer.statements(&function.body);
    lowerer.mark(Span { start: function.body.span.end.saturating_sub(1), ..function.body.span }, true);
    if function.result != TypeId::VOID {
        lowerer.builder.exit(Jump::Unreachable, &[]);
    }
    lowerer.builder.finish();
    output.value_count += lowered.value_count();
    if output.has_room(0, function.span) {
        traced("restore_visibility", &mut lowered, restore_visibility);
    }
    output.module.add_function(lowered)
}

impl Lowerer<'_, '_> {
    fn add_parameters(&mut self, types: &[Type]) -> Values {
        let values = self.builder.function.new_values(types);
        self.builder.function.body.parameters.extend_from_slice(&values);
        values
    }

    /// Adds the parameters for an argument of the kernel, and gives the pointer to its variable.
    fn receive(&mut self, &Variable { ref name, ty, space, span, .. }: &Variable) -> Values {
        self.builder.span = span;
        if space == AddressSpace::Immediate {
            let address = self.allocate(name, ty);
            let values = if self.source.tree.types.lanes(ty).is_some() {
                self.add_parameters(&self.source.ir_types(ty))
            } else {
                let bytes = self.add_parameters(&[Type::Pointer(ir::AddressSpace::Constant)]);
                self.read_part(bytes[0], ty)
            };
            self.store(address, ty, &values);
            return smallvec![address];
        }
        let mut pointer = self.add_parameters(&self.source.pointer_types(space, ty)[..1]);
        if self.source.has_extent(ty) {
            let extent =
                self.buffer_bytes(ty).unwrap_or_else(|| self.builder.value(Op::BufferSize, &pointer, Type::I32));
            pointer.push(extent);
        }
        pointer
    }

    /// The size of a `buffer<N>`.
    pub fn buffer_bytes(&mut self, ty: TypeId) -> Option<Value> {
        let types::Type::Buffer(count) = self.source.tree.types[ty] else { return None };
        Some(self.word(self.source.pipeline.count(count)?))
    }

    pub fn word(&mut self, value: u32) -> Value {
        self.builder.constant(Type::I32, value.into())
    }

    /// Private memory for a variable, or without a name, for an array or struct value. It has no `Op::Declare`, because
    /// `continuing` may use it outside its block.
    pub fn allocate(&mut self, name: &str, ty: TypeId) -> Value {
        let ((size, align), span) = (self.source.size_and_align(ty), self.builder.span);
        self.output.admits(size, span);
        self.builder.function.new_variable(ir::Variable { name: name.to_owned(), size, align, span })
    }

    /// Adds a `var`, gives it its first value, and returns its address.
    pub fn declare(&mut self, name: &str, ty: TypeId, span: Span, initializer: Option<ExprId>) -> Value {
        let initial = initializer.filter(|&it| !self.is_zero(it)).map(|it| self.values(it));
        self.builder.span = span;
        let address = self.allocate(name, ty);
        match initial {
            Some(values) => self.store(address, ty, &values),
            None => self.store_zero(address, ty),
        }
        address
    }

    /// A parameter of an entry point: a built-in value, or a struct of them.
    fn input(&mut self, ty: TypeId, builtin: Option<BuiltinValue>) -> Values {
        let (query, dimensions) = match builtin {
            Some(BuiltinValue::GlobalInvocationId) => (GlobalId, 3),
            Some(BuiltinValue::LocalInvocationId) => (LocalId, 3),
            Some(BuiltinValue::WorkgroupId) => (GroupId, 3),
            Some(BuiltinValue::NumWorkgroups) => (GroupCount, 3),
            Some(BuiltinValue::LocalInvocationIndex) => (LocalLinearId, 1),
            Some(BuiltinValue::NumSubgroups) => (SubGroupCount, 1),
            Some(BuiltinValue::SubgroupId) => (SubGroupId, 1),
            Some(BuiltinValue::SubgroupSize) => (MaxSubGroupSize, 1),
            Some(BuiltinValue::SubgroupInvocationId) => (SubGroupLocalId, 1),
            Some(BuiltinValue::GlobalInvocationIndex) => return smallvec![self.linear_index(GlobalId, GlobalSize)],
            Some(BuiltinValue::WorkgroupIndex) => return smallvec![self.linear_index(GroupId, GroupCount)],
            // A compute shader has no other built-in values.
            _ => {
                let members = self.source.tree.types.members(ty).iter();
                let parts: Vec<Values> = members.map(|member| self.input(member.ty, member.io.builtin)).collect();
                return self.construct(ty, &parts);
            }
        };
        (0..dimensions).map(|dimension| self.builder.work_item(query, dimension, Type::I32)).collect()
    }

    fn linear_index(&mut self, id: WorkItemQuery, size: WorkItemQuery) -> Value {
        [1, 0].into_iter().fold(self.builder.work_item(id, 2, Type::I32), |outer, dimension| {
            let [id, size] = [id, size].map(|query| self.builder.work_item(query, dimension, Type::I32));
            self.multiply_add(outer, size, id)
        })
    }

    pub fn call(&mut self, callee: FunctionId, arguments: &[Values]) -> Values {
        let (declared, mut operands) = (&self.source.tree[callee], Values::new());
        for (values, parameter) in arguments.iter().zip(&declared.locals) {
            // A callee takes an array or a struct in private memory, so a constant one is copied there.
            if self.source.is_aggregate(parameter.ty) && self.builder.ty(values[0]) != PRIVATE_POINTER {
                operands.extend(self.load(values[0], parameter.ty));
            } else {
                operands.extend_from_slice(values);
            }
        }
        let result_address = self.source.is_aggregate(declared.result).then(|| self.allocate("", declared.result));
        let Lowered { id, variables } = &self.output.functions[&callee];
        variables.iter().for_each(|variable| operands.extend_from_slice(&self.variables[variable]));
        operands.extend(result_address);
        let mut results = self.builder.emit(Op::Call(*id), &operands, &self.output.module.function(*id).results);
        results.extend(result_address);
        // Each variable that is passed counts, or many calls of a function that uses many would have no bound.
        self.output.value_count += variables.len();
        results
    }

    pub fn return_value(&mut self, result: Option<ExprId>) {
        let mut values = result.map(|result| self.values(result)).unwrap_or_default();
        if let Some(address) = self.result_address {
            self.store(address, self.function.result, &std::mem::take(&mut values));
        }
        self.builder.exit(Jump::Return, &values);
    }
}
