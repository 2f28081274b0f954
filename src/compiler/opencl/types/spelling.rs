//! Types as text, the way clang writes them.

use std::fmt::Write;

use super::{Alias, Qualified, Qualifiers, TypeId, TypeKind, Types};
use crate::builtins::{Access, Element};
use crate::ir::AddressSpace;

pub fn space_name(space: AddressSpace) -> &'static str {
    match space {
        AddressSpace::Private => "__private",
        AddressSpace::Local => "__local",
        AddressSpace::Global => "__global",
        AddressSpace::Constant => "__constant",
        AddressSpace::Generic => "__generic",
    }
}

/// Each qualifier, followed by a space.
fn qualifier_words(qualifiers: Qualifiers) -> String {
    let words = [
        qualifiers.is_const.then_some("const"),
        qualifiers.is_volatile.then_some("volatile"),
        qualifiers.is_restrict.then_some("restrict"),
        qualifiers.space.map(space_name),
    ];
    words.into_iter().flatten().flat_map(|word| [word, " "]).collect()
}

impl Types<'_> {
    /// The type for a message, in quotes, with what a typedef stands for: `'real' (aka 'float')`.
    pub fn describe(&self, ty: TypeId) -> String {
        let (written, resolved) = (self.spell(ty.into()), self.spell(self.canonical(ty).into()));
        if written == resolved || resolved.contains("(unnamed)") {
            format!("'{written}'")
        } else {
            format!("'{written}' (aka '{resolved}')")
        }
    }

    /// The type as it would be written in a cast.
    pub fn spell(&self, mut ty: Qualified) -> String {
        let mut declarator = String::new();
        while self.entry(ty.ty).alias.is_none() {
            match self.kind(ty.ty) {
                TypeKind::Pointer(pointee) => {
                    declarator.insert_str(0, &format!("*{}", qualifier_words(ty.qualifiers)));
                    ty = pointee;
                }
                TypeKind::Array(element, length) => {
                    if declarator.starts_with('*') {
                        declarator = format!("({declarator})");
                    }
                    let _ = write!(declarator, "[{}]", length.map(|length| length.to_string()).unwrap_or_default());
                    ty.ty = element;
                }
                _ => break,
            }
        }
        let access = match self.kind(ty.ty) {
            TypeKind::Basic(Element::Image(_, Access::ReadOnly)) => "__read_only ",
            TypeKind::Basic(Element::Image(_, Access::WriteOnly)) => "__write_only ",
            TypeKind::Basic(Element::Image(_, Access::ReadWrite)) => "__read_write ",
            _ => "",
        };
        let gap = if declarator.is_empty() || declarator.starts_with('[') { "" } else { " " };
        format!("{}{access}{}{gap}{}", qualifier_words(ty.qualifiers), self.base_name(ty.ty), declarator.trim_end())
    }

    /// `CL_KERNEL_ARG_TYPE_NAME`. Like clang, it looks through a typedef of a pointer or one with qualifiers, and
    /// leaves an array's elements as they were written.
    pub fn argument_type_name(&self, ty: TypeId) -> String {
        let pointee = self.pointee(ty);
        let plain = self.unqualified(pointee.map_or(ty, |pointee| pointee.ty));
        let name = match (self.entry(plain).alias, self.kind(plain), pointee) {
            (Some(Alias::Keywords(words)), ..) => words.replace("unsigned ", "u").replace("signed ", ""),
            (None, TypeKind::Array(..), Some(array)) => self.spell(array.with_type(plain)),
            (_, TypeKind::Basic(Element::Image(..)), _) => self.base_name(plain),
            _ => self.spell(plain.into()),
        };
        if pointee.is_some() { name + "*" } else { name }
    }

    fn unqualified(&self, mut ty: TypeId) -> TypeId {
        while let Some(Alias::QualifiedTypedef(_, plain)) = self.entry(ty).alias {
            ty = plain;
        }
        ty
    }

    /// The name of a type that needs no declarator.
    fn base_name(&self, ty: TypeId) -> String {
        let tagged = |keyword: &str, tag: Option<&str>| format!("{keyword} {}", tag.unwrap_or("(unnamed)"));
        match (self.entry(ty).alias, self.kind(ty)) {
            (Some(Alias::Typedef(name) | Alias::QualifiedTypedef(name, _)), _) => name.to_owned(),
            (Some(Alias::Keywords(words)), _) => words.to_owned(),
            (Some(Alias::Enumeration(tag)), _) => tagged("enum", tag),
            (_, TypeKind::Basic(element)) => element.name().to_owned(),
            (_, TypeKind::Vector(element, lanes)) => format!("{}{lanes}", element.name()),
            (_, TypeKind::Atomic(element)) => format!("atomic_{}", element.name()),
            (_, TypeKind::Record(id)) => {
                let record = self.record(id);
                tagged(if record.is_union { "union" } else { "struct" }, record.tag)
            }
            _ => "<error>".to_owned(),
        }
    }
}
