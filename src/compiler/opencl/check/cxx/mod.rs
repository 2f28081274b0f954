//! The checker of C++. It resolves names, overloads and templates in its own types, and leaves what C shares with it,
//! such as arithmetic, layout and jumps, to C's [`Checker`], which builds the typed tree.
//!
//! It is lazy. `declare` only records what each name is, and a declaration is checked when a kernel or `main` first
//! needs it. So where only kernels are wanted, host code may use anything, and the toolkit's declarations cost little.
//!
//! A rule that fails returns its error and reports nothing. That is all that SFINAE needs. A function keeps the errors of
//! its statements, and they are reported if it can be reached.

mod aggregate;
mod argument;
mod assembly;
mod assignment;
mod binding;
mod bit_field;
mod build;
mod builtin;
mod call;
mod cast;
mod class;
mod cleanup;
mod conditional;
mod construction;
mod constructor;
mod convert;
mod debug_info;
mod declare;
mod deduce;
mod define;
mod dispatch;
mod enumeration;
mod evaluate;
mod exception;
mod expression;
mod fit;
mod format;
mod guide;
mod heap;
mod host;
mod initialize;
mod instance;
mod interpreter;
mod kernel;
mod lambda;
mod launch;
mod layout;
mod list;
mod mangle;
mod marks;
mod member_pointer;
mod name;
mod operator;
mod origin;
mod overload;
mod overloaded_operator;
mod pack;
mod parameter;
mod polymorphism;
mod range_for;
mod reach;
mod redeclaration;
mod resolve;
mod result;
mod scope;
mod search;
mod special;
mod specialization;
mod spell;
mod statement;
mod statics;
mod survey;
mod template;
mod traits;
mod types;
mod value;
mod variable;
mod variable_array;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use self::bit_field::Bits;
use self::class::ClassInfo;
use self::construction::{Construction, Placement};
use self::define::{Frame, Outcome};
use self::dispatch::Dispatch;
use self::enumeration::EnumInfo;
use self::instance::{Declared, Instance};
pub use self::kernel::CheckedKernel;
use self::launch::Launch;
use self::origin::{Origin, Subject};
use self::scope::{Entity, Scope, ScopeKind};
use self::survey::Fact;
pub use self::survey::survey;
use self::template::{Arg, Args, TemplateInfo};
use self::types::{Kind, Ty, TypeTable};
use self::value::{Category, Operand, Overloads, Value};
use self::variable::Object;
use super::Checker;
use crate::Target;
use crate::diagnostic::Diagnostic;
use crate::ir::debug::DebugInfo;
use crate::opencl::cxx::limits::{MAX_CHECK_DEPTH, MAX_CHECK_STEPS, MAX_INSTANTIATIONS};
use crate::opencl::cxx::syntax::{self, Declaration, ImplicitMembers};
use crate::opencl::cxx::token::Token;
use crate::opencl::cxx::{Job, NamedKernel, Toolkit, ToolkitFiles, host_only, unsupported};
use crate::opencl::tree::{ExprId, FunctionId, Program, VariableId};
use crate::options::BuildOptions;
use crate::preprocess::Preprocessed;
use crate::source::Span;

pub struct CheckedUnit<'a> {
    pub program: Program<'a>,
    /// In the order of the program's `definitions`.
    pub kernels: Vec<CheckedKernel>,
    pub dynamic_shared: Option<VariableId>,
    /// The `__constant__` and `__device__` variables, each with its qualified name and whether it is `__managed__`.
    pub device_variables: Vec<(VariableId, String, bool)>,
    pub named_kernels: Vec<NamedKernel>,
    pub debug: Option<DebugInfo>,
}

/// Gives the typed tree, unless an error was added to `diagnostics`.
pub fn translation_unit<'a>(
    unit: &'a Preprocessed,
    (declarations, implicit): (&'a [Declaration<'a>], &'a ImplicitMembers<'a>),
    options: &BuildOptions,
    target: &'a Target,
    (toolkit, job): (Toolkit, Job),
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<CheckedUnit<'a>> {
    let mut cxx = Cxx::new(unit, implicit, options, target, (toolkit, job));
    cxx.declare_unit(declarations);
    let (kernels, named_kernels) = match job {
        Job::Host => (Vec::new(), cxx.check_host(diagnostics)?),
        Job::Kernels | Job::Device => (cxx.check_kernels(diagnostics)?, Vec::new()),
    };
    let debug = cxx.marks.take().map(|marks| cxx.debug_info(marks));
    let Known { dynamic_shared, device_variables, .. } = cxx.known;
    Some(CheckedUnit { program: cxx.c.program, kernels, dynamic_shared, device_variables, named_kernels, debug })
}

type Checked<T = ()> = Result<T, Box<Diagnostic>>;

#[cold]
fn error(span: Span, message: impl Into<String>) -> Box<Diagnostic> {
    Diagnostic::error(span, message).into()
}

/// An error that follows from another, and is not shown.
fn follow_on() -> Box<Diagnostic> {
    error(Span::NONE, "")
}

/// Declares an index into one of the checker's tables, which gives the entry as `self[id]`.
macro_rules! tables {
    ($($id:ident => $($table:ident).+: $entry:ident,)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        struct $id(u32);

        impl<'a> std::ops::Index<$id> for Cxx<'a> {
            type Output = $entry<'a>;

            fn index(&self, id: $id) -> &$entry<'a> {
                &self.$($table).+[id.0 as usize]
            }
        }

        impl<'a> std::ops::IndexMut<$id> for Cxx<'a> {
            fn index_mut(&mut self, id: $id) -> &mut $entry<'a> {
                &mut self.$($table).+[id.0 as usize]
            }
        }
    )*};
}

tables! {
    ScopeId => scopes: Scope,
    ClassId => known.classes: ClassInfo,
    EnumId => known.enumerations: EnumInfo,
    TemplateId => known.templates: TemplateInfo,
    InstanceId => known.instances: Instance,
}

struct Cxx<'a> {
    c: Checker<'a>,
    job: Job,
    implicit: &'a ImplicitMembers<'a>,
    toolkit: Toolkit,
    toolkit_files: ToolkitFiles,
    types: TypeTable<'a>,
    scopes: Vec<Scope<'a>>,
    /// Where names are looked up.
    scope: ScopeId,
    frame: Frame,
    known: Known<'a>,
    roots: declare::Roots<'a>,
    used: Used,
    /// Present in a build for the debugger.
    marks: Option<marks::Marks<'a>>,
    /// A limit that was exceeded, after which every rule fails.
    fatal: Option<Box<Diagnostic>>,
}

/// A node of the syntax tree, by its address, in one scope. A template's nodes have a scope for each instance.
type Site = (usize, ScopeId);

fn site<T>(node: &T, scope: ScopeId) -> Site {
    (std::ptr::from_ref(node).addr(), scope)
}

/// What has been worked out so far.
#[derive(Default)]
struct Known<'a> {
    classes: Vec<ClassInfo<'a>>,
    enumerations: Vec<EnumInfo<'a>>,
    templates: Vec<TemplateInfo<'a>>,
    instances: Vec<Instance<'a>>,
    instance_ids: FxHashMap<(Site, Args), InstanceId>,
    /// The instance of each function of the typed tree. One that is generated has none.
    lowered_instances: Vec<Option<InstanceId>>,
    dispatchers: FxHashMap<Dispatch, FunctionId>,
    /// The class and offset that each mark stands for.
    marks: Vec<(ClassId, u32)>,
    mark_indices: FxHashMap<(ClassId, u32), usize>,
    type_infos: FxHashMap<Ty, VariableId>,
    /// The types of exceptions.
    thrown: Vec<Ty>,
    /// Each caller with a callee.
    calls: Vec<(FunctionId, FunctionId)>,
    /// The functions that hold a `throw`, and those that are called within a `try`.
    throwers: Vec<FunctionId>,
    tried: Vec<FunctionId>,
    /// What generated functions have added since it was last taken.
    generated: Outcome,
    /// The functions that run before `main`, each with the position of its variable.
    initializers: Vec<(u32, FunctionId)>,
    launches: Vec<Launch>,
    /// By type, the functions whose address is taken.
    addresses_taken: FxHashMap<Ty, BTreeSet<u32>>,
    /// The types of aliases, and of classes and enumerations that have no name.
    types: FxHashMap<Site, Ty>,
    variables: FxHashMap<Site, Object>,
    /// The declarations being checked, which must not need themselves.
    in_progress: FxHashSet<Site>,
    /// By name, the members that are defined outside their class.
    outside_members: FxHashMap<&'a str, Vec<Declared<'a>>>,
    outside_variables: FxHashMap<&'a str, Vec<(&'a syntax::Variable<'a>, ScopeId)>>,
    /// What each `Arg::Overloads` names.
    overloads: Vec<Overloads<'a>>,
    guides: Vec<Declared<'a>>,
    /// The names of the functions that some class declares as friends, and so before their definitions.
    befriended: FxHashSet<&'a str>,
    /// The syntax errors in host code, with the tokens that were skipped.
    skipped: Vec<(&'a Diagnostic, &'a [Token<'a>])>,
    /// The variables whose data a constant expression may read.
    constants: FxHashSet<VariableId>,
    /// The initial values of the host's local variables.
    host_values: FxHashMap<VariableId, ExprId>,
    constructions: FxHashMap<ExprId, Construction>,
    /// For what makes a construction that stays a temporary, its variable.
    temporaries: FxHashMap<ExprId, VariableId>,
    placements: FxHashMap<ExprId, Placement>,
    /// For the value of a bit-field, the place of its unit.
    bit_fields: FxHashMap<ExprId, (ExprId, Bits)>,
    /// The variables that hold the lengths of arrays.
    lengths: Vec<Object>,
    /// For the value of a `?:` whose arms are lvalues, its condition and those arms.
    choices: FxHashMap<ExprId, (ExprId, [Value; 2])>,
    /// The same for a comma: its operands.
    sequences: FxHashMap<ExprId, (ExprId, Value)>,
    dynamic_shared: Option<VariableId>,
    device_variables: Vec<(VariableId, String, bool)>,
    /// Present in a survey.
    log: Option<survey::Log<'a>>,
}

/// How much of each limit is used.
#[derive(Default)]
struct Used {
    depth: u32,
    steps: u64,
    evaluation_steps: u64,
    frames: u32,
}

impl<'a> Cxx<'a> {
    fn new(
        unit: &'a Preprocessed,
        implicit: &'a ImplicitMembers<'a>,
        options: &BuildOptions,
        target: &'a Target,
        (toolkit, job): (Toolkit, Job),
    ) -> Self {
        Self {
            c: Checker::new(unit, options, target),
            job,
            implicit,
            toolkit,
            toolkit_files: ToolkitFiles::of(&unit.sources),
            types: TypeTable::default(),
            scopes: vec![Scope::new(None, ScopeKind::Namespace(""))],
            scope: ScopeId::GLOBAL,
            frame: Frame::default(),
            known: Known::default(),
            roots: declare::Roots::default(),
            used: Used::default(),
            marks: (options.debug_info && job == Job::Kernels).then(Default::default),
            fatal: None,
        }
    }

    fn declare_unit(&mut self, declarations: &'a [Declaration<'a>]) {
        self.declare_all(declarations);
        (self.c.dialect.has_half, self.c.dialect.has_double) = (true, true);
    }

    #[cold]
    fn exceed(&mut self, span: Span, message: String) -> Box<Diagnostic> {
        let mut error = error(span, message);
        self.add_chain(&mut error, self.frame.origin.clone());
        self.fatal.get_or_insert(error).clone()
    }

    /// Applies a rule that may come back to itself.
    fn nested<T>(&mut self, span: Span, rule: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        self.count_step(span)?;
        self.used.depth += 1;
        let result = rule(self);
        self.used.depth -= 1;
        result
    }

    #[inline(never)]
    fn count_step(&mut self, span: Span) -> Checked {
        self.used.steps += 1;
        let (what, most) = match &self.fatal {
            Some(fatal) => return Err(fatal.clone()),
            None if self.used.depth >= MAX_CHECK_DEPTH => {
                ("levels of expressions, types and the templates that they need", MAX_CHECK_DEPTH.into())
            }
            None if self.used.steps > MAX_CHECK_STEPS => ("steps to check this program", MAX_CHECK_STEPS),
            None if self.known.instances.len() + self.known.classes.len() > MAX_INSTANTIATIONS => {
                ("instances of functions and classes", MAX_INSTANTIATIONS as u64)
            }
            None => return Ok(()),
        };
        Err(self.exceed(span, format!("there are too many {what}: the limit is {most}")))
    }

    fn within<T>(&mut self, scope: ScopeId, rule: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = rule(self);
        self.scope = outer;
        result
    }

    /// Checks the declaration at `site`, in its scope and outside any function.
    fn check_once<T>(
        &mut self,
        site: Site,
        name: syntax::Name,
        rule: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        if !self.known.in_progress.insert(site) {
            return Err(error(name.span, format!("the definition of '{}' needs itself", name.text)));
        }
        let result = self.nested(name.span, |cxx| cxx.outside_functions(site.1, rule));
        self.known.in_progress.remove(&site);
        result
    }

    fn is_host_pass(&self) -> bool {
        self.job == Job::Host
    }

    fn is_toolkit(&self, span: Span) -> bool {
        self.toolkit_files.contains(span)
    }

    /// Takes back the error that a rule of C's has reported, if it has.
    fn confirm<T>(&mut self, result: T) -> Checked<T> {
        if self.c.error_count == 0 {
            return Ok(result);
        }
        self.c.error_count = 0;
        let first = self.c.diagnostics.iter().find(|it| it.is_error()).cloned().map_or_else(follow_on, Box::new);
        self.c.diagnostics.retain(|it| !it.is_error());
        if self.c.is_stopped() {
            self.fatal.get_or_insert(first.clone());
        }
        Err(first)
    }
}
