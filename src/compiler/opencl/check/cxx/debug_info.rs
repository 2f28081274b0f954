//! Makes the debugger's table from the `marks`, in C++'s own types. It checks nothing, so a declaration that no kernel
//! has needed is left out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::class::Stage;
use super::marks::{Event, Marks};
use super::variable::Home;
use super::{Arg, ClassId, Cxx, Entity, EnumId, Kind, Object, ScopeId, ScopeKind, Ty, site};
use crate::builtins::Element;
use crate::ir::debug::{self, DebugInfo, Field, Meaning, Role, Scope, Shape, TypeId, TypeNumbers, Variable};
use crate::opencl::cxx::syntax::{Name, Scalar};
use crate::opencl::tree::VariableId;
use crate::source::Span;
use clscope_base::sort::sort_by_key;

/// A type, or a bit-field of it with its shift and width.
type Described = (Ty, Option<(u8, u8)>);
type Named<'t> = (&'t str, Span);

struct Table<'c, 'a> {
    cxx: &'c mut Cxx<'a>,
    info: DebugInfo,
    types: TypeNumbers<Described>,
    /// For each scope, its last name so far.
    innermost: FxHashMap<ScopeId, Scope>,
    /// For each block, what it has declared that a lambda sees without capturing it, such as `__shared__` variables.
    uncaptured: FxHashMap<ScopeId, Vec<(Name<'a>, Entity<'a>)>>,
}

impl<'a> Cxx<'a> {
    pub(super) fn debug_info(&mut self, marks: Marks<'a>) -> DebugInfo {
        let (info, types, innermost, uncaptured) = Default::default();
        let mut table = Table { cxx: self, info, types, innermost, uncaptured };
        table.declare_outside_functions();
        let (mut functions, mut begun) = (FxHashMap::default(), FxHashSet::default());
        for event in marks.events {
            match event {
                Event::Bound(scope, name, entity) => {
                    // A function's outermost block has its parameters, before any statement.
                    let is_outermost = table.cxx[scope].parent.is_some_and(|it| table.cxx[it].kind != ScopeKind::Block);
                    let role = if is_outermost && !begun.contains(&scope) { Role::Parameter } else { Role::Local };
                    let outer = table.scope(scope);
                    let inner = table.declare(outer, (name.text, name.span), &entity, role);
                    table.innermost.insert(scope, inner);
                    if !table.belongs_to_call(&entity) {
                        table.uncaptured.entry(scope).or_default().push((name, entity));
                    }
                }
                Event::This(scope, this) => {
                    let outer = table.scope(scope);
                    let inner = table.declare_this(outer, this);
                    table.innermost.insert(scope, inner);
                }
                Event::Statement { scope, instance, span, is_end } => {
                    let function = *functions.entry(instance).or_insert_with(|| {
                        table.info.functions.push(table.cxx.function_name(instance));
                        table.info.functions.len() as u32 - 1
                    });
                    begun.insert(scope);
                    let scope = table.scope(scope);
                    table.info.statements.push(debug::Statement { span, function, scope, is_end });
                }
            }
        }
        while let Some(&described) = table.types.in_order.get(table.info.types.len()) {
            let ty = table.describe(described);
            table.info.types.push(ty);
        }
        table.info
    }
}

impl<'a> Table<'_, 'a> {
    fn type_id(&mut self, ty: Ty) -> TypeId {
        self.types.of((ty.plain(), None))
    }

    /// The names of all namespaces and classes, qualified, as the outermost scope.
    fn declare_outside_functions(&mut self) {
        let (mut scope, cxx) = (None, &*self.cxx);
        let is_outside = |scope| cxx.enclosing(scope).all(|it| cxx[it].kind != ScopeKind::Block);
        let mut entities = Vec::new();
        for class in cxx.known.classes.iter().filter(|class| class.stage == Stage::Complete && is_outside(class.parent))
        {
            entities.push((cxx.spell(class.ty.plain()), class.name.span, Entity::Bound(Arg::Type(class.ty))));
        }
        for (id, enumeration) in (0..).map(EnumId).zip(&cxx.known.enumerations) {
            let owner = if enumeration.syntax.is_scoped { cxx.enumeration_name(id) } else { None };
            let enumerators = enumeration.syntax.enumerators.iter().enumerate();
            for (index, (name, _)) in enumerators.filter(|_| is_outside(enumeration.parent)) {
                let text = owner.map_or(name.text.to_owned(), |owner| format!("{owner}::{}", name.text));
                entities.push((cxx.qualified(enumeration.parent, &text), name.span, Entity::Enumerator(id, index)));
            }
        }
        let mut variables = Vec::new();
        for (entity, _) in cxx.scopes.iter().flat_map(|scope| scope.names.values()).flatten() {
            if let Entity::Variable(syntax, owner) = *entity
                && let (Some(&object), name) = (cxx.known.variables.get(&site(syntax, owner)), syntax.path.last.name)
                && !cxx.is_toolkit(name.span)
                && is_outside(owner)
                && (object.home != Home::Host || cxx.c.program[object.variable].value.is_some())
            {
                variables.push((cxx.qualified(owner, name.text), name.span, Entity::Local(object)));
            }
        }
        sort_by_key(&mut variables, |(text, span, _)| (span.start, text.clone()));
        for (text, span, entity) in entities.into_iter().chain(variables) {
            scope = self.declare(scope, (&text, span), &entity, Role::Module);
        }
        self.innermost.insert(ScopeId::GLOBAL, scope);
    }

    /// What is in scope so far.
    fn scope(&mut self, id: ScopeId) -> Scope {
        if let Some(&known) = self.innermost.get(&id) {
            return known;
        }
        let (parent, mut names) = (self.cxx[id].parent?, Vec::new());
        let (mut scope, role) = match self.cxx[id].kind {
            // Of its function's variables, a lambda or a local class sees only those that need no capture.
            ScopeKind::Class(class) => {
                let is_block = |scope: &ScopeId| self.cxx[*scope].kind == ScopeKind::Block;
                let blocks: Vec<_> = self.cxx.enclosing(parent).take_while(is_block).collect();
                let declared = blocks.iter().rev().filter_map(|block| self.uncaptured.get(block)).flatten();
                let earlier = declared.filter(|(name, _)| name.position < self.cxx[class].name.position);
                names.extend(earlier.map(|(name, entity)| ((name.text, name.span), entity.clone())));
                let outside = self.cxx.enclosing(parent).find(|scope| !is_block(scope))?;
                (self.scope(outside), Role::Local)
            }
            ScopeKind::Bindings => {
                let parameters = self.cxx[id].names.iter().filter_map(|(&name, all)| Some((name, &all.last()?.0)));
                names.extend(parameters.map(|(name, entity)| ((name, Span::NONE), entity.clone())));
                sort_by_key(&mut names, |((name, _), _)| *name);
                (self.scope(parent), Role::Module)
            }
            _ => return self.scope(parent),
        };
        for (name, entity) in names {
            scope = self.declare(scope, name, &entity, role);
        }
        self.innermost.insert(id, scope);
        scope
    }

    fn belongs_to_call(&self, entity: &Entity) -> bool {
        match *entity {
            Entity::Local(object) | Entity::Part(object, _) => {
                matches!(object.home, Home::Frame(_)) && self.cxx.c.program[object.variable].value.is_none()
            }
            Entity::Locals(_) => true,
            _ => false,
        }
    }

    fn declare(&mut self, outer: Scope, name: Named, entity: &Entity<'a>, role: Role) -> Scope {
        let (ty, meaning) = match *entity {
            Entity::Local(object) => {
                let mut variable = self.cxx.c.debug_variable(object.variable, 0, role);
                variable.offsets.extend(object.is_indirect.then_some(0));
                // The host can set a `__constant__` variable that is not `const`.
                variable.constant.take_if(|_| !object.ty.is_const());
                (self.type_id(object.ty), Meaning::Variable(variable))
            }
            Entity::Locals(ref pack) => {
                let element =
                    |scope, (index, it)| self.declare(scope, (&format!("{}_{index}", name.0), name.1), it, role);
                return pack.iter().enumerate().fold(outer, element);
            }
            Entity::Part(object, index) => {
                let Some(Field { offset, ty, .. }) = self.part(object.ty, index) else { return outer };
                let loads = usize::from(object.is_indirect) + usize::from(self.cxx.referent(object.ty).is_some());
                let offsets = std::iter::repeat_n(0, loads).chain([offset]).collect();
                (ty, Meaning::Variable(Variable { offsets, ..Variable::in_memory(role, object.variable.0) }))
            }
            Entity::Bound(Arg::Type(ty)) => (self.type_id(ty), Meaning::Type),
            Entity::Bound(Arg::Value(ty, bits)) => {
                (self.type_id(ty), Meaning::Variable(Variable::constant(Role::Module, bits.to_le_bytes().into())))
            }
            Entity::Enumerator(id, index) => {
                let Some(&value) = self.cxx[id].values.get(index) else { return outer };
                let ty = self.cxx.intern(Kind::Enumeration(id));
                (self.type_id(ty), Meaning::Enumerator(value as u64))
            }
            _ => return outer,
        };
        self.info.declare(outer, name, ty, meaning)
    }

    /// The field or element that a name of a structured binding stands for.
    fn part(&mut self, whole: Ty, index: usize) -> Option<Field> {
        let whole = self.cxx.referent(whole).unwrap_or(whole);
        if let Some((item, _)) = self.cxx.as_array(whole) {
            return Some(Field { name: String::new(), offset: self.size(item) * index as u32, ty: self.type_id(item) });
        }
        self.cxx.as_class(whole).map(|class| self.field(class, index))
    }

    /// Declares `this`, and the fields that can be named without it.
    fn declare_this(&mut self, outer: Scope, this: Object) -> Scope {
        let Some(class) = self.cxx.pointee(this.ty).and_then(|ty| self.cxx.as_class(ty)) else { return outer };
        let scope = self.declare_fields(outer, this.variable, class, vec![0, 0]);
        if self.cxx[class].is_closure {
            scope
        } else {
            self.declare(scope, ("this", Span::NONE), &Entity::Local(this), Role::Parameter)
        }
    }

    /// `offsets` lead from `this` to an object of the class.
    fn declare_fields(&mut self, mut scope: Scope, this: VariableId, class: ClassId, offsets: Vec<u32>) -> Scope {
        let further = |offset: u32| {
            let mut offsets = offsets.clone();
            offsets.last_mut().into_iter().for_each(|last| *last += offset);
            offsets
        };
        for part in self.cxx[class].parts.clone() {
            scope = self.declare_fields(scope, this, part.class, further(part.offset));
        }
        for (index, source) in self.cxx[class].fields.clone().into_iter().enumerate() {
            let Field { name, offset, mut ty } = self.field(class, index);
            let referent = self.cxx.referent(source.ty);
            if let Some(captured) = self.cxx.as_class(referent.unwrap_or(source.ty)).filter(|_| name == "this") {
                let offsets = further(offset).into_iter().chain(referent.map(|_| 0)).collect();
                scope = self.declare_fields(scope, this, captured, offsets);
                ty = referent.map(|to| self.cxx.pointer_to(to)).map_or(ty, |pointer| self.type_id(pointer));
            }
            if !name.is_empty() && !self.cxx.is_toolkit(source.name.span) {
                let variable = Variable { offsets: further(offset), ..Variable::in_memory(Role::Member, this.0) };
                scope = self.info.declare(scope, (&name, source.name.span), ty, Meaning::Variable(variable));
            }
        }
        scope
    }

    fn field(&mut self, class: ClassId, index: usize) -> Field {
        let field = self.cxx[class].fields[index];
        let ty = self.types.of((field.ty.plain(), field.bits.map(|bits| (bits.shift, bits.width))));
        Field { name: field.name.text.to_owned(), offset: field.offset, ty }
    }

    /// 0 for a class that is not complete.
    fn size(&mut self, ty: Ty) -> u32 {
        let class = self.cxx.as_class(self.cxx.innermost_element(ty));
        if class.is_some_and(|class| self.cxx[class].stage != Stage::Complete) {
            return 0;
        }
        let lowered = self.cxx.substituting(|cxx| cxx.lower(ty, Span::NONE));
        lowered.map_or(0, |lowered| self.cxx.c.types().size(lowered))
    }

    fn describe(&mut self, (ty, bits): Described) -> debug::Type {
        let shape = match self.cxx.kind(ty) {
            _ if let Some((shift, width)) = bits => Shape::BitField { unit: self.type_id(ty), shift, width },
            Kind::Scalar(scalar) => Shape::Scalar(scalar.element()),
            Kind::Enumeration(id) => {
                let info = &self.cxx[id];
                let names = info.syntax.enumerators.iter().map(|(name, _)| name.text.to_owned());
                Shape::Enumeration(
                    info.underlying.element(),
                    names.zip(info.values.iter().map(|&it| it as u64)).collect(),
                )
            }
            Kind::Pointer(to) | Kind::Reference { to, .. } if self.cxx.is_function(to) => Shape::Opaque,
            Kind::Pointer(to) => Shape::Pointer(self.type_id(to)),
            Kind::Reference { to, .. } => Shape::Reference(self.type_id(to)),
            Kind::Array(item, length) => Shape::Array { item: self.type_id(item), length, stride: self.size(item) },
            Kind::Class(class) if self.cxx[class].stage == Stage::Complete => {
                self.number_shape(class).unwrap_or_else(|| self.record(class))
            }
            _ => Shape::Opaque,
        };
        debug::Type { name: self.cxx.spell_as_written(ty), size: self.size(ty), shape }
    }

    fn record(&mut self, class: ClassId) -> Shape {
        let mut fields = Vec::new();
        for part in self.cxx[class].parts.clone() {
            fields.push(Field { name: String::new(), offset: part.offset, ty: self.type_id(self.cxx[part.class].ty) });
        }
        for index in 0..self.cxx[class].fields.len() {
            fields.extend(Some(self.field(class, index)).filter(|field| !field.name.is_empty()));
        }
        Shape::Record(fields)
    }

    /// The toolkit's narrow floats and vectors are structs, which are shown as the numbers that they stand for.
    fn number_shape(&mut self, class: ClassId) -> Option<Shape> {
        let info = Some(&self.cxx[class]).filter(|info| self.cxx.is_toolkit(info.name.span))?;
        let is_vector =
            info.name.text != "dim3" && info.fields.iter().zip(["x", "y", "z", "w"]).all(|(a, b)| a.name.text == b);
        let (item, lanes) = match info.name.text {
            "__half" => return Some(Shape::Scalar(Element::Half)),
            "__nv_bfloat16" => return Some(Shape::Bfloat16),
            "__nv_bfloat162" => {
                return Some(Shape::Vector { item: self.types.of((info.fields.first()?.ty.plain(), None)), lanes: 2 });
            }
            "__half2" => (Ty::of(Scalar::Half), 2),
            _ if is_vector && (2..=4).contains(&info.fields.len()) => (info.fields[0].ty, info.fields.len() as u8),
            _ => return None,
        };
        self.cxx.representation(item).map(|_| Shape::Vector { item: self.type_id(item), lanes })
    }
}
