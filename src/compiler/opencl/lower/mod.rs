//! Lowers typed trees to one IR module, linking translation units by name on the way.
//!
//! It is simple on purpose: every variable is memory, and later passes optimise that away. Functions and static
//! variables enter the module when something first refers to them.

mod call;
mod data_type;
mod expression;
mod function;
mod kernel;
mod place;
mod remaining;
mod statement;
mod switch;
mod unwind;

use rustc_hash::{FxHashMap, FxHashSet};

use self::remaining::Remaining;
use super::tree::{Data, Function, FunctionId, Program, Storage, VariableId};
use crate::diagnostic::Diagnostic;
use crate::ir::{self, AddressSpace, GlobalId, Module, Relocation};
use crate::source::Span;

/// An id, with the index of the translation unit that it belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct InUnit<T> {
    unit: usize,
    id: T,
}

/// A function to lower. A kernel with struct parameters is lowered twice if both the host and another kernel call it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Instance {
    function: InUnit<FunctionId>,
    /// Where its struct arguments are: `constant` when the host passes them, else `private`.
    aggregate_space: AddressSpace,
}

struct Linker<'p> {
    units: &'p [Program<'p>],
    module: Module,
    errors: Vec<Diagnostic>,
    /// Indexed by `ir::FunctionId`. Those beyond the module's last function are waiting to be lowered.
    instances: Vec<Instance>,
    functions: FxHashMap<Instance, ir::FunctionId>,
    globals: FxHashMap<InUnit<VariableId>, GlobalId>,
    /// Globals whose initialisers hold pointers that are yet to be resolved.
    unrelocated: Vec<(GlobalId, usize, &'p Data)>,
    exported_functions: FxHashMap<&'p str, Vec<InUnit<FunctionId>>>,
    exported_variables: FxHashMap<&'p str, InUnit<VariableId>>,
    reported_missing: FxHashSet<&'p str>,
    calls_a_kernel: bool,
    /// One for each unit.
    data_types: Vec<data_type::DataTypes>,
}

/// Lowers the kernels, the functions named in `roots`, and all that those use. There must be at least one unit, and
/// none may have errors. The units lose their expressions.
pub fn lower(units: &mut [Program], roots: &[String], diagnostics: &mut Vec<Diagnostic>) -> Option<Module> {
    lower_with_globals(units, roots, diagnostics).map(|(module, _)| module)
}

/// The same, with a function that gives the global of each static variable of the first unit, if it is used.
pub fn lower_with_globals(
    units: &mut [Program],
    roots: &[String],
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<(Module, impl Fn(VariableId) -> Option<GlobalId> + use<>)> {
    let mut remaining = Vec::from_iter(units.iter_mut().map(Remaining::take_from));
    let units = &*units;
    let mut linker = Linker::new(units);
    let definitions = || {
        let units = units.iter().enumerate();
        units.flat_map(|(unit, program)| program.definitions.iter().map(move |&id| InUnit { unit, id }))
    };
    if units.len() > 1 {
        definitions().for_each(|function| linker.export_function(function));
    }
    linker.export_variables();
    for function in definitions().filter(|function| units[function.unit][function.id].is_kernel) {
        linker.add_kernel(function);
    }
    for function in
        definitions().filter(|function| roots.iter().any(|root| root == units[function.unit][function.id].name))
    {
        linker.instantiate(Instance { function, aggregate_space: AddressSpace::Private });
    }
    while let Some(&instance) = linker.instances.get(linker.module.functions.len()) {
        let function = function::lower(&mut linker, &mut remaining[instance.function.unit], instance);
        linker.module.add_function(function);
    }
    linker.list_local_variables();
    linker.relocate();
    let module = linker.errors.is_empty().then_some(linker.module);
    diagnostics.extend(linker.errors);
    let globals = linker.globals;
    Some((module?, move |id| globals.get(&InUnit { unit: 0, id }).copied()))
}

impl<'p> Linker<'p> {
    fn new(units: &'p [Program<'p>]) -> Self {
        let mut module = Module::new(units[0].types.pointer_bytes);
        module.relaxed_math = units.iter().all(|unit| unit.relaxed_math);
        module.needs_rounded_divide_sqrt = units.iter().any(|unit| unit.needs_rounded_divide_sqrt);
        Self {
            units,
            module,
            errors: Vec::new(),
            instances: Vec::new(),
            functions: FxHashMap::default(),
            globals: FxHashMap::default(),
            unrelocated: Vec::new(),
            exported_functions: FxHashMap::default(),
            exported_variables: FxHashMap::default(),
            reported_missing: FxHashSet::default(),
            calls_a_kernel: false,
            data_types: units.iter().map(|_| Default::default()).collect(),
        }
    }

    fn function(&self, function: InUnit<FunctionId>) -> &'p Function<'p> {
        &self.units[function.unit][function.id]
    }

    /// What a declaration in one unit must share with a definition in another: its types. Structs are compared by size.
    fn prototype(&self, function: InUnit<FunctionId>) -> Vec<impl PartialEq + use<'p>> {
        let (types, function) = (&self.units[function.unit].types, self.function(function));
        let all = function.parameters.iter().map(|parameter| parameter.ty.ty).chain([function.result]);
        let exact = |ty| types.export_builtin(ty).filter(|ty| function.is_overloadable || ty.pointer.is_none());
        all.map(|ty| (exact(ty), types.lanes(ty), types.size(ty))).collect()
    }

    fn export_function(&mut self, function: InUnit<FunctionId>) {
        let definition = self.function(function);
        if !definition.is_exported {
            return;
        }
        let mut others = self.exported_functions.get(definition.name).into_iter().flatten();
        let clash = others.find(|&&other| {
            other.unit != function.unit
                && (!definition.is_overloadable || self.prototype(other) == self.prototype(function))
        });
        if let Some(&other) = clash {
            // Any unit may hold an `inline` definition.
            if !definition.is_inline && !self.function(other).is_inline {
                self.report_duplicate(definition.name, definition.span, self.function(other).span);
            }
            return;
        }
        self.exported_functions.entry(definition.name).or_default().push(function);
    }

    fn export_variables(&mut self) {
        for (unit, program) in self.units.iter().enumerate() {
            for (id, variable) in (0..).map(VariableId).zip(&program.variables) {
                if variable.is_exported
                    && variable.storage == Storage::Static
                    && let Some(other) = self.exported_variables.insert(variable.name, InUnit { unit, id })
                {
                    self.report_duplicate(variable.name, variable.span, self.units[other.unit][other.id].span);
                }
            }
        }
    }

    fn report_duplicate(&mut self, name: &str, span: Span, other: Span) {
        let error = Diagnostic::error(span, format!("'{name}' is defined in more than one of the linked programs"));
        self.errors.push(error.with_note(other, "the other definition is here"));
    }

    fn report_missing(&mut self, name: &'p str, used: Span, declared: Span) {
        if self.reported_missing.insert(name) {
            let error = Diagnostic::error(used, format!("'{name}' is declared but never defined with this type"))
                .with_note(declared, format!("'{name}' is declared here"))
                .with_hint("add its definition, or the file that has it");
            self.errors.push(error);
        }
    }

    fn definition_of(&self, function: InUnit<FunctionId>) -> Option<InUnit<FunctionId>> {
        let declaration = self.function(function);
        if declaration.body.is_some() {
            return Some(function);
        }
        let exported = self.exported_functions.get(declaration.name).filter(|_| declaration.is_exported)?;
        exported.iter().copied().find(|&other| self.prototype(other) == self.prototype(function))
    }

    fn instantiate(&mut self, instance: Instance) -> ir::FunctionId {
        *self.functions.entry(instance).or_insert_with(|| {
            self.instances.push(instance);
            ir::FunctionId(self.instances.len() as u32 - 1)
        })
    }

    /// The global of a static variable, or the `constant` copy of an automatic one that is only read.
    fn global(&mut self, mut key: InUnit<VariableId>, used: Span) -> GlobalId {
        let declared = &self.units[key.unit][key.id];
        if declared.storage == Storage::External {
            match self.exported_variables.get(declared.name) {
                Some(&other) if self.units[other.unit][other.id].ty.space() == declared.ty.space() => key = other,
                _ => self.report_missing(declared.name, used, declared.span),
            }
        }
        if let Some(&id) = self.globals.get(&key) {
            return id;
        }
        let program = &self.units[key.unit];
        let variable = &program[key.id];
        let space = if variable.storage == Storage::Automatic { AddressSpace::Constant } else { variable.ty.space() };
        let bytes = || variable.data.as_ref().map(|data| data.bytes.clone()).unwrap_or_default();
        let data_type = Some(self.data_types[key.unit].of(&program.types, variable.ty.ty));
        let id = self.module.add_global(ir::Global {
            data_type,
            name: variable.name.to_owned(),
            space,
            size: program.types.size(variable.ty.ty),
            align: program.alignment_of(key.id),
            initializer: (space != AddressSpace::Local).then(bytes),
            relocations: Vec::new(),
            span: variable.span,
        });
        self.globals.insert(key, id);
        self.unrelocated.extend(variable.data.as_deref().map(|data| (id, key.unit, data)));
        id
    }

    fn relocate(&mut self) {
        while let Some((global, unit, data)) = self.unrelocated.pop() {
            for &(offset, id, addend) in &data.pointers {
                let target = self.global(InUnit { unit, id }, self.module.global(global).span);
                self.module.globals[global.index()].relocations.push(Relocation { offset, target, addend });
            }
        }
    }
}
