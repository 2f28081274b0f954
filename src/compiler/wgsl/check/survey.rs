//! Surveys WGSL: links what it can, checks that with a log of names, and describes them in the user's own words.

use rustc_hash::FxHashMap;

use super::Checker;
use super::names::Global;
use crate::Input;
use crate::options::BuildOptions;
use crate::source::{SourceFile, Span};
use crate::survey::{Declaration, Kind, Layout, PROBE, Probed, Reach, Survey, Token};
use crate::wgsl::lexer::tokens;
use crate::wgsl::limits::MAX_TOKENS;
use crate::wgsl::link::{Linked, link_for_survey};
use crate::wgsl::parse::parse;
use crate::wgsl::report::{Fact, Report};
use crate::wgsl::syntax::{self, AttributeKind, DeclarationKind, Keyword};
use crate::wgsl::tree::{ExprId, Local, LocalKind};
use crate::wgsl::types::{Facts, Member, Scalar, Type, TypeId};
use crate::wgsl::value::Value;
use crate::wgsl::words::{Access, AddressSpace};

/// How many of a constant's scalars are shown.
const MAX_SHOWN_SCALARS: usize = 16;

pub fn survey(input: &Input, options: &BuildOptions) -> Survey {
    let linked = link_for_survey(input, options);
    let file = &linked.sources.files()[linked.flat.unwrap_or(0)];
    let mut report = Report { allows_wgpu: true, log: Some(Vec::new()), ..Report::default() };
    let shader = parse(file, &mut report);
    let mut survey = Checker::run(&shader, &mut report).describe_names(file);
    survey.errors = report.errors + linked.diagnostics.iter().filter(|it| it.is_error()).count();
    in_users_words(&mut survey, file, &linked);
    survey.uses.extend(linked.imports.iter().flatten());
    let is_embedded = crate::compile::is_script(input.file_name, input.source);
    Survey { sources: linked.sources, is_embedded, ..survey }
}

/// Adds the tokens, undoes the linker's renaming, and moves every span to the text that the user wrote.
fn in_users_words(survey: &mut Survey, file: &SourceFile, linked: &Linked) {
    let origin = |span: &mut Span| *span = linked.sources.origin(*span);
    let mut end = 0;
    for token in tokens(&file.text, MAX_TOKENS) {
        let bytes = token.start as usize..token.end as usize;
        let text = survey.symbols.intern(linked.own_name(&file.text[bytes.clone()]));
        survey.tokens.push(Token { text, span: linked.sources.origin(file.span(bytes)), spaced: token.start > end });
        end = token.end;
    }
    for declaration in survey.declarations.iter_mut().chain(survey.probed.iter_mut().flat_map(|it| &mut it.members)) {
        declaration.name = linked.own_name(&declaration.name).to_owned();
        let fields = declaration.layout.iter_mut().flat_map(|layout| &mut layout.fields).map(|(.., text)| text);
        fields.chain([&mut declaration.text]).for_each(|text| *text = linked.with_own_names(text));
        origin(&mut declaration.span);
    }
    survey.uses.iter_mut().flat_map(|(used, declared)| [used, declared]).for_each(origin);
    survey.builtins.iter_mut().for_each(|(span, _)| origin(span));
}

impl Checker<'_> {
    fn describe_names(self, file: &SourceFile) -> Survey {
        let mut survey = Survey::default();
        for (span, fact) in self.report.log.take().unwrap_or_default() {
            match fact {
                Fact::Uses(declared) if declared.is_none() => survey.builtins.push((span, String::new())),
                Fact::Uses(declared) => survey.uses.push((span, declared)),
                Fact::MemberOf(ty) => {
                    let name = &file.text[(span.start - file.base) as usize..(span.end - file.base) as usize];
                    self.describe_member(name, span, ty, &mut survey);
                }
            }
        }
        let mut typed = FxHashMap::default();
        for local in self.module.functions.iter().flat_map(|function| &function.locals) {
            survey.declarations.push(self.describe_local(local, Reach::Local));
        }
        for member in self.module.types.structs.iter().flat_map(|declared| &declared.members) {
            typed.insert(member.span, self.describe_field(member));
        }
        for declaration in self.shader.declarations.iter().filter(|it| !it.name.text.is_empty()) {
            survey.declarations.push(self.describe_global(declaration));
            let DeclarationKind::Struct(fields) = &declaration.kind else { continue };
            for syntax::Name { text, span } in fields.iter().map(|field| field.name) {
                let untyped = || Declaration::new(text, span, Kind::Field, Reach::Member);
                survey.declarations.push(typed.remove(&span).unwrap_or_else(untyped));
            }
        }
        survey
    }

    fn describe_member(&self, name: &str, span: Span, ty: TypeId, survey: &mut Survey) {
        let members = self.module.types.members(ty);
        if name == PROBE {
            let lanes = if let Type::Vector(_, lanes) = self.get(ty) { lanes } else { 0 };
            let members = members.iter().map(|member| self.describe_field(member)).collect();
            survey.probed = Some(Probed { members, lanes, namespace: None });
            return;
        }
        match members.iter().find(|member| member.name == name) {
            Some(member) if member.span.is_none() => survey.builtins.push((span, self.describe_field(member).text)),
            Some(member) => survey.uses.push((span, member.span)),
            None if let (Type::Vector(scalar, _), count @ 1..=4) = (self.get(ty), name.len()) => {
                survey.builtins.push((span, format!("{name}: {}", self.name(scalar.vector(count as u8)))))
            }
            None => {}
        }
    }

    fn describe_global(&self, declaration: &syntax::Declaration) -> Declaration {
        let syntax::Name { text: name, span } = declaration.name;
        let is_kernel = declaration.attributes.iter().any(|it| it.kind == AttributeKind::Compute);
        let kind = match &declaration.kind {
            DeclarationKind::Function(_) if is_kernel => Kind::Kernel,
            DeclarationKind::Function(_) => Kind::Function,
            DeclarationKind::Struct(_) => Kind::Struct,
            DeclarationKind::Alias(_) => Kind::Type,
            DeclarationKind::Value(binding) if binding.keyword != Keyword::Var => Kind::Constant,
            _ => Kind::Variable,
        };
        let plain = Declaration::new(name, span, kind, Reach::Global);
        match self.globals.get(name).filter(|(_, first)| *first == span).map(|&(global, _)| global) {
            Some(Global::Const(index)) => self.describe_local(&self.module.constants[index], Reach::Global),
            Some(Global::Override(id)) => {
                let declared = &self.module[id];
                let text = format!("override {name}: {}", self.name(declared.ty));
                Declaration { text, value: declared.default.and_then(|value| self.value_text(value)), ..plain }
            }
            Some(Global::Variable(id)) => {
                let variable = &self.module[id];
                let binding = variable.binding.map(|(group, number)| format!("@group({group}) @binding({number}) "));
                let mode = match (variable.space, variable.access) {
                    (AddressSpace::Handle, _) => String::new(),
                    (AddressSpace::Storage, access @ (Access::Read | Access::ReadWrite)) => {
                        format!("<storage, {}>", access.name())
                    }
                    (space, _) => format!("<{}>", space.name()),
                };
                let text = format!("{}var{mode} {name}: {}", binding.unwrap_or_default(), self.name(variable.ty));
                Declaration { text, layout: self.layout(variable.ty), ..plain }
            }
            Some(Global::Type(ty)) => {
                let text = if kind == Kind::Type {
                    format!("alias {name} = {}", self.name(ty))
                } else {
                    format!("struct {name}")
                };
                let row = |member: &Member| (member.offset, member.size, self.describe_field(member).text);
                let fields = self.module.types.members(ty).iter().map(row).collect();
                Declaration { text, layout: self.layout(ty).map(|layout| Layout { fields, ..layout }), ..plain }
            }
            _ => plain,
        }
    }

    fn describe_local(&self, local: &Local, reach: Reach) -> Declaration {
        let (keyword, kind) = match local.kind {
            LocalKind::Parameter => ("", Kind::Parameter),
            LocalKind::Var => ("var ", Kind::Variable),
            LocalKind::Let => ("let ", Kind::Variable),
            LocalKind::Const => ("const ", Kind::Constant),
        };
        let plain = Declaration::new(&local.name, local.span, kind, reach);
        if local.ty == TypeId::ERROR {
            return plain;
        }
        let text = format!("{keyword}{}: {}", local.name, self.name(local.ty));
        let value = local.initializer.filter(|_| local.kind != LocalKind::Var).and_then(|value| self.value_text(value));
        Declaration { text, value, layout: self.layout(local.ty).filter(|_| local.kind == LocalKind::Var), ..plain }
    }

    fn describe_field(&self, member: &Member) -> Declaration {
        let text = format!("{}: {}", member.name, self.name(member.ty));
        let layout = self.layout(member.ty).map(|layout| Layout { size: member.size, align: member.align, ..layout });
        let plain = Declaration::new(&member.name, member.span, Kind::Field, Reach::Member);
        Declaration { text, layout, offset: Some(member.offset), ..plain }
    }

    /// Without its fields.
    fn layout(&self, ty: TypeId) -> Option<Layout> {
        let Facts { size, align, .. } = self.module.types.facts(ty);
        let has_size = size > 0 && !self.holds(ty, Facts::OVERRIDE_SIZED | Facts::HANDLE | Facts::UNSTORABLE);
        has_size.then(|| Layout { size, align, is_open: self.holds(ty, Facts::RUNTIME_SIZED), fields: Vec::new() })
    }

    fn value_text(&self, id: ExprId) -> Option<String> {
        Some(self.spell_value(self.module.constant(id)?, self.type_of(id), &mut { MAX_SHOWN_SCALARS }))
    }

    /// `room` is how many more scalars may be shown.
    fn spell_value(&self, value: &Value, ty: TypeId, room: &mut usize) -> String {
        let parts = match (value, self.get(ty)) {
            (Value::Composite(parts), _) => parts,
            (Value::Repeated(part), _) => {
                return format!("({}, …)", self.spell_value(part, self.module.types.part(ty, 0), room));
            }
            (scalar, ty) => {
                *room = room.saturating_sub(1);
                return match (scalar, ty) {
                    (_, Type::Scalar(Scalar::Bool)) => (scalar.int() != 0).to_string(),
                    (Value::Float(number), Type::Scalar(Scalar::F32 | Scalar::F16)) => format!("{:?}", *number as f32),
                    (Value::Float(number), _) => format!("{number:?}"),
                    _ => scalar.int().to_string(),
                };
            }
        };
        let mut shown = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            if *room == 0 {
                shown.push("…".to_owned());
                break;
            }
            shown.push(self.spell_value(part, self.module.types.part(ty, index), room));
        }
        format!("({})", shown.join(", "))
    }
}
