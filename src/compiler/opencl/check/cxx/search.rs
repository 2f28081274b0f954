//! Searches host code for launches, which instantiate kernels and may fix their block size.
//!
//! A host function is checked like any other, and its errors are dropped. A statement that uses a library which we lack
//! simply fails, and the next is checked.

use rustc_hash::FxHashSet;

use super::class::Stage;
use super::interpreter::from_bytes;
use super::scope::Wanted;
use super::{Checked, ClassId, Cxx, Declared, InstanceId, Operand, Overloads, Value};
use crate::opencl::cxx::syntax::{Body, DESTRUCTOR, Declaration, Expr, Flag, Path, Type};
use crate::opencl::tree::ExprId;
use crate::source::Span;
use clscope_base::sort::sort_by_key;

fn has_launch(function: &Declared) -> bool {
    matches!(&function.syntax.body, Body::Defined(body) if body.tokens.iter().any(|token| token.text == "<<<"))
}

impl<'a> Cxx<'a> {
    /// Searches every host function, and the templates that `roots` or those functions call.
    pub(super) fn search(&mut self, functions: &[Declared<'a>], mut roots: Vec<InstanceId>) {
        let is_host = |it: &Declared| !it.has(Flag::Global) && !it.has(Flag::Device);
        let has_templates = functions.iter().any(|it| it.is_template() && (it.has(Flag::Global) || has_launch(it)));
        let mut searched = self.methods_to_search(has_templates);
        searched.extend(
            functions.iter().filter(|it| is_host(it) && !it.is_template() && (has_templates || has_launch(it))),
        );
        for function in searched {
            let span = function.syntax.path.last.name.span;
            roots.extend(if function.is_specialization() {
                self.root(function).ok()
            } else {
                self.host_instance(function, Vec::new(), span)
            });
        }
        for (syntax, scope) in self.roots.variables.clone().into_iter().filter(|_| has_templates) {
            drop(self.substituting(|cxx| cxx.static_object(syntax, scope)));
        }
        self.search_from(roots);
        if has_templates {
            let unnamed = self.methods_called_unnamed();
            self.search_from(unnamed);
        }
    }

    fn search_from(&mut self, mut reached: Vec<InstanceId>) {
        let (mut seen, mut next) = (FxHashSet::from_iter(reached.iter().copied()), 0);
        while let Some(&id) = reached.get(next).filter(|_| self.fatal.is_none()) {
            next += 1;
            self.define(id);
            let is_users = |callee: InstanceId| !self[callee].is_device && !self[callee].declared.has(Flag::Library);
            let callees = self[id].outcome.iter().flat_map(|outcome| &outcome.callees);
            reached.extend(callees.filter(|&&callee| is_users(callee) && seen.insert(callee)));
        }
    }

    /// The user's member functions that are defined in a class, or in an instance of a template.
    fn own_methods(&self, class: ClassId) -> Vec<Declared<'a>> {
        let syntax = self[class].syntax.filter(|_| !self.is_toolkit(self[class].name.span));
        let members = syntax.into_iter().flat_map(|syntax| syntax.members.iter().flatten());
        let method = |member: &'a Declaration<'a>| match member {
            Declaration::Function(syntax) if syntax.template.is_none() => {
                Some(Declared { syntax, scope: self[class].scope })
            }
            _ => None,
        };
        members.filter_map(method).filter(|it| !it.has(Flag::Device)).collect()
    }

    /// Those of a class that is instantiated explicitly.
    pub(super) fn all_methods(&mut self, ty: &'a Type<'a>) -> Checked<Vec<InstanceId>> {
        let Some(class) = self.resolve(ty).map(|ty| self.as_class(ty))? else { return Ok(Vec::new()) };
        self.open(class, ty.span)?;
        Ok(self
            .own_methods(class)
            .into_iter()
            .filter_map(|method| self.host_instance(method, Vec::new(), ty.span))
            .collect())
    }

    /// The member functions of the classes that are no templates: `all`, or else those that hold a launch.
    fn methods_to_search(&mut self, all: bool) -> Vec<Declared<'a>> {
        let is_wanted = |it: &Declared| (all || has_launch(it)) && it.is_defined() && !it.has(Flag::Device);
        let mut outside: Vec<_> = self.known.outside_members.values().flatten().copied().filter(is_wanted).collect();
        outside
            .retain(|it| it.syntax.class_template.is_none() && it.syntax.template.is_none() && !it.has(Flag::Library));
        sort_by_key(&mut outside, |member| member.syntax.path.last.name.position);
        for member in &mut outside {
            let scope = self
                .substituting(|cxx| cxx.outside_functions(member.scope, |cxx| cxx.qualifier_of(&member.syntax.path)));
            member.scope = scope.ok().flatten().unwrap_or(member.scope);
        }
        for class in (0..self.known.classes.len() as u32).map(ClassId) {
            for method in self.own_methods(class).into_iter().filter(is_wanted) {
                if self[class].template.is_none() {
                    drop(self.substituting(|cxx| cxx.open(class, Span::NONE)));
                    outside.push(method);
                }
            }
        }
        outside
    }

    /// The destructors and virtual functions of the templates that have objects, which no call needs to name.
    fn methods_called_unnamed(&mut self) -> Vec<InstanceId> {
        let mut methods = Vec::new();
        for class in (0..self.known.classes.len() as u32).map(ClassId) {
            let has_objects = self[class].template.is_some() && self[class].stage == Stage::Complete;
            for method in self.own_methods(class).into_iter().filter(|_| has_objects) {
                let name = method.syntax.path.last.name;
                let is_possible = name.text == DESTRUCTOR || self[class].is_polymorphic;
                let id = is_possible.then(|| self.host_instance(method, Vec::new(), name.span)).flatten();
                methods.extend(id.filter(|&id| name.text == DESTRUCTOR || self.is_virtual(id)));
            }
        }
        methods
    }

    /// For an argument of what may be an unknown function, such as `cudaFuncSetAttribute`. It may name a kernel, or
    /// a template that launches one.
    pub(super) fn note_kernel_argument(&mut self, argument: &Operand<'a>) {
        if let (Operand::Functions(functions), true) = (argument, self.frame.is_search) {
            drop(self.only_function(functions).and_then(|id| self.note_kernel_use(id, functions.name.span)));
            if functions.arguments.is_some() && !functions.candidates.iter().any(|it| it.has(Flag::Global)) {
                self.search_without_arguments(functions);
            }
        }
    }

    /// A call of a host template whose arguments have unknown types may still name its template arguments.
    pub(super) fn search_without_arguments(&mut self, functions: &Overloads<'a>) {
        if let [only] = functions
            .candidates
            .iter()
            .copied()
            .filter(|it| it.is_template() && it.is_defined())
            .collect::<Vec<_>>()[..]
            && let Some(deduction) = self.begin_deduction(only, &functions.arguments)
        {
            let id = self.host_instance(only, deduction.found, functions.name.span);
            self.frame.outcome.callees.extend(id);
        }
    }

    /// The instance of a template, if the arguments whose types are known settle it.
    pub(super) fn deduced_in_part(
        &mut self,
        functions: &Overloads<'a>,
        arguments: &'a [Expr<'a>],
    ) -> Option<InstanceId> {
        let mut defined = functions.candidates.iter().copied().filter(|it| it.is_defined());
        let only = defined.next().filter(|only| only.is_template() && defined.next().is_none())?;
        let mut deduction = self.begin_deduction(only, &functions.arguments)?;
        for (parameter, argument) in only.syntax.signature.parameters.iter().zip(arguments) {
            let Ok(argument) = parameter.pack.is_none().then(|| self.operand(argument))? else { continue };
            self.within(only.scope, |cxx| cxx.deduce_from(&mut deduction, &parameter.ty, &argument)).then_some(())?;
        }
        self.substituting(|cxx| cxx.instance(only, deduction.found, functions.name.span)).ok()
    }

    /// We lack PyTorch's tensors, but `x.data_ptr<float>()` has one type whatever `x` is. So the toolkit has an object to
    /// stand for one that has an error.
    pub(super) fn stand_in_for_tensor(&mut self, member: &'a Path<'a>) -> Option<Value> {
        let name = self.name_at("__clscope_tensor", member.last.name.span);
        let is_wanted = self.frame.is_search && member.last.arguments.is_some();
        let found = is_wanted.then(|| self.find(name, Wanted::Anything))?.ok()?;
        self.value_of_entity(found.first()?.clone(), name).ok()
    }

    /// A host lambda may be called by a function that we lack.
    pub(super) fn search_lambda(&mut self, function: Declared<'a>) {
        if self.frame.is_search && !function.is_template() {
            let id = self.host_instance(function, Vec::new(), function.syntax.path.last.name.span);
            self.frame.outcome.callees.extend(id);
        }
    }

    /// The block size of a launch, if it is a constant or is held in variables that never change.
    pub(super) fn block_size(&mut self, block: ExprId) -> Option<[u32; 3]> {
        let (bytes, ty) = (self.host_bytes(block)?, self.c.type_of(block));
        let size = match self.c.types().integer(ty) {
            Some(_) => [u32::try_from(from_bytes(&bytes)).ok()?, 1, 1],
            None if bytes.len() == 12 => [0, 4, 8].map(|at| from_bytes(&bytes[at..at + 4]) as u32),
            None => return None,
        };
        Some(size).filter(|size| size.iter().all(|&extent| extent != 0 && extent <= i32::MAX as u32))
    }
}
