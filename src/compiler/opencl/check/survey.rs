//! Surveys OpenCL C: checks it with a log of names, and describes them once every type is complete.

use rustc_hash::{FxHashMap, FxHashSet};

use super::place::components;
use super::{Checker, Meaning, Name, TagKind, walk};
use crate::Target;
use crate::builtins::Element;
use crate::ir::AddressSpace;
use crate::opencl::syntax::SyntaxTree;
use crate::opencl::tree::{Callee, FunctionId};
use crate::opencl::types::{Arithmetic, Field, Qualified, TypeId, Types};
use crate::options::BuildOptions;
use crate::source::Span;
use crate::survey::{Declaration, Kind, Layout, PROBE, Probed, Reach, Survey, declarator};

/// What the checker has learnt of a name at one place.
#[derive(Clone, Copy)]
pub enum Fact {
    Binds(Meaning, Reach),
    Function(FunctionId),
    /// Of a prototype or a definition.
    Parameter(Qualified),
    Label,
    /// With the span of the declaration that it finds.
    Uses(Span),
    Redeclares(Span),
    /// It follows `.` or `->` on a value of this type.
    MemberOf(TypeId),
}

pub fn survey(syntax: &SyntaxTree, options: &BuildOptions, target: &Target) -> Survey {
    let mut checker = Checker::new(syntax.source, options, target);
    checker.scopes.log = Some(Vec::new());
    walk::translation_unit(syntax, &mut checker);
    let log = checker.scopes.log.take().unwrap_or_default();
    checker.describe_names(&log)
}

/// A scalar's bits as the source would write them.
pub(super) fn number(element: Element, bits: u64) -> String {
    match element {
        Element::Half => format!("{:?}", half::f16::from_bits(bits as u16).to_f32()),
        Element::Float => format!("{:?}", f32::from_bits(bits as u32)),
        Element::Double => format!("{:?}", f64::from_bits(bits)),
        Element::Bool => (bits != 0).to_string(),
        _ => element.integer_value(bits & u64::MAX >> (64 - element.width())).to_string(),
    }
}

/// Without its fields.
pub(super) fn layout_of(types: &Types, ty: TypeId) -> Option<Layout> {
    (types.is_complete(ty) && types.size(ty) > 0).then(|| Layout {
        size: types.size(ty),
        align: types.align(ty),
        ..Layout::default()
    })
}

impl Checker<'_> {
    fn describe_names(&self, log: &[(Name, Fact)]) -> Survey {
        let mut survey = Survey { errors: self.error_count, ..Survey::default() };
        let expressions = self.program.expressions_from(0).map(|id| &self.program[id]);
        let calls = expressions.filter_map(|it| Some(((it.span.start, it.span.expansion), it.kind.callee()?)));
        let calls: FxHashMap<_, _> = calls.collect();
        let is_parameter = |(name, fact): &(Name, Fact)| matches!(fact, Fact::Parameter(_)).then_some(name.span);
        let parameters: FxHashSet<Span> = log.iter().filter_map(is_parameter).collect();
        let mut tags = FxHashMap::default();
        for &(Name { symbol, span }, fact) in log {
            let name = self.text(symbol);
            match fact {
                Fact::Binds(..) if parameters.contains(&span) => {}
                Fact::Binds(meaning, reach) => {
                    let declaration = self.describe_binding(name, span, meaning, reach);
                    tags.extend(matches!(meaning, Meaning::Tag(..)).then(|| (span, declaration.clone())));
                    survey.declarations.extend(declaration);
                }
                Fact::Function(id) => {
                    let kind = if self.program[id].is_kernel { Kind::Kernel } else { Kind::Function };
                    survey.declarations.push(Declaration::new(name, span, kind, Reach::Global));
                    survey.redeclarations.push((span, self.program[id].span));
                }
                Fact::Parameter(ty) => {
                    let declaration = Declaration::new(name, span, Kind::Parameter, Reach::Local);
                    survey.declarations.push(self.typed(declaration, ty));
                }
                Fact::Label => survey.declarations.push(Declaration::new(name, span, Kind::Label, Reach::Local)),
                Fact::Uses(declared) => match calls.get(&(span.start, span.expansion)) {
                    Some(Callee::Function(id)) => survey.uses.push((span, self.program[*id].span)),
                    Some(Callee::Builtin(signature)) if signature.name == name => {
                        survey.builtins.push((span, self.overload_text(signature)))
                    }
                    _ if declared.is_none() => survey.builtins.push((span, String::new())),
                    _ => survey.uses.push((span, declared)),
                },
                Fact::Redeclares(first) => {
                    let variable = || Declaration::new(name, span, Kind::Variable, Reach::Global);
                    let like_first = tags.get(&first).cloned().flatten().map(|tag| Declaration { span, ..tag });
                    survey.declarations.push(like_first.unwrap_or_else(variable));
                    survey.redeclarations.push((span, first));
                }
                Fact::MemberOf(ty) => self.describe_member(name, span, ty, &mut survey),
            }
        }
        let fields = self.types().records().iter().flat_map(|record| &record.fields);
        survey.declarations.extend(fields.filter(|it| !it.name.is_empty()).map(|field| self.describe_field(field)));
        survey
    }

    fn describe_binding(&self, name: &str, span: Span, meaning: Meaning, reach: Reach) -> Option<Declaration> {
        let (types, new) = (self.types(), |kind| Declaration::new(name, span, kind, reach));
        let value = |ty, bits| Some(number(types.arithmetic(ty)?, bits));
        Some(match meaning {
            Meaning::Variable(id) => {
                let variable = &self.program[id];
                let is_constant = reach == Reach::Global && variable.ty.is_read_only();
                let declaration =
                    self.typed(new(if is_constant { Kind::Constant } else { Kind::Variable }), variable.ty);
                Declaration { value: variable.value.and_then(|bits| value(variable.ty.ty, bits)), ..declaration }
            }
            Meaning::Typedef(ty) => {
                let spelt = types.spell(ty.with_type(types.canonical(ty.ty))).replace(" (unnamed)", "");
                let spelt = if types.as_record(ty.ty).is_some() { spelt + " {…}" } else { spelt };
                let text = format!("typedef {}", declarator(&spelt, name));
                let kind = if types.as_record(ty.ty).is_some() { Kind::Struct } else { Kind::Type };
                Declaration { text, layout: self.whole_layout(ty.ty), ..new(kind) }
            }
            Meaning::Enumerator(ty, bits) => {
                Declaration { text: name.to_owned(), value: value(ty, bits), ..new(Kind::Enumerator) }
            }
            Meaning::Tag(tag, ty) => {
                let kind = if tag == TagKind::Enum { Kind::Enumeration } else { Kind::Struct };
                Declaration { text: types.spell(ty.into()), layout: self.whole_layout(ty), ..new(kind) }
            }
            Meaning::Function | Meaning::Undeclared => return None,
        })
    }

    fn typed(&self, declaration: Declaration, mut ty: Qualified) -> Declaration {
        if ty.ty == TypeId::ERROR {
            return declaration;
        }
        ty.qualifiers.space.take_if(|space| *space == AddressSpace::Private);
        let text = declarator(&self.types().spell(ty), &declaration.name);
        Declaration { text, layout: layout_of(self.types(), ty.ty), ..declaration }
    }

    fn describe_field(&self, field: &Field) -> Declaration {
        let declaration = Declaration::new(field.name, field.span, Kind::Field, Reach::Member);
        Declaration { offset: Some(field.offset), ..self.typed(declaration, field.ty) }
    }

    fn whole_layout(&self, ty: TypeId) -> Option<Layout> {
        let types = self.types();
        let fields = types.as_record(ty).map_or(&[][..], |record| &record.fields);
        // A field with an error has no size, so the offsets after it would be wrong.
        fields.iter().all(|field| field.ty.ty != TypeId::ERROR).then_some(())?;
        let row = |field: &Field| (field.offset, types.size(field.ty.ty), self.describe_field(field).text);
        Some(Layout { fields: fields.iter().map(row).collect(), ..layout_of(types, ty)? })
    }

    fn describe_member(&self, name: &str, span: Span, ty: TypeId, survey: &mut Survey) {
        let types = self.types();
        let ty = types.innermost_element(types.pointee(ty).map_or(ty, |pointee| pointee.ty));
        let field = |name: &str| Some(types.path_to_member(ty, name)?.last()?.1);
        if name == PROBE && ty != TypeId::ERROR {
            let names = types.as_record(ty).into_iter().flat_map(|record| record.field_by_name.keys());
            let members = names.filter_map(|name| field(name)).map(|field| self.describe_field(&field)).collect();
            let lanes = types.vector(ty).map_or(0, |(_, lanes)| lanes);
            survey.probed = Some(Probed { members, lanes, namespace: None });
        } else if let Some((element, lanes)) = types.vector(ty) {
            let count = components(name, lanes).map_or(1, |picked| picked.len());
            let width = if count > 1 { count.to_string() } else { String::new() };
            survey.builtins.push((span, format!("{}{width} {name}", element.name())));
        } else {
            survey.uses.extend(field(name).map(|field| (span, field.span)));
        }
    }

    fn overload_text(&self, signature: &crate::builtins::Signature) -> String {
        let mut types = Types::new(self.types().pointer_bytes);
        let mut spell = |ty| {
            let ty = types.import_builtin(ty);
            types.spell(ty.into())
        };
        let parameters: Vec<String> = signature.parameters.iter().map(|&ty| spell(ty)).collect();
        format!("{} {}({})", spell(signature.result), signature.name, parameters.join(", "))
    }
}
