//! Names what a shader's functions share, and notes what they use, so that the shader declares nothing else.

use std::collections::{BTreeMap, BTreeSet};

use super::names::Namer;
use super::syntax::{Expression, LANES, U32};
use crate::builtins::Arithmetic;
use crate::ir::*;
use crate::wgsl_out::memory::Representation;
use crate::wgsl_out::objects::{Objects, Origin};

/// WGSL's built-in values: the query that each answers, our name for it, and WGSL's.
pub const BUILT_INS: [(WorkItemQuery, &str, &str); 6] = [
    (WorkItemQuery::GlobalId, "global_id", "global_invocation_id"),
    (WorkItemQuery::LocalId, "local_id", "local_invocation_id"),
    (WorkItemQuery::LocalLinearId, "local_index", "local_invocation_index"),
    (WorkItemQuery::GroupId, "group_id", "workgroup_id"),
    (WorkItemQuery::GroupCount, "group_count", "num_workgroups"),
    (WorkItemQuery::MaxSubGroupSize, "hardware_lanes", "subgroup_size"),
];

pub fn is_scalar_built_in(query: WorkItemQuery) -> bool {
    matches!(query, WorkItemQuery::LocalLinearId | WorkItemQuery::MaxSubGroupSize)
}

/// A global as the shader has it.
#[derive(Clone)]
pub struct Root {
    /// The expression by which a function refers to the root.
    pub name: String,
    pub representation: Representation,
    /// The number of elements, if that is a constant. A root of one element is not declared as an array.
    pub length: Option<u32>,
    /// The name of the override that gives the bytes of a `local` argument.
    pub size_override: Option<String>,
}

/// The names and uses of one of WGSL's built-in values.
pub struct BuiltIn {
    pub parameter: String,
    /// The private variable through which other functions than the entry point read it.
    pub copy: String,
    pub is_used: bool,
    pub is_copied: bool,
}

pub struct Interface<'m> {
    pub module: &'m Module,
    pub objects: &'m Objects,
    /// Has issued all the names at module scope.
    pub namer: Namer,
    pub roots: BTreeMap<GlobalId, Root>,
    pub used_roots: BTreeSet<GlobalId>,
    pub uniforms: String,
    /// The name of the uniform that is always zero.
    pub zero_name: String,
    pub uses_zero: bool,
    /// In the order of [`BUILT_INS`].
    pub built_ins: Vec<BuiltIn>,
    /// The names of the overrides that stand for an unknown local size.
    pub local_size: Option<[String; 3]>,
    pub helpers: BTreeSet<String>,
    pub uses_sub_groups: bool,
    /// For each of the objects' textures, its name and that of its sampler.
    pub textures: Vec<[String; 2]>,
    pub arithmetic: Arithmetic,
}

impl<'m> Interface<'m> {
    pub fn new(
        (module, objects): (&'m Module, &'m Objects),
        representations: &[Representation],
        mut namer: Namer,
        knows_local_size: bool,
        arithmetic: Arithmetic,
    ) -> Self {
        let (uniforms, mut members) = (namer.name("args"), Namer::new());
        let mut roots = BTreeMap::new();
        for id in mentioned_globals(module) {
            let (global, origin) = (module.global(id), objects.origin(id));
            // The flag on which a group votes is added after memory is lowered, so it has no entry.
            let representation = representations.get(id.index()).copied().unwrap_or(Representation::ATOMIC_WORD);
            let is_sized = matches!(origin, Origin::Declared | Origin::Variable | Origin::Uniform(_));
            let length = is_sized.then(|| global.size.div_ceil(representation.bytes()).max(1));
            let wanted = if global.name.is_empty() { "temporary" } else { &global.name };
            let name = match origin {
                Origin::Uniform(_) => format!("{uniforms}.{}", members.name(wanted)),
                _ => namer.name(wanted),
            };
            let size_override =
                matches!(origin, Origin::LocalArgument(_)).then(|| namer.name(&format!("{name}_bytes")));
            roots.insert(id, Root { name, representation, length, size_override });
        }
        let built_in = |(_, name, _): (_, &str, _)| {
            let (parameter, copy) = (namer.name(name), namer.name(&format!("own_{name}")));
            BuiltIn { parameter, copy, is_used: false, is_copied: false }
        };
        let built_ins = BUILT_INS.map(built_in).into();
        let local_size = (!knows_local_size).then(|| ["x", "y", "z"].map(|it| namer.name(&format!("local_size_{it}"))));
        let image_names = objects.textures.iter().map(|texture| &module.kernels[0].arguments[texture.argument].name);
        let textures =
            image_names.map(|image| ["texture", "sampler"].map(|it| namer.name(&format!("{image}_{it}")))).collect();
        Self {
            textures,
            arithmetic,
            module,
            objects,
            namer,
            roots,
            used_roots: BTreeSet::new(),
            uniforms,
            zero_name: members.name("zero"),
            uses_zero: false,
            built_ins,
            local_size,
            helpers: BTreeSet::new(),
            uses_sub_groups: false,
        }
    }

    pub fn relaxed_math(&self) -> bool {
        self.module.relaxed_math
    }

    pub fn root(&mut self, id: GlobalId) -> &Root {
        self.used_roots.insert(id);
        &self.roots[&id]
    }

    pub fn zero(&mut self) -> Expression {
        self.uses_zero = true;
        Expression::primary(format!("{}.{}", self.uniforms, self.zero_name), U32)
    }

    pub fn work_item(&mut self, query: WorkItemQuery, dimension: u8, in_entry: bool) -> Option<Expression> {
        let dimension = usize::from(dimension);
        if query == WorkItemQuery::LocalSize {
            return Some(Expression::primary(&self.local_size.as_ref()?[dimension], U32));
        }
        let built_in = &mut self.built_ins[BUILT_INS.iter().position(|row| row.0 == query)?];
        built_in.is_used = true;
        built_in.is_copied |= !in_entry;
        let name = if in_entry { &built_in.parameter } else { &built_in.copy };
        Some(match query {
            _ if is_scalar_built_in(query) => Expression::primary(name, U32),
            _ => Expression::primary(format!("{name}.{}", &LANES[dimension..=dimension]), U32),
        })
    }
}

fn mentioned_globals(module: &Module) -> BTreeSet<GlobalId> {
    let mut mentioned = BTreeSet::new();
    for function in &module.functions {
        function.body.visit_uses(&mut |value| {
            if let Definition::Global(id) = function.definition(value) {
                mentioned.insert(id);
            }
        });
    }
    mentioned
}
